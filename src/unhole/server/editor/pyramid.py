"""Halved copies of a picture, so that any view of it costs about as much as the screen has pixels."""

import copy
from collections.abc import Callable

import numpy as np

from unhole.geometry import Box
from unhole.pixels import resize

TILE = 512  # the side of the pieces that the page asks for, and of the smallest copy
Change = Callable[[np.ndarray], np.ndarray]


class Pyramid:
    """Level 0 is `base` itself, converted as it is read. Each further level has half the sides, rounded up."""

    def __init__(self, base: np.ndarray, convert: Change, halve: Change) -> None:
        self.convert, self.halve, self.levels = convert, halve, [base]
        (height, width), channels = base.shape[:2], convert(base[:1, :1]).shape[2:]
        while max(height, width) > TILE:
            height, width = -(-height // 2), -(-width // 2)
            self.levels.append(np.zeros((height, width, *channels), np.uint8))

    def over(self, base: np.ndarray) -> "Pyramid":
        """A copy, for a copy of the base."""
        twin = copy.copy(self)
        twin.levels = [base, *(level.copy() for level in self.levels[1:])]
        return twin

    def read(self, level: int, box: Box) -> np.ndarray:
        part = self.levels[level][box.slices]
        return part if level else self.convert(part)

    def refresh(self, box: Box) -> None:
        """Follow a change to the base."""
        for level, smaller in enumerate(self.levels[1:] if box.area else []):
            box = box.grown(0, self.levels[level].shape, align=2)
            for top in range(box.top, box.bottom, TILE):
                band = box._replace(top=top, bottom=min(top + TILE, box.bottom))
                smaller[_halved(band).slices] = self.halve(_even(self.read(level, band)))
            box = _halved(box)

    @property
    def nbytes(self) -> int:
        return sum(level.nbytes for level in self.levels)


def averaged(image: np.ndarray) -> np.ndarray:
    return resize(image, (image.shape[0] // 2, image.shape[1] // 2))


def joined(bits: np.ndarray) -> np.ndarray:
    """Every bit that any of four pixels has, so that the thinnest line still shows."""
    rows = bits[::2] | bits[1::2]
    return rows[:, ::2] | rows[:, 1::2]


def _halved(box: Box) -> Box:
    return Box(*(-(-edge // 2) for edge in box))


def _even(image: np.ndarray) -> np.ndarray:
    margins = [(0, side % 2) for side in image.shape[:2]]
    return np.pad(image, [*margins, (0, 0)][: image.ndim], "edge") if np.any(margins) else image
