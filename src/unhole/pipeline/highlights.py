"""Compress a window whose range lies nearly all in a few bright points: stars, or lamps in linear light.

Every step that follows judges differences by the window's range, and would take the sky and its noise for nothing.
"""

from typing import NamedTuple

import numpy as np

from unhole.pixels import put, sample

COARSEST_STEP = 1 / 1000  # an 8-bit picture has no such range
BULK = 10, 50, 90  # percentiles: the middle, and the ends of the spread
FAR = 30  # spreads above the middle, past which the brightest value calls for this
LINEAR = 2  # spreads on each side of the middle that stay nearly linear


class Curve(NamedTuple):
    """asinh((value - middle) / width), from `low` to `high`, for one channel."""

    channel: int
    middle: float
    width: float
    low: float
    high: float


def compress(image: np.ndarray, unknown: np.ndarray, step: float) -> list[Curve]:
    """Change, in place, those channels of an H×W×C float32 image from 0 to 1 that need it."""
    if step > COARSEST_STEP:
        return []
    curves = []
    for channel, (lower, middle, upper) in enumerate(np.percentile(sample(image, ~unknown), BULK, axis=0).T.tolist()):
        plane, spread = image[..., channel], upper - lower
        if spread > 2 * step and (peak := float(plane.max())) - middle > FAR * spread:
            width = LINEAR * spread
            low, high = np.arcsinh((np.array([plane[~unknown].min(), peak]) - middle) / width).tolist()
            plane[...] = (np.arcsinh((plane - middle) / width) - low) / (high - low)
            curves.append(Curve(channel, middle, width, low, high))
    if curves:
        put(image, 0, unknown)
    return curves


def expand(image: np.ndarray, curves: list[Curve]) -> None:
    for channel, middle, width, low, high in curves:
        image[..., channel] = middle + width * np.sinh(low + (high - low) * image[..., channel])
