"""Smaller copies of an image with a hole, for methods that work from coarse to fine."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from unhole.geometry import depth
from unhole.methods.smooth.laplacian import solve_laplace
from unhole.pixels import contrast_of, put, resize, times


class Level(NamedTuple):
    image: np.ndarray  # H×W×C float32
    hole: np.ndarray


def reduced(level: Level, factor: int, least: float) -> Level:
    """Each square of `factor` pixels as the mean of its known ones. It is unknown if their share is under `least`."""
    if factor == 1:
        return level
    margins = [(0, -side % factor) for side in level.hole.shape]
    image, known = np.pad(level.image, [*margins, (0, 0)], "edge"), np.pad(~level.hole, margins, "edge")
    shape = (known.shape[0] // factor, known.shape[1] // factor)
    put(image, 0, ~known)
    share = resize(known.astype(np.float32), shape)
    return Level(times(resize(image, shape), 1 / np.maximum(share, 1e-9)), share < least - 1e-5)


def pyramid(level: Level, deepest: float, *, smallest: int = 1, shrink: bool = False) -> list[Level]:
    """A level and its halvings, until the hole is at most `deepest` deep or a side would be under `smallest`.

    The hole is rounded up and down in turn, which keeps its size; with `shrink`, always down.
    """
    levels, deep = [level], float(depth(level.hole).max())
    while deep > deepest and min(levels[-1].hole.shape) >= 2 * smallest - 1:
        half = reduced(levels[-1], 2, 0.25 if shrink else 0.75 if len(levels) % 2 else 0.5)
        if half.hole.all() or not half.hole.any():
            break
        levels.append(half)
        deep /= 2
    return levels


def doubled(image: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """An image on the next finer level, which has this shape."""
    return resize(image, (2 * image.shape[0], 2 * image.shape[1]), cv2.INTER_LINEAR)[: shape[0], : shape[1]]


def coarse_to_fine(level: Level, deepest: float, improve: Callable[[Level], np.ndarray]) -> np.ndarray:
    """Let `improve` work on each level: on the coarsest from the harmonic fill, and then from the one before."""
    holes = [hole for _, hole in pyramid(level, deepest)]
    images = [solve_laplace(*level, 1e-4 * contrast_of(level.image, ~level.hole))]
    for hole in holes[:-1]:  # means of whole squares: those of their known pixels would bend a slope at the rim
        images.append(reduced(Level(images[-1], np.zeros_like(hole)), 2, 1).image)
    filled = improve(Level(images.pop(), holes.pop()))
    for image, hole in zip(reversed(images), reversed(holes), strict=True):
        put(image, doubled(filled, hole.shape), hole)
        filled = improve(Level(image, hole))
    return filled
