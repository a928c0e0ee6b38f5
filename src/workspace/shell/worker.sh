# The shell that runs commands, at its top level, so that all they define stays. supervisor.sh describes the frames.
# Descriptors: 61 brings requests, 62 goes straight to the host, 63 and 64 are the running command's FIFOs. A command
# gets none of them. Nothing here forks, which keeps it quick and leaves `$!` and `wait` to the commands.

IFS= read -r -d '' __pawl_mark
exec 61<&0 62>&1 </dev/null >/dev/null
unset __pawl
shopt -s expand_aliases
__pawl_busy= __pawl_open= __pawl_abort=
printf '\036%s worker %s\n' "$__pawl_mark" "$$" >&62

# Bash has no way to abandon a command line but to exit. So a trap returns from a function, which sets off the next
# trap in its caller, and at the top level continues the outermost loop, which is ours. The DEBUG trap covers callers
# that test the function's status; under extdebug, its failure skips the command that was about to run.
__pawl_unwind='if [[ ${FUNCNAME-}${BASH_SOURCE-} ]]; then return "$__pawl_abort"; else ! continue 9999; fi'
__pawl_on_debug='if ((BASH_SUBSHELL)); then exit "$__pawl_abort"
  elif [[ $__pawl_busy && $BASH_COMMAND != __pawl_status=* ]]; then '$__pawl_unwind'; fi'
__pawl_leave='set +exv; shopt -s extdebug; trap "$__pawl_on_debug" DEBUG; '$__pawl_unwind
__pawl_on_interrupt='{ if [[ $__pawl_busy ]]; then __pawl_abort=130; '$__pawl_leave'; fi; } 2>/dev/null'
# With `set -e`, a failure ends the command and not the shell.
__pawl_on_error='{ __pawl_failure=$?
  if [[ $__pawl_busy && $BASH_SUBSHELL == 0 && ($- == *e* || $__pawl_abort) ]]; then
    __pawl_abort=${__pawl_abort:-$__pawl_failure}; '$__pawl_leave'
  fi; } 2>/dev/null'

__pawl_report() {
  if [[ $__pawl_abort ]]; then
    __pawl_status=$__pawl_abort __pawl_abort=
    builtin shopt -u extdebug
  fi
  [[ $__pawl_open ]] || return 0
  __pawl_open=
  builtin printf '\037%s done %s\n' "$__pawl_mark" "$__pawl_status" >&63
  builtin printf '\037%s done %s\n' "$__pawl_mark" "$__pawl_status" >&64
  command exec 63>&- 64>&- >/dev/null 2>&1
}

__pawl_receive() {
  builtin local TMOUT= IFS= name
  while :; do
    for name in verb folder tag command; do
      builtin read -r -d '' -u 61 "__pawl_$name" || builtin exit
    done
    [[ $__pawl_verb == state ]] || break
    {
      builtin printf '%s\0' "${!-}"
      builtin pwd
      builtin printf '\0'
      builtin export -p
      builtin printf '\036%s state\n' "$__pawl_mark"
    } >&62
  done
  builtin export -n ${!__pawl_@}
  builtin export PAWL_COMMAND="$__pawl_tag"
  # Our own streams go there too, for the sake of an EXIT trap.
  command exec 63>|"$__pawl_folder/1" 64>|"$__pawl_folder/2" >&63 2>&64 || builtin exit
  __pawl_open=1
}

# One line, so that bash's messages count a command's lines from 1. The inner loop absorbs a stray `break`.
__pawl_loop='while { __pawl_status=$? __pawl_busy=; builtin set +euxv; } 2>/dev/null; do '
__pawl_loop+='[[ -z $__pawl_abort ]] || builtin trap - DEBUG; __pawl_report; __pawl_receive; '
__pawl_loop+='builtin set -E; builtin trap "$__pawl_on_error" ERR; builtin trap "$__pawl_on_interrupt" URG; '
__pawl_loop+='for __pawl_busy in 1; do '
__pawl_loop+='eval -- "$__pawl_command" </dev/null >&63 2>&64 61<&- 62>&- 63>&- 64>&-; '
__pawl_loop+='done; done'
