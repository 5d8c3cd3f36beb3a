"""Boxes and boolean masks."""

from typing import NamedTuple

import cv2
import numpy as np


class Box(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def around(cls, mask: np.ndarray) -> "Box":
        """The smallest box that holds every true pixel; of no size if there is none."""
        if mask.size < 4096:  # OpenCV starts sooner, NumPy scans faster
            left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
            return cls(top, left, top + height, left + width)
        rows = np.flatnonzero(mask.any(1))
        if not len(rows):
            return cls(0, 0, 0, 0)
        cols = np.flatnonzero(mask[rows[0] : rows[-1] + 1].any(0))
        return cls(int(rows[0]), int(cols[0]), int(rows[-1]) + 1, int(cols[-1]) + 1)

    @property
    def shape(self) -> tuple[int, int]:
        return self.bottom - self.top, self.right - self.left

    @property
    def area(self) -> int:
        return (self.bottom - self.top) * (self.right - self.left)

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def every(self, step: int) -> tuple[slice, slice]:
        """`slices`, for every so many rows and columns."""
        return slice(self.top, self.bottom, step), slice(self.left, self.right, step)

    def grown(self, margin: int, within: tuple[int, ...], align: int = 1) -> "Box":
        """With a margin, then out to multiples of `align`, but inside an array of the shape `within`."""
        top, left = (self.top - margin) // align * align, (self.left - margin) // align * align
        bottom, right = -(-(self.bottom + margin) // align) * align, -(-(self.right + margin) // align) * align
        return Box(max(top, 0), max(left, 0), min(bottom, within[0]), min(right, within[1]))

    def joined(self, other: "Box") -> "Box":
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def sized(self, height: int, width: int, within: tuple[int, ...]) -> "Box":
        """With these sides, or an array's if that is smaller, and as nearly on the same centre as the array allows."""
        height, width = min(height, within[0]), min(width, within[1])
        top = min(max(0, (self.top + self.bottom - height) // 2), within[0] - height)
        left = min(max(0, (self.left + self.right - width) // 2), within[1] - width)
        return Box(top, left, top + height, left + width)

    def strips(self, area: int) -> list["Box"]:
        """Cut into bands of whole rows, each of about this many pixels."""
        rows = max(1, area // max(self.shape[1], 1))
        return [
            self._replace(top=top, bottom=min(top + rows, self.bottom)) for top in range(self.top, self.bottom, rows)
        ]

    def moved(self, down: int, right: int) -> "Box":
        return Box(self.top + down, self.left + right, self.bottom + down, self.right + right)


def overlap(first: Box, second: Box) -> Box:
    box = Box(*map(max, first[:2], second[:2]), *map(min, first[2:], second[2:]))
    return box if min(box.shape) > 0 else Box(0, 0, 0, 0)


def inside(box: Box, outer: Box) -> tuple[slice, slice]:
    """Where a box lies in an array over `outer`."""
    return box.moved(-outer.top, -outer.left).slices


def placed(mask: np.ndarray, box: Box, within: Box) -> np.ndarray:
    """A mask over `box`, as one over another box."""
    moved = np.zeros(within.shape, mask.dtype)
    if (shared := overlap(box, within)).area:
        moved[inside(shared, within)] = mask[inside(shared, box)]
    return moved


def components(mask: np.ndarray) -> tuple[np.ndarray, list[Box]]:
    """Labels from 1 for the 8-connected parts of a mask, and the box of each."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    return labels, [Box(y, x, y + h, x + w) for x, y, w, h, _ in stats[1:].tolist()]


def where(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`np.nonzero`, which is several times slower in two dimensions than in one."""
    return np.divmod(np.flatnonzero(mask), mask.shape[1])


def dilate(mask: np.ndarray, radius: int) -> np.ndarray:
    """Grow by a square."""
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * radius + 1,) * 2, np.uint8)).view(bool)


def depth(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance to the nearest false one. The array's border is not one."""
    return cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)


def nearest(mask: np.ndarray) -> np.ndarray:
    """For each pixel, the flat index of the nearest false one, of which there must be some."""
    _, labels = cv2.distanceTransformWithLabels(
        mask.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5, labelType=cv2.DIST_LABEL_PIXEL
    )
    return np.flatnonzero(~mask)[labels.astype(np.intp) - 1]  # OpenCV numbers the false pixels from 1, row by row


def grow_round(mask: np.ndarray, radius: int) -> np.ndarray:
    """Grow by a disc, a band of rows at a time so that only what lies near the mask is measured."""
    radius = min(radius, sum(mask.shape))
    grown, band = np.zeros(mask.shape, bool), max(256, 4 * radius)
    for top in range(0, len(mask), band):
        box = Box.around(mask[top : top + band]).moved(top, 0)
        if box.area:
            near = box.grown(radius, mask.shape)
            outside = np.ones(near.shape, np.uint8)
            outside[box.moved(-near.top, -near.left).slices] = ~mask[box.slices]
            grown[near.slices] |= cv2.distanceTransform(outside, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) <= radius + 0.5
    return grown
