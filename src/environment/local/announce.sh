# Runs inside bubblewrap, and says on descriptor 5 that the walls stand and whether the program is there.
if ! command -v -- "$1" >/dev/null; then
  printf n >&5
  exit 127
fi
printf y >&5
exec "$@" 5>&-
