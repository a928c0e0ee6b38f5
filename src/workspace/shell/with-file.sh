# Runs the command $1, and adds its output to the file $2. The job writes the file itself, so that a confinement applies
# to it.
: >>"$2" || exit
set -o pipefail
"$BASH" --norc -c "$1" bash 2>&1 | tee -a "$2"
