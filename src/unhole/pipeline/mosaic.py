"""Fill many small windows as one image: a call for each of a thousand specks would be all overhead."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from unhole.geometry import Box
from unhole.pipeline.windows import TILE, Window

STACK_AREA = 200_000  # pixels of quick windows that are filled together
MOST_TILES = (384 // TILE) ** 2  # that a network sees at once


class Mosaic(NamedTuple):
    """Quick windows of one width, in a column; tiles of one size, in rows; or any window alone."""

    windows: list[Window]

    def joined(self, parts: list[np.ndarray]) -> np.ndarray:
        """One array for each window, as one. The last is repeated to fill its row; a single one is not copied."""
        if len(parts) == 1:
            return parts[0]
        parts = parts + parts[-1:] * (-len(parts) % self._columns)
        return np.vstack(
            [np.hstack(parts[first : first + self._columns]) for first in range(0, len(parts), self._columns)]
        )

    @property
    def frames(self) -> list[Box]:
        """Where each window lies in what `joined` makes."""
        frames, top = [], 0
        for index, window in enumerate(self.windows):
            column, (height, width) = index % self._columns, window.box.shape
            frames.append(Box(top, column * width, top + height, (column + 1) * width))
            top += height * (column == self._columns - 1)
        return frames

    def hide_joins(self, unknown: np.ndarray) -> None:
        """The edges between tiles are no part of the picture, and must not be copied into a hole."""
        if self.windows[0].tile:
            side = self.windows[0].box.shape[0]
            unknown[side::side] = unknown[:, side::side] = True

    @property
    def _columns(self) -> int:
        return math.ceil(math.sqrt(len(self.windows))) if self.windows[0].tile else 1


def mosaics(windows: list[Window], height: int, avoid: np.ndarray | None) -> list[Mosaic]:
    """For windows that do not depend on one another, in a picture of this height."""

    def kind(window: Window) -> tuple[int, ...]:
        box = window.box
        if window.tile:
            return -2, *box.shape
        open_ended = box.top == 0 or box.bottom == height  # its hole could touch the next window
        alone = not window.quick or open_ended or (avoid is not None and avoid[box.slices].any())
        return (window.number,) if alone else (-1, window.thickness, box.shape[1])

    result = []
    for _, alike in itertools.groupby(sorted(windows, key=kind), kind):
        members = list(alike)
        count = (
            len(members) / MOST_TILES if members[0].tile else sum(window.box.area for window in members) / STACK_AREA
        )
        parts = np.array_split(np.arange(len(members)), min(math.ceil(count), len(members)))
        result += [Mosaic([members[index] for index in part]) for part in parts]
    return result
