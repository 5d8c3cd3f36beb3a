"""Find what a tight mask left of an object. Given even one pixel of its rim, a network paints the object back."""

from typing import NamedTuple

import cv2
import numpy as np

from unhole.geometry import Box, dilate, where
from unhole.pixels import channel_mean, resize

WIDTH = 3  # pixels of the fringe that are hidden
CELL = 8  # pixels to a side of the cells in which scores are added up
NOISE = 4  # least visible differences, added to both steps so that a smooth rim scores nothing
MOST_SPREAD = 4  # cells round one with a fringe that are taken to have it too


class Rule(NamedTuple):
    """A cell has a fringe if the rim in the square round it scores over `mean`, on at least `fewest` pixels."""

    side: int  # in cells; a longer stretch of rim can show a fainter fringe
    mean: float
    fewest: int


# For each length of step, in pixels. A step finds fringes up to its own length; a short one is less often fooled by an
# edge of the picture that happens to run along the rim.
RULES = {
    1: (Rule(3, 0.5, 10), Rule(9, 0.22, 50), Rule(31, 0.09, 200)),
    2: (Rule(3, 0.55, 4), Rule(3, 0.5, 10), Rule(9, 0.24, 50), Rule(31, 0.1, 200)),
    4: (Rule(3, 0.6, 10), Rule(9, 0.4, 50)),
}


def hide_fringe(image: np.ndarray, hole: np.ndarray, level: float) -> np.ndarray:
    """The hole, grown wherever the pixels that touch it are unlike those just beyond.

    Each rim pixel gets a score from -1 to 1: how much larger the step from it to a pixel a little farther out is than
    the next such step. Round an arbitrary hole the two are alike, and the scores cancel.
    """
    box = Box.around(hole).grown(2 * max(RULES) + 2, hole.shape).slices
    image, inside = image[box], hole[box]
    rim, outward = _rim(inside)
    grid = tuple(-(-side // CELL) for side in inside.shape)
    cells, fringed = rim[0] // CELL * grid[1] + rim[1] // CELL, np.zeros(grid, bool)
    values, clear = {}, {}
    for distance in {0, *RULES, *(2 * step for step in RULES)}:
        wanted = rim + np.rint(distance * outward).astype(np.intp)
        y, x = wanted.clip(0, np.array(inside.shape)[:, None] - 1)
        values[distance], clear[distance] = image[y, x], ~inside[y, x] & (y == wanted[0]) & (x == wanted[1])
    for step, rules in RULES.items():
        first, second = (channel_mean(np.abs(values[start] - values[start + step])) for start in (0, step))
        valid = clear[step] & clear[2 * step]
        scores = valid * (first - second) / (first + second + NOISE * level)
        totals = np.dstack([np.bincount(cells, x, fringed.size).reshape(grid) for x in (scores, valid)]).astype(float)
        for side, mean, fewest in rules:
            sums = cv2.boxFilter(totals, -1, (side, side), normalize=False, borderType=cv2.BORDER_CONSTANT)
            found = (sums[..., 0] > mean * sums[..., 1]) & (sums[..., 1] >= fewest) & (totals[..., 0] > 0)
            fringed |= dilate(found, min(side // 2, MOST_SPREAD))
    if not fringed.any():
        return hole
    grown = hole.copy()
    grown[box] |= dilate(inside, WIDTH) & resize(fringed.view(np.uint8), inside.shape, cv2.INTER_NEAREST).view(bool)
    return hole if grown.all() else grown


def _rim(hole: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows and columns of the known pixels that touch the hole, and the way out from each."""
    rows, cols = where(cv2.dilate(hole.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))) > hole)
    soft = cv2.blur(hole.view(np.uint8) * np.uint8(255), (5, 5))
    outward = -np.array([cv2.Sobel(soft, cv2.CV_16S, dx, 1 - dx)[rows, cols] for dx in (0, 1)], np.float32)
    return np.array([rows, cols]), outward / np.maximum(np.abs(outward).max(0), 1)
