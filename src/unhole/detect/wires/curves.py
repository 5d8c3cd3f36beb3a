"""The lines in a picture that are shaped like wires."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter

from unhole.detect.wires.tracing import STEP, Trace, sampled, traces
from unhole.pixels import resize

MOST_PIXELS, SMALLEST = 3_200_000, 600  # of the largest copy that is searched; the longer side of the smallest
SEEN, SPAN = 0.08, 0.14  # of the picture's longer side: the least that is seen clearly, and from end to end
LEAST_STEPS = 6
WOBBLE = 0.45, 0.0012  # pixels, and a share of its length, by which it may stray from a smooth curve
STEEP = math.radians(55)  # twigs and stalks are mostly steeper, so such a line must be twice as long
UPRIGHT = math.radians(20)  # a straight line as near to the vertical as this is a pole, a mast or a corner


class Wire(NamedTuple):
    path: np.ndarray  # rows of x and y, one pixel apart
    clear: np.ndarray  # where on the path it has a plain backdrop
    zoom: float  # the picture's pixels to one of the copy in which it was found
    is_light: bool

    def across(self, image: np.ndarray, offsets: np.ndarray, every: int = 1) -> np.ndarray:
        """The picture along the path, with a column for each distance from it."""
        normals = np.gradient(self.path, axis=0)[::every, ::-1] * (-1, 1)
        normals /= np.hypot(*normals.T)[:, None]
        grid = self.path[::every, None] + offsets[:, None] * normals[:, None]
        parts = np.array_split(grid, len(grid) // 30_000 + 1)  # OpenCV takes no more rows at once
        return np.concatenate([sampled(image, part[..., 0], part[..., 1]) for part in parts]).astype(np.float32)

    def cells(self, shape: tuple[int, ...], within: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        """The rows and columns of its clear part, in an array of this shape that covers a picture of that one."""
        places = (self.path[self.clear, ::-1] + 0.5) * np.divide(shape[:2], within[:2])
        rows, cols = places.astype(int).clip(0, np.subtract(shape[:2], 1)).T
        return rows, cols

    @property
    def chord(self) -> np.ndarray:
        return self.path[-1] - self.path[0]


def candidates(grey: np.ndarray) -> Iterator[Wire]:
    zoom = max(1.0, math.sqrt(grey.size / MOST_PIXELS), max(grey.shape) / 16_000)
    while min(grey.shape) / zoom > STEP:
        small = resize(grey, (round(grey.shape[0] / zoom), round(grey.shape[1] / zoom))).astype(np.float32)
        for is_light in (False, True):
            for trace in traces(255 - small if is_light else small):
                if curve := _curve(trace, min(max(small.shape), 2 * min(small.shape)), zoom):
                    path = (curve[0] + 0.5) * np.divide(grey.shape, small.shape)[::-1] - 0.5
                    yield Wire(path, curve[1], zoom, is_light)
        if max(grey.shape) / (zoom := 2 * zoom) < SMALLEST:
            break


def _curve(trace: Trace, side: int, zoom: float) -> tuple[np.ndarray, np.ndarray] | None:
    """The smooth path of a trace that is shaped like a wire, and where on it the trace was clear."""
    points, clear = trace
    length = np.hypot(*(chord := points[-1] - points[0]))
    if clear.sum() < max(SEEN * side / STEP, LEAST_STEPS) or length < SPAN * side:
        return None
    axes = np.array([chord, chord[::-1] * (-1, 1)]) / length
    along, across = axes @ (points - points[0]).T
    degree = 2 if len(points) < 20 else 4
    course = np.polynomial.Polynomial.fit(along, across, degree)
    if np.std(course(along) - across) > WOBBLE[0] + WOBBLE[1] * length:
        return None
    if abs(chord[0]) < length * math.sin(UPRIGHT) and np.ptp(course(along)) < 0.02 * length:
        return None
    if abs(chord[1]) > length * math.sin(STEEP) and length < 2 * SPAN * side:
        return None
    places = np.arange(-1.5 * STEP, length + 1.5 * STEP, 1 / zoom)
    strays = np.interp(places, along, median_filter(across - course(along), 5, mode="nearest"))
    path = points[0] + np.column_stack([places, course(places) + strays]) @ axes
    return path, np.interp(places, along, clear) == 1
