# A session's leader takes the first terminal that it opens, here $0, as its controlling one.
exec <>"$0" >&0 2>&0
exec "$@"
