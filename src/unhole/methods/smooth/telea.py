"""A. Telea, "An image inpainting technique based on the fast marching method", 2004.

The weights are those of `cv2.inpaint`, which is not called: it drifts by several levels even on a constant, and it
works the weights out again for each channel.
"""

import math
from typing import Annotated

import cv2
import numpy as np

from unhole.geometry import dilate
from unhole.kernels import kernel
from unhole.methods.base import Request, Result
from unhole.methods.options import Range
from unhole.pixels import times

OUTSIDE, KNOWN, UNKNOWN = range(3)


def fill(
    request: Request, *, radius: Annotated[int, Range(1, 16)] = 3, slope: Annotated[float, Range(0, 1)] = 0.0
) -> Result:
    """Each pixel, from the rim inwards, becomes a weighted mean of those within `radius`.

    With a `slope` of 1 they are first extrapolated along their gradients, which continues a plane, and noise too.
    """
    image, hole, channels, margin = request.image, request.hole, request.image.shape[2], int(radius)
    if slope:
        image = np.dstack([image, *(np.float32(slope) * _gradient(image, ~hole, axis) for axis in (0, 1))])
    image = np.pad(image, ((margin, margin), (margin, margin), (0, 0)))
    state = np.pad(KNOWN + hole.view(np.uint8), margin)
    arrival = np.pad(_arrival(hole), margin, "edge").ravel()
    order = np.flatnonzero(state == UNKNOWN)
    order = order[np.argsort(arrival[order], kind="stable")]
    disc = np.argwhere(np.hypot(*np.ogrid[-margin : margin + 1, -margin : margin + 1]) <= margin) - margin
    disc = disc[disc.any(1)]
    values, weights = image.reshape(state.size, -1), np.empty(len(disc))
    _march(values, channels, state.ravel(), state.shape[1], arrival, order, disc, np.hypot(*disc.T) ** -3, weights)
    return Result(image[margin:-margin, margin:-margin, :channels])


def _arrival(hole: np.ndarray) -> np.ndarray:
    """When a front that leaves the known rim at unit speed reaches each pixel; negative outside."""
    inside, outside = (
        cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5) for mask in (hole, ~dilate(hole, 1))
    )
    return inside - outside


def _gradient(image: np.ndarray, known: np.ndarray, axis: int) -> np.ndarray:
    """Along an axis: the mean of the differences between known neighbours within two pixels."""
    valid = (known & np.roll(known, -1, axis)).astype(np.float32)
    np.moveaxis(valid, axis, 0)[-1] = 0
    total, count = (cv2.blur(x, (5, 5)) for x in (times(np.roll(image, -1, axis) - image, valid), valid))
    return times(total.reshape(image.shape), 1 / np.maximum(count, 0.01))


@kernel
def _march(
    values: np.ndarray, channels: int, state: np.ndarray, width: int, arrival: np.ndarray,
    order: np.ndarray, disc: np.ndarray, nearness: np.ndarray, weights: np.ndarray,
) -> None:  # fmt: skip
    """`values` may hold, after the channels, their gradients down and across."""
    for at in order:
        down, across = arrival[at + width] - arrival[at - width], arrival[at + 1] - arrival[at - 1]
        total = 0.0
        for k in range(len(disc)):
            other = np.uint64(at + disc[k, 0] * width + disc[k, 1])
            direction = max(math.fabs(disc[k, 0] * down + disc[k, 1] * across), 1e-6)
            weights[k] = (state[other] == KNOWN) * nearness[k] * direction / (1 + abs(arrival[other] - arrival[at]))
            total += weights[k]
        for c in range(values.shape[1]):
            mean, sloped = 0.0, c + channels < values.shape[1] and c < channels
            for k in range(len(disc)):
                other = np.uint64(at + disc[k, 0] * width + disc[k, 1])
                mean += weights[k] * values[other, c]
                if sloped:
                    rise = disc[k, 0] * values[other, c + channels] + disc[k, 1] * values[other, c + 2 * channels]
                    mean -= weights[k] * rise
            values[at, c] = mean / total
        state[at] = KNOWN
