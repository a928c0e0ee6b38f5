# Waits for the host to end, at next to no cost. Each line on stdin names the live leaders, and the pipe ends with the
# host. $0 is Node, $1 the text of sweep.ts and $2 the mark.
while read -r line; do leaders=$line; done
exec "$0" -e "$1" "$2" $leaders
