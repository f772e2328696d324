"""Serves Dhyan's models over gRPC."""

import os

# numpy would start an OpenBLAS thread for each core of the machine, and the engine uses none.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
