"""How many bytes of memory a picture takes to work on. The fill's share was measured with `auto`."""

import contextlib
from pathlib import Path
from typing import NamedTuple

WORKER = 400 << 20  # with its libraries and networks, before any picture
PER_PIXEL, PER_HOLE_PIXEL, PER_BYTE = 50, 160, 3  # what may be taken, by the picture, its hole and its file
LEAST_PER_PIXEL, LEAST_PER_HOLE_PIXEL, LEAST_PER_BYTE = 12, 140, 2  # what even a frugal job takes


class Size(NamedTuple):
    pixels: int = 0
    hole: int = 0  # pixels
    file: int = 0  # bytes

    @property
    def likely(self) -> int:
        """What is set aside for it."""
        return WORKER + PER_PIXEL * self.pixels + PER_HOLE_PIXEL * self.hole + PER_BYTE * self.file

    @property
    def least(self) -> int:
        """With less than this, it is not worth starting."""
        return LEAST_PER_PIXEL * self.pixels + LEAST_PER_HOLE_PIXEL * self.hole + LEAST_PER_BYTE * self.file


def free_memory() -> int:
    """The machine's, or the limit of the container if that is less."""
    import psutil

    limits = [psutil.virtual_memory().available]
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        with contextlib.suppress(OSError, ValueError):
            limits.append(int(Path("/sys/fs/cgroup", name).read_text()))
    return min(limits)
