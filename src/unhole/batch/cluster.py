"""Workers on a Ray cluster. Ray keeps its worker processes between tasks, and so each loads a network once."""

import contextlib
import logging
import os
import secrets
from collections.abc import Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from unhole.batch import worker
from unhole.batch.environment import environment
from unhole.batch.worker import Order, Outcome
from unhole.errors import UnholeError, needs
from unhole.runtime import devices

QUEUED = 2  # orders a core, so that none waits for the driver, and a cluster that can grow sees a demand
# Whoever reaches Ray's ports can run code. The second setting keeps them on loopback, on Linux too.
PRIVATE = {"RAY_AUTH_MODE": "token", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}


class Cluster:
    stopped = ()  # Ray watches each node's memory itself

    def __init__(self, address: str, count: int | None, memory: int | None) -> None:
        self.limit, self.folder, self.device = count, str(Path.cwd()), devices.asked().partition(":")[0]
        self.stack = contextlib.ExitStack()
        self.ray = ray = self.stack.enter_context(_connected(address, count))
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        largest = max([node for node in nodes if node.get("CPU")] or nodes, key=lambda node: node.get("memory", 0))
        self.memory = int(min(memory or largest["memory"], largest["memory"]))
        self.share = int(self.memory / max(1, largest.get("CPU", 1)))
        gpus = int(self.device != "cpu")  # Ray shows a task only the card that it has given it
        if gpus and not any(node.get("GPU") for node in nodes):
            self.close()
            raise UnholeError(f"Cannot fill on {self.device}: Ray knows of no GPU in its cluster.")
        self.task = ray.remote(num_cpus=1, num_gpus=gpus, max_retries=0, max_calls=0)(_process)

    @property
    def count(self) -> int:
        return self.limit or QUEUED * max(1, int(self.ray.cluster_resources().get("CPU", 1)))

    def has_room(self, taken: int) -> bool:
        return True  # each task names its memory, and Ray places it

    def submit(self, order: Order, memory: int) -> "Future[Outcome]":
        rounded = min(self.memory, -(-memory >> 28) << 28)  # Ray keeps a queue for each amount
        return self.task.options(memory=rounded).remote(order, self.folder, self.device).future()

    def close(self) -> None:
        self.stack.close()


@contextlib.contextmanager
def _connected(address: str, cores: int | None) -> Iterator[Any]:
    """Ray's module. `local` starts a cluster that lasts for the job; a caller's own connection is used as it is."""
    with environment(**PRIVATE | {"RAY_AUTH_TOKEN": secrets.token_hex(32)} if address == "local" else {}):
        try:
            import ray
        except ModuleNotFoundError as error:
            raise UnholeError(f"Ray {needs('cluster')}.") from error
        if ray.is_initialized():
            yield ray
            return
        own: dict[str, Any] = {"num_cpus": cores, "include_dashboard": False, "object_store_memory": 100 << 20}
        try:
            with _without_dashboard():
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **own if address == "local" else {})
        except Exception as error:  # Ray's errors share no other base
            raise UnholeError(f"Cannot reach Ray at {address}: {error}") from error
        try:
            yield ray
        finally:
            ray.shutdown()


@contextlib.contextmanager
def _without_dashboard() -> Iterator[None]:
    """Even with the dashboard and usage statistics off, their process would call cloud metadata addresses.

    Ray has no setting that keeps it from starting. If this method is ever renamed, no cluster starts at all.
    """
    from ray._private.node import Node

    start, Node.start_api_server = Node.start_api_server, lambda *_, **__: None  # type: ignore[method-assign]
    try:
        yield
    finally:
        Node.start_api_server = start  # type: ignore[method-assign]


def _process(order: Order, folder: str, device: str) -> Outcome:
    os.environ[devices.VARIABLE] = device
    worker.settle_in(1, folder)
    return worker.process(order)
