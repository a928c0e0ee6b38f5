# Ends the servers that a dead host has left. Each line on stdin names their process groups, and the pipe ends with the
# host. A server has seen its input end by then, and gets three seconds to finish a write and go.
while read -r line; do groups=$line; done

# Forgets the groups that are empty, since the system may give their numbers to strangers.
signal() {
  left=
  for group in $groups; do kill -"$1" -"$group" && left="$left $group"; done
  groups=$left
  [ -n "$groups" ] || exit 0
}

for name in 0 0 0 TERM 0; do
  signal "$name"
  sleep 1
done
signal KILL
