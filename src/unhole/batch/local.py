"""Workers on this machine."""

import contextlib
import multiprocessing
import os
import signal
import threading
from concurrent.futures import Future, ProcessPoolExecutor
from pathlib import Path
from unittest import mock

import psutil

from unhole import threads
from unhole.batch import worker
from unhole.batch.schedule import WORKER
from unhole.batch.worker import Order, Outcome

SPARED = 0.2  # of the free memory


class Local:
    """Each worker is a pool of its own, so that one's death is put down to the right picture and harms no other."""

    def __init__(self, count: int | None, memory: int | None, orders: int) -> None:
        self.memory = memory or int((1 - SPARED) * _free_memory())
        self.count = max(1, min(count or min(threads.count(), self.memory // (2 * WORKER)), orders))
        self.share = self.memory // self.count
        self.pools: dict[ProcessPoolExecutor, Future[Outcome]] = {}  # with the last that each was given

    def has_room(self, taken: int) -> bool:
        return taken <= self.memory

    def submit(self, order: Order, memory: int) -> "Future[Outcome]":
        for pool, last in list(self.pools.items()):
            if last.done():
                with contextlib.suppress(RuntimeError):  # it is broken
                    self.pools[pool] = future = pool.submit(worker.process, order)
                    return future
                del self.pools[pool]
                pool.shutdown()
        arguments = max(1, threads.count() // self.count), str(Path.cwd())
        pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start, arguments)
        with mock.patch.dict(os.environ, OMP_NUM_THREADS=str(arguments[0])):  # NumPy reads it as the worker starts
            self.pools[pool] = pool.submit(worker.process, order)
        return self.pools[pool]

    def close(self) -> None:
        """Pictures that are under way are finished."""
        threads.each(ProcessPoolExecutor.shutdown, list(self.pools))


def _start(count: int, folder: str) -> None:
    def follow_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()  # a parent that is killed cannot stop its workers
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    worker.settle_in(count, folder)


def _free_memory() -> int:
    """The machine's, or the limit of the container if that is less."""
    limits = [psutil.virtual_memory().available]
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        with contextlib.suppress(OSError, ValueError):
            limits.append(int(Path("/sys/fs/cgroup", name).read_text()))
    return min(limits)
