"""Take the network's weave out of a fill. Deep in grass or gravel, what it draws repeats on its own grid."""

import cv2
import numpy as np

from unhole.geometry import dilate
from unhole.pipeline.guide import line_strength
from unhole.pixels import blurred, channel_mean, reduced, resize, times

PERIOD = 16  # pixels, down and across
GRAIN_SIGMA = 4  # pixels: what is coarser is no part of the weave
JITTER = 1.2  # pixels: sigma of a blur that lets a slightly uneven weave correlate too
CELL, NEIGHBOURHOOD = 8, 1.5  # pixels to a side of the cells that are judged, and the sigma in cells of their pooling
WOVEN = 0.12, 0.25  # correlation one period away, beyond the picture's own, from which it counts and counts in full
FAINTEST = 0.02  # grain that can show, as a share of the window's range
SOURCES, ALIKE = 3, (0.7, 2.5)  # known pixels needed for each woven one, with a strength of grain in this ratio to it
LEAST_AREA = 24**2  # pixels of weave that are worth taking out


def unweave(image: np.ndarray, hole: np.ndarray) -> np.ndarray | None:
    """Subtract it, in place. Returns from 0 to 1 how woven each pixel was, if any were.

    Shifts run along both diagonals and the weaker counts, so that no straight line is taken for a repeat.
    """
    grey = channel_mean(image)
    grain, floor = blurred(grey, JITTER) - blurred(grey, GRAIN_SIGMA), (FAINTEST * float(np.ptp(grey))) ** 2 + 1e-20
    cells, inside = reduced(hole.shape, CELL), hole.astype(np.float32)

    def pooled(plane: np.ndarray) -> np.ndarray:
        return blurred(resize(plane, cells), NEIGHBOURHOOD)

    filled = [pooled(shared) / (pooled(total) + floor) for shared, total in _repeats(grain, inside)]
    if np.minimum(*filled).max() <= WOVEN[0]:
        return None
    own = min(float(shared.mean() / (total.mean() + floor)) for shared, total in _repeats(grain, 1 - inside))
    low, high = WOVEN
    woven = ((np.minimum(*filled) - 2 * max(own, 0) - low) / (high - low)).clip(0, 1)
    woven = resize(cv2.dilate(woven, np.ones((3, 3), np.uint8)), hole.shape, cv2.INTER_LINEAR) * inside
    woven *= 1 - blurred(line_strength(grey[..., None]), CELL)
    if woven.sum() < LEAST_AREA or not _has_sources(grain, woven, hole):
        return None
    count = _neighbours(inside, 1) + _neighbours(inside, -1)
    detail = times(image - blurred(image, GRAIN_SIGMA), inside)
    pattern = times(_neighbours(detail, 1) + _neighbours(detail, -1), 1 / np.maximum(count, 1))
    plain = channel_mean(pattern)
    share = (pooled(grain * plain * inside) / (pooled(plain * plain * inside) + floor)).clip(0, 1)
    image -= times(pattern, resize(share, hole.shape, cv2.INTER_LINEAR) * woven)
    return woven


def _has_sources(grain: np.ndarray, woven: np.ndarray, hole: np.ndarray) -> bool:
    """Whether enough such texture is known to replace the weave. A little would be copied over and over."""
    energy = cv2.blur(np.abs(grain), (PERIOD, PERIOD))
    ratios = energy[~dilate(hole, PERIOD // 4)] / ((energy * woven).sum() / woven.sum())
    return np.count_nonzero((ratios > ALIKE[0]) & (ratios < ALIKE[1])) >= SOURCES * woven.sum()


def _repeats(grain: np.ndarray, where: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each diagonal, two planes whose sums have the grain's correlation along it as their ratio."""
    grain = grain * where
    return [(grain * _neighbours(grain, way), grain * grain * _neighbours(where, way)) for way in (1, -1)]


def _neighbours(image: np.ndarray, way: int) -> np.ndarray:
    """The sum of an image moved one period each way along a diagonal."""
    padded, (height, width) = np.pad(image, [(PERIOD, PERIOD)] * 2 + [(0, 0)] * (image.ndim - 2)), image.shape[:2]
    return np.add(*(padded[PERIOD + step :, PERIOD + way * step :][:height, :width] for step in (-PERIOD, PERIOD)))
