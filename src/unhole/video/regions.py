"""A frame's hole, with the ring round it by which fills are judged."""

import math
from dataclasses import dataclass

import numpy as np

from unhole.geometry import Box, depth, dilate, where
from unhole.video.blending import Grid

REACH = 2  # pixels that sampling reads round a trail's end
THIN = 3  # of the ring's width: nearer to the rim than this, a smooth fill will do for a while


@dataclass(frozen=True)
class Region:
    """The ring is never copied from either, since a removed thing's blur and chroma reach past a tight mask."""

    hole: np.ndarray
    unread: np.ndarray | None  # whatever else must not be read
    hidden: np.ndarray  # both
    barred: tuple[np.ndarray, np.ndarray] | None  # the rows and columns of what is unread, with what would sample it
    box: Box
    places: np.ndarray  # N×2 int32: x and y of each pixel of the hole and its ring
    inside: np.ndarray  # N: whether it is in the hole
    deep: np.ndarray  # N: whether it is far inside
    ring: np.ndarray  # the numbers of those that are compared with the frame
    grid: Grid

    @classmethod
    def of(cls, hole: np.ndarray, unread: np.ndarray | None) -> "Region":
        cell = max(2, round(math.sqrt(hole.size) / 360))
        margin = REACH + 1 + cell // 4
        box = Box.around(hole)
        box = box.grown(margin + REACH, hole.shape) if box.area else box
        part = np.ascontiguousarray(hole[box.slices])
        hidden = hole if unread is None else hole | unread
        rows = columns = np.zeros(0, np.intp)
        deep = ring = np.zeros(0, bool)
        if box.area:
            rows, columns = where(dilate(part, margin))
            deep = depth(part)[rows, columns] > THIN * margin / 2
            ring = ~(dilate(part, 1) | hidden[box.slices])[rows, columns]
        places = np.column_stack([columns + box.left, rows + box.top]).astype(np.int32)
        barred = None if unread is None else where(dilate(unread, REACH))
        cell *= max(1, round(math.sqrt(box.area / 40_000) / cell))  # which bounds the work on a wide box
        return cls(
            hole,
            unread,
            hidden,
            barred,
            box,
            places,
            part[rows, columns],
            deep,
            np.flatnonzero(ring),
            Grid(places, box, cell),
        )

    def cells(self, box: Box) -> np.ndarray:
        """The places' numbers in a flattened crop."""
        return (self.places[:, 1] - box.top) * np.intp(box.shape[1]) + (self.places[:, 0] - box.left)
