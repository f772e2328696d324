"""Standard gRPC health. Liveness differs from the rest only while the server drains."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc

from dhyan_server.api.rpc import SERVICE

_READINESS = ("", SERVICE, "readiness")
_LIVENESS = "liveness"
_THREADS = 4


class Health:
    def __init__(self) -> None:
        self._servicer = health.HealthServicer()
        # Checks get threads of their own, so that they never queue behind a flood of calls.
        check = partial(self._servicer.Check)
        vars(check)["experimental_thread_pool"] = ThreadPoolExecutor(_THREADS, "health")
        vars(self._servicer)["Check"] = check
        for name in (*_READINESS, _LIVENESS):
            self._servicer.set(name, health_pb2.HealthCheckResponse.SERVING)

    def add_to(self, server: grpc.Server) -> None:
        health_pb2_grpc.add_HealthServicer_to_server(self._servicer, server)

    def turn_unready(self) -> None:
        for name in _READINESS:
            self._servicer.set(name, health_pb2.HealthCheckResponse.NOT_SERVING)

    def turn_dead(self) -> None:
        self._servicer.enter_graceful_shutdown()
