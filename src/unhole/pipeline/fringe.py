"""Find what a tight mask left of an object. Given even one pixel of its rim, a network paints the object back."""

import cv2
import numpy as np

from unhole.geometry import Box, dilate, where
from unhole.pixels import channel_mean, resize

WIDTH = 3  # of the fringe that is hidden
CELL = 8
# For each length of step, the juries: a neighbourhood's side in cells, the mean vote in it that convicts, and the
# fewest votes that count. A step finds fringes up to its own length; a short one is less often fooled by an edge.
JURIES = {
    1: ((3, 0.5, 10), (9, 0.22, 50), (31, 0.09, 200)),
    2: ((3, 0.55, 4), (3, 0.5, 10), (9, 0.24, 50), (31, 0.1, 200)),
    4: ((3, 0.6, 10), (9, 0.4, 50)),
}


def hide_fringe(image: np.ndarray, hole: np.ndarray, level: float) -> np.ndarray:
    """The hole, grown wherever the pixels that touch it are unlike those just beyond.

    Each rim pixel votes, from -1 to 1, by comparing the step from itself to a pixel a little farther out with the
    next such step. Round an arbitrary hole the two are alike, and the votes cancel.
    """
    box = Box.around(hole).grown(2 * max(JURIES) + 2, hole.shape).slices
    image, inside = image[box], hole[box]
    rim, outward = _rim(inside)
    grid = tuple(-(-side // CELL) for side in inside.shape)
    cells, guilty = rim[0] // CELL * grid[1] + rim[1] // CELL, np.zeros(grid, bool)
    values, clear = {}, {}
    for distance in {0, *JURIES, *(2 * step for step in JURIES)}:
        wanted = rim + np.rint(distance * outward).astype(np.intp)
        y, x = wanted.clip(0, np.array(inside.shape)[:, None] - 1)
        values[distance], clear[distance] = image[y, x], ~inside[y, x] & (y == wanted[0]) & (x == wanted[1])
    for step, juries in JURIES.items():
        first, second = (channel_mean(np.abs(values[start] - values[start + step])) for start in (0, step))
        valid = clear[step] & clear[2 * step]
        votes = valid * (first - second) / (first + second + 4 * level)
        tally = np.dstack([np.bincount(cells, x, guilty.size).reshape(grid) for x in (votes, valid)]).astype(float)
        for side, mean, quorum in juries:
            sums = cv2.boxFilter(tally, -1, (side, side), normalize=False, borderType=cv2.BORDER_CONSTANT)
            convicted = (sums[..., 0] > mean * sums[..., 1]) & (sums[..., 1] >= quorum) & (tally[..., 0] > 0)
            guilty |= dilate(convicted, min(side // 2, 4))
    if not guilty.any():
        return hole
    grown = hole.copy()
    grown[box] |= dilate(inside, WIDTH) & resize(guilty.view(np.uint8), inside.shape, cv2.INTER_NEAREST).view(bool)
    return hole if grown.all() else grown


def _rim(hole: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows and columns of the known pixels that touch the hole, and the way out from each."""
    rows, cols = where(cv2.dilate(hole.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))) > hole)
    soft = cv2.blur(hole.view(np.uint8) * np.uint8(255), (5, 5))
    outward = -np.array([cv2.Sobel(soft, cv2.CV_16S, dx, 1 - dx)[rows, cols] for dx in (0, 1)], np.float32)
    return np.array([rows, cols]), outward / np.maximum(np.abs(outward).max(0), 1)
