"""Spread independent pieces of work over the cores."""

import contextlib
import contextvars
import functools
import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from unhole.errors import UnholeError

Piece = TypeVar("Piece")
CGROUPS, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def count() -> int:
    """`UNHOLE_THREADS`, or else the cores that this process may use, within its container's CPU quota."""
    if not (wanted := os.environ.get("UNHOLE_THREADS")):
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return math.ceil(min(cores or 1, _quota(CGROUPS, MEMBERSHIP)))
    if not wanted.isdecimal() or int(wanted) < 1:
        raise UnholeError(f"UNHOLE_THREADS must be a whole number, 1 or more, not {wanted!r}.")
    return int(wanted)


def each(work: Callable[[Piece], object], pieces: Sequence[Piece]) -> None:
    """Run `work` on every piece. The pieces, never the number of threads, must decide the result."""
    if len(pieces) < 2 or count() < 2:
        for piece in pieces:
            work(piece)
    else:
        context = contextvars.copy_context()
        with ThreadPoolExecutor(count()) as pool:
            list(pool.map(lambda piece: context.copy().run(work, piece), pieces))


@functools.cache
def _quota(root: Path, membership: Path) -> float:
    """In cores: the tightest limit of this process's control group and of those above it."""
    limits, groups = [math.inf], []
    with contextlib.suppress(OSError):
        groups = [line.split(":", 2)[1:] for line in membership.read_text().splitlines()]
    for controllers, name in groups:
        if not controllers:  # version 2
            top, files = root, ["cpu.max"]
        elif "cpu" in controllers.split(","):
            top, files = root / "cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        else:
            continue
        for group in (own := Path(name.lstrip("/")), *own.parents):
            with contextlib.suppress(OSError, ValueError):  # a group that is not mounted here, or whose quota is "max"
                quota, period = map(int, " ".join((top / group / file).read_text() for file in files).split())
                limits += [quota / period] if quota > 0 else []
    return min(limits)
