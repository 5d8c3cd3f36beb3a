"""The pixels in and round a hole as a flat list, so that a long thin hole costs its area and not its bounding box."""

import numpy as np

from unhole.geometry import dilate, where

LEFT, RIGHT, UP, DOWN = range(4)


class Nodes:
    """The pixels within `margin` of a hole, row by row."""

    def __init__(self, hole: np.ndarray, margin: int) -> None:
        self.places = rows, cols = where(dilate(hole, margin))
        self.free = hole[rows, cols]  # which of them are in the hole
        own = np.arange(len(rows), dtype=np.int32)
        index = np.full(np.add(hole.shape, 2), -1, np.int32)
        self.index = index[1:-1, 1:-1]  # each pixel's node, or -1
        self.index[rows, cols] = own
        around = np.column_stack([index[rows + dy, cols + dx] for dy, dx in ((1, 0), (1, 2), (0, 1), (2, 1))])
        self.links = np.where(around < 0, own[:, None], around)  # a node stands in for a neighbour that it lacks

    def pasted(self, image: np.ndarray, values: np.ndarray) -> np.ndarray:
        """A copy of an H×W×C image with these N×C values at the nodes."""
        result = image.copy()
        result[self.places] = values
        return result
