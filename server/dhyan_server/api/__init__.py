"""gRPC in, gRPC out. Nothing else in the server knows protobuf."""

import os

# gRPC reads it on import. Its own log lines are not JSON, and repeat what we report.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")

from dhyan_server.api.front import Front

__all__ = ["Front"]
