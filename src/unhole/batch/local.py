"""Workers on this machine."""

import contextlib
import multiprocessing
import os
import signal
import threading
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import psutil

from unhole import threads
from unhole.batch import worker
from unhole.batch.environment import environment
from unhole.batch.memory import WORKER, free_memory
from unhole.batch.worker import Order, Outcome
from unhole.runtime import devices

SPARED = 0.2  # of the free memory
WATCH = 0.02  # seconds between looks at the workers' memory
BRINK = 0.95  # of the limit: a worker is stopped here, since it goes on growing between looks


class _Worker:
    """A pool of one, so that its death is put down to the right picture and harms no other."""

    def __init__(self, count: int) -> None:
        self.pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start, (count, str(Path.cwd())))
        self.task: Future[Outcome] | None = None
        self.memory = 0  # set aside for its task
        # NumPy reads the variable as the worker starts. Ctrl-C is raised only in the main thread, so it cannot cut
        # the start short in this one, whose blocked signals the worker inherits.
        with environment(OMP_NUM_THREADS=str(count)), ThreadPoolExecutor(1, initializer=_block_interrupts) as starter:
            self.pid = starter.submit(self.pool.submit, os.getpid).result()

    @property
    def is_busy(self) -> bool:
        return self.task is not None and not self.task.done()

    def process(self) -> psutil.Process | None:
        """None while it starts, and once it is gone."""
        with contextlib.suppress(psutil.Error):
            if self.pid.done() and not self.pid.exception():
                return psutil.Process(self.pid.result())
        return None


class Local:
    def __init__(self, count: int | None, memory: int | None, orders: int, model_bytes: int = 0) -> None:
        self.limit = memory or free_memory()  # past which workers are stopped
        self.memory = memory or int((1 - SPARED) * self.limit)
        usual = threads.count() if devices.asked() == "cpu" else 1  # each would load the network onto the card
        self.count = max(1, min(count or min(usual, self.memory // (2 * WORKER + model_bytes)), orders))
        self.share = self.memory // self.count
        self.stopped: set[Future[Outcome]] = set()
        self.workers: list[_Worker] = []
        self.closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def has_room(self, taken: int) -> bool:
        return taken <= self.memory

    def submit(self, order: Order, memory: int) -> "Future[Outcome]":
        idle = [each for each in self.workers if not each.is_busy]
        room = self.memory - memory - sum(each.memory for each in self.workers if each not in idle)
        for spare in idle[1 + max(0, room) // WORKER :]:  # even an idle worker holds memory
            self._dismiss(spare)
            idle.remove(spare)
        if not idle:
            self.workers.append(_Worker(max(1, threads.count() // self.count)))
        chosen = idle[0] if idle else self.workers[-1]
        try:
            chosen.memory, chosen.task = memory, chosen.pool.submit(worker.process, order)
        except RuntimeError as error:  # it has died
            self._dismiss(chosen)
            if idle:
                return self.submit(order, memory)
            chosen.task = Future()
            chosen.task.set_exception(error)
        return chosen.task

    def close(self) -> None:
        """Pictures that are under way are finished."""
        try:
            threads.each(ProcessPoolExecutor.shutdown, [each.pool for each in self.workers])
        finally:
            self.closed.set()

    def _dismiss(self, idle: _Worker) -> None:
        self.workers.remove(idle)
        idle.pool.shutdown()

    def _watch(self) -> None:
        """When the workers reach the limit together, stop the one that is furthest over what was set aside for it."""
        while not self.closed.wait(WATCH):
            with contextlib.suppress(psutil.Error):
                running = {each: process for each in list(self.workers) if (process := each.process())}
                used = {each: process.memory_info().rss for each, process in running.items()}
                busy = {each: task for each in used if (task := each.task) and not task.done()}
                if sum(used.values()) > BRINK * self.limit and busy and self.stopped.isdisjoint(busy.values()):
                    greediest = max(busy, key=lambda each: used[each] - each.memory)
                    self.stopped.add(busy[greediest])
                    running[greediest].kill()


def _block_interrupts() -> None:
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})


def _start(count: int, folder: str) -> None:
    def follow_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()  # a parent that is killed cannot stop its workers
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    worker.settle_in(count, folder)
