"""Spread independent jobs over the cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from unhole.errors import UnholeError

Job = TypeVar("Job")


def count() -> int:
    """`UNHOLE_THREADS`, or else the cores that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    wanted = os.environ.get("UNHOLE_THREADS") or str(cores or 1)
    if not wanted.isdecimal() or int(wanted) < 1:
        raise UnholeError(f"UNHOLE_THREADS must be a whole number, 1 or more, not {wanted!r}.")
    return int(wanted)


def each(work: Callable[[Job], object], jobs: Sequence[Job]) -> None:
    """Run `work` on every job. The jobs, never the number of threads, must decide the result."""
    if len(jobs) < 2 or count() < 2:
        for job in jobs:
            work(job)
    else:
        with ThreadPoolExecutor(count()) as pool:
            list(pool.map(work, jobs))
