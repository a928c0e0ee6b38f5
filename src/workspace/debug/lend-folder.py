# Runs debugpy with one more folder, the first argument, at the end of the module path. The next folder among the
# arguments is debugpy's own.
import os
import runpy
import sys

sys.path.append(sys.argv[1])
rest = sys.argv[2:]
sys.argv[:] = rest[[os.path.isdir(word) for word in rest].index(True) :]
runpy.run_path(sys.argv[0], run_name="__main__")
