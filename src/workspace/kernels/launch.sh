# Starts a kernel, with its requests on descriptor 3. Descriptors 4 and 5 are copies of the outputs, which a cell will
# not redirect.
exec "$@" 3<&0 4>&1 5>&2 </dev/null
