"""Carry the grain of wood, hair or ripples straight through the thin parts of a hole, where the network blurs it."""

import cv2
import numpy as np

from unhole.geometry import Box, dilate, where
from unhole.pixels import blurred, channel_mean, sampled

REACH = 12  # pixels along the grain, within which known ones must lie on both sides
GRAIN_SIGMA = 8  # pixels: of the neighbourhood that gives the grain's direction
COHERENCE = 0.3, 0.7  # of the gradients' directions there, from which it counts and counts in full
CLEAR = 0.2  # a point between pixels is known if less than this of it comes from the hole
LONGEST = 32_000  # points that OpenCV samples at once
STRENGTH = 0.7  # the most that is taken from along the grain


def follow_grain(image: np.ndarray, hole: np.ndarray) -> None:
    """Change the fill in the hole of an H×W×C float32 image, in place."""
    box = Box.around(hole).grown(2 * GRAIN_SIGMA, hole.shape).slices
    image, hole = image[box], hole[box]
    grey, known = channel_mean(image), ~dilate(hole, 1)
    dx, dy = (cv2.Scharr(grey, cv2.CV_32F, d, 1 - d) * known for d in (1, 0))
    rows, cols = where(hole & dilate(~hole, REACH // 3))
    xx, yy, xy = (blurred(product, GRAIN_SIGMA)[rows, cols] for product in (dx * dx, dy * dy, dx * dy))
    share = (np.hypot(xx - yy, 2 * xy) / (xx + yy + 1e-12) - COHERENCE[0]) / (COHERENCE[1] - COHERENCE[0])
    rows, cols, angle, share = (values[share > 0] for values in (rows, cols, np.arctan2(2 * xy, xx - yy) / 2, share))
    if not len(rows):
        return
    steps = np.outer([1, -1], np.arange(1, REACH + 1)).astype(np.float32)[..., None]
    x, y = cols.astype(np.float32) - steps * np.sin(angle), rows.astype(np.float32) + steps * np.cos(angle)
    parts = [np.s_[..., start : start + LONGEST] for start in range(0, len(rows), LONGEST)]

    def values(plane: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.hstack([sampled(plane, x[part], y[part], cv2.INTER_LINEAR) for part in parts])

    covered = values(hole.astype(np.float32)[..., None], x.reshape(2 * REACH, -1), y.reshape(2 * REACH, -1))
    reached = covered.reshape(x.shape) < CLEAR
    first = reached.argmax(1)[:, None]
    x, y = (np.take_along_axis(axis, first, 1)[:, 0] for axis in (x, y))
    ends = values(image, x, y)
    weights = 1 / (first[:, 0, :, None] + 1)
    share = STRENGTH * share.clip(max=1) * reached.any(1).all(0)
    image[rows, cols] += share[:, None] * ((weights * ends).sum(0) / weights.sum(0) - image[rows, cols])
