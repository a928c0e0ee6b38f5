# Prints the path of the first argument that is on the PATH, or fails.
for name; do
  command -v "$name" && exit
done
exit 1
