# Prints the first argument that is a program.
for name; do
  at=$(command -v -- "$name") && [ -f "$at" -a -x "$at" ] && echo "$at" && break
done
