"""Spread independent jobs over the cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Job = TypeVar("Job")


def count() -> int:
    """`UNHOLE_THREADS`, or else the cores that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(os.environ.get("UNHOLE_THREADS") or cores or 1)


def each(work: Callable[[Job], object], jobs: Sequence[Job]) -> None:
    """Run `work` on every job. The jobs, never the number of threads, must decide the result."""
    if len(jobs) < 2 or count() < 2:
        for job in jobs:
            work(job)
    else:
        with ThreadPoolExecutor(count()) as pool:
            list(pool.map(work, jobs))
