"""Workers on a Ray cluster. Ray keeps its worker processes between tasks, and so each loads a network once."""

import contextlib
import logging
import os
import secrets
from collections.abc import Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Any
from unittest import mock

from unhole.batch import worker
from unhole.batch.worker import Order, Outcome
from unhole.errors import UnholeError, needs

QUEUED = 2  # orders a core, so that none waits for the driver, and a cluster that can grow sees a demand
# Whoever reaches Ray's ports can run code. The second setting keeps them on loopback, on Linux too.
PRIVATE = {"RAY_AUTH_MODE": "token", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}


class Cluster:
    def __init__(self, address: str, count: int | None, memory: int | None) -> None:
        self.limit, self.folder = count, str(Path.cwd())
        self.stack = contextlib.ExitStack()
        self.ray = ray = self.stack.enter_context(_connected(address, count))
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        largest = max([node for node in nodes if node.get("CPU")] or nodes, key=lambda node: node.get("memory", 0))
        self.memory = int(min(memory or largest["memory"], largest["memory"]))
        self.share = int(self.memory / max(1, largest.get("CPU", 1)))
        self.task = ray.remote(num_cpus=1, max_retries=0)(_process)

    @property
    def count(self) -> int:
        return self.limit or QUEUED * max(1, int(self.ray.cluster_resources().get("CPU", 1)))

    def has_room(self, taken: int) -> bool:
        return True  # each task names its memory, and Ray places it

    def submit(self, order: Order, memory: int) -> "Future[Outcome]":
        rounded = min(self.memory, -(-memory >> 28) << 28)  # Ray keeps a queue for each amount
        return self.task.options(memory=rounded).remote(order, self.folder).future()

    def close(self) -> None:
        self.stack.close()


@contextlib.contextmanager
def _connected(address: str, cores: int | None) -> Iterator[Any]:
    """Ray's module. `local` starts a cluster that lasts for the job; a caller's own connection is used as it is."""
    with mock.patch.dict(os.environ, PRIVATE | {"RAY_AUTH_TOKEN": secrets.token_hex(32)} if address == "local" else {}):
        try:
            import ray
        except ModuleNotFoundError as error:
            raise UnholeError(f"Ray {needs('cluster')}.") from error
        if ray.is_initialized():
            yield ray
            return
        own: dict[str, Any] = {"num_cpus": cores, "include_dashboard": False, "object_store_memory": 100 << 20}
        try:
            # Even with the dashboard and usage statistics off, their process would call cloud metadata addresses.
            with mock.patch("ray._private.node.Node.start_api_server"):
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **own if address == "local" else {})
        except Exception as error:  # Ray's errors share no other base
            raise UnholeError(f"Cannot reach Ray at {address}: {error}") from error
        try:
            yield ray
        finally:
            ray.shutdown()


def _process(order: Order, folder: str) -> Outcome:
    worker.settle_in(1, folder)
    return worker.process(order)
