# Stands between the host and the shell that runs commands (worker.sh), so that something still listens while a command
# runs, on the same side of any confinement. Written for bash 3.2 and POSIX tools.
#
# A request is two NUL-ended fields on stdin. A command's output goes through a pair of FIFOs to our stdout and stderr
# as it is. All else is a frame: one line, short enough to be written atomically, that starts with a control character
# and a random mark. \036 frames are written directly; \037 frames go through the FIFOs, in order with the output.

IFS= read -r -d '' pawl_mark
IFS= read -r -d '' pawl_source

# The worker comes first, so that it inherits none of the variables below even if their names are exported.
exec 3> >(
  "$BASH" --norc -c 'IFS= read -r -d "" __pawl; eval "$__pawl"; eval "$__pawl_loop"' bash 2>/dev/null
  printf '\036%s exit %s\n' "$pawl_mark" "$?"
)
printf '%s\0' "$pawl_source" "$pawl_mark" >&3
exec 4>&2 2>/dev/null
trap '' PIPE
LC_ALL=C
PATH=/usr/bin:/bin:$PATH
ROUNDS=200
folder= relays= rounds=0 worker= spared=' ' doomed=' ' number=

say() { printf '\036%s %s\n' "$pawl_mark" "$1"; }

# Passes on what the processes that an ended command left behind still write.
relay_late() {
  local line
  while IFS= read -r -n 400 line; do
    if ((${#line} < 400)); then say "line $line"; else say "part $line"; fi || return
  done
  [[ -z $line ]] || say "part $line"
}

# Opening a FIFO for both reading and writing never blocks, and lets the second open succeed at once.
retire() {
  [[ -p $1 ]] || return
  exec 6<>"$1" 5<"$1" 6>&-
}

# Leaves the old FIFOs to whoever still holds them, and makes new ones.
renew() {
  local list=() n
  retire "$folder/2" && exec 7<&5 5<&-
  retire "$folder/1"
  [[ -z $relays ]] || { kill -KILL $relays; wait $relays; }
  if [[ -p $folder/1 ]]; then relay_late <&5 3>&- 4>&- 7<&- & fi
  if [[ -p $folder/2 ]]; then relay_late <&7 >&4 3>&- 5<&- & fi
  exec 5<&- 7<&-
  [[ -z $folder ]] || rm -rf "$folder"
  folder=$(mktemp -d "${TMPDIR:-/tmp}/pawl-shell.XXXXXX" || mktemp -d /tmp/pawl-shell.XXXXXX 2>&4) || exit 1
  [[ $folder == /* ]] || folder=$PWD/$folder
  mkfifo "$folder/1" "$folder/2" 2>&4 || exit 1
  printf '\037%s free\n' "$pawl_mark" >"$folder/free"
  # `cat` moves on to the next file when the last writer has closed the FIFO. So it tells the host that nothing was left
  # behind, and is ready for the next command, with no process started.
  for ((n = 0; n < ROUNDS + 2; n++)); do list[n]="FIFO free"; done
  (cd "$folder" && exec cat -u ${list[@]/FIFO/1}) 3>&- 4>&- </dev/null &
  relays=$!
  (cd "$folder" && exec cat -u ${list[@]/FIFO/2}) >&4 3>&- </dev/null &
  relays="$relays $!"
  rounds=0
}

is_sound() {
  [[ -p $folder/1 && -p $folder/2 && -f $folder/free ]] && ((rounds < ROUNDS)) &&
    kill -0 "${relays% *}" && kill -0 "${relays#* }"
}

# Prints each process and its parent. Slim containers have no `ps`, and macOS has no /proc.
processes() {
  local file status
  [[ -r /proc/$$/stat ]] || { ps -A -o pid= -o ppid=; return; }
  for file in /proc/[0-9]*/stat; do
    read -r status <"$file" || continue
    set -- ${status##*) }
    echo "${status%% *} $2"
  done
}

# Notes the worker's children, which between commands are the jobs of earlier ones.
spare() {
  local pid parent
  spared=' '
  while read -r pid parent; do
    [[ $parent != "$worker" ]] || spared="$spared$pid "
  done < <(processes)
}

# Signals the running command's processes: the worker's new children, those that carry the command's variable or write
# to its output, and their descendants. Each is stopped when found, so that none forks or loses its parent unseen.
interrupt() {
  local pid parent known= marked
  kill -URG "$worker"
  marked=$(grep -l "PAWL_COMMAND=$worker-${pawl_mark:0:8}-$number-" /proc/[0-9]*/environ)
  while [[ $known != "$doomed" ]]; do
    known=$doomed
    while read -r pid parent; do
      [[ $pid != "$worker" && $doomed != *" $pid "* && $spared != *" $pid "* ]] || continue
      if [[ $parent == "$worker" || $doomed == *" $parent "* || $marked == *"/$pid/"* ]] ||
        [[ /proc/$pid/fd/1 -ef $folder/1 || /proc/$pid/fd/2 -ef $folder/2 ]]; then
        kill -STOP "$pid" && doomed="$doomed$pid "
      fi
    done < <(processes)
  done
  kill "-$1" $doomed
  kill -CONT $doomed
}

while IFS= read -r -d '' verb && IFS= read -r -d '' text; do
  case $verb in
    worker) worker=$text; renew ;;
    number) number=$text doomed=' ' ;;
    run)
      is_sound || renew
      rounds=$((rounds + 1))
      printf '%s\0' run "$folder" "$worker-${pawl_mark:0:8}-$number-" "$text" >&3
      ;;
    state) printf '%s\0' state '' '' '' >&3 ;;
    spare) spare ;;
    interrupt) interrupt "$text" ;;
    renew) renew ;;
    # For a worker that ended without saying so. Not waited for: the relay may be gone too.
    flush)
      for n in 1 2; do
        if [[ -p $folder/$n ]]; then printf '\037%s done %s\n' "$pawl_mark" "$text" >"$folder/$n" & fi
      done
      ;;
    clean) rm -rf "$folder" ;;
    sync) say "sync $text"; say "sync $text" >&4 ;;
  esac
done
rm -rf "$folder"
kill -KILL -- "-$$"
