# Fails without debugpy. Prints where pydevd is, if a distribution has packaged that apart from debugpy.
import sys
from importlib.util import find_spec

if not find_spec("debugpy"):
    sys.exit(1)
pydevd = find_spec("pydevd")
print(pydevd.origin if pydevd else "")
