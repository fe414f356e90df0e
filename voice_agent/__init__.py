"""A private phone agent that runs on one CPU and learns from its own calls."""

import os

# NumPy's threads spin while they wait for each other. On a busy machine that makes the small products of one
# turn cost ten times as much. This holds only if NumPy has not been imported yet.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
