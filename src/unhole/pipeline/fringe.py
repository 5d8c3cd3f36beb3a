"""Find what a tight mask left of an object. Given even one pixel of its rim, a network paints the object back."""

import cv2
import numpy as np

from unhole.geometry import Box, dilate, where
from unhole.pixels import resize

WIDTH = 3  # of the fringe that is hidden
CELL = 8
# Sides of the neighbourhoods, in cells, over which votes are averaged; the mean that convicts; the fewest votes.
JURIES = ((5, 0.55, 12), (17, 0.3, 90))


def hide_fringe(image: np.ndarray, hole: np.ndarray, level: float) -> np.ndarray:
    """The hole, grown wherever the pixels that touch it are unlike those just beyond.

    Each rim pixel votes by comparing the step from itself to a pixel a little farther out with the next such step.
    Round an arbitrary hole the two are alike, and the votes cancel.
    """
    box = Box.around(hole).grown(3 * WIDTH + 1, hole.shape).slices
    image, inside = image[box], hole[box]
    rows, cols = where(dilate(inside, 1) & ~inside)
    soft = cv2.blur(inside.view(np.uint8) * np.uint8(255), (5, 5))
    down, across = (-cv2.Sobel(soft, cv2.CV_16S, dx, 1 - dx)[rows, cols].astype(np.float32) for dx in (0, 1))
    length = np.hypot(down, across)
    valid, samples = length > 0, [image[rows, cols]]
    for distance in (WIDTH + 1, 2 * WIDTH + 2):
        reach = distance / np.maximum(length, 1)
        y = np.rint(rows + down * reach).astype(np.intp).clip(0, inside.shape[0] - 1)
        x = np.rint(cols + across * reach).astype(np.intp).clip(0, inside.shape[1] - 1)
        valid &= ~inside[y, x] & (np.abs(y - rows) + np.abs(x - cols) >= distance - 1)
        samples.append(image[y, x])
    first, second = np.abs(np.diff(samples, axis=0)) @ np.full(image.shape[2], 1 / image.shape[2])
    votes = (first - second) / (first + second + 4 * level)

    grid = tuple(-(-side // CELL) for side in inside.shape)
    cells = (rows // CELL * grid[1] + cols // CELL)[valid]
    total, voters = (
        np.bincount(cells, w, grid[0] * grid[1]).reshape(grid).astype(np.float32) for w in (votes[valid], None)
    )
    guilty = np.zeros(grid, bool)
    for side, mean, quorum in JURIES:
        score, count = (
            cv2.boxFilter(x, -1, (side, side), normalize=False, borderType=cv2.BORDER_CONSTANT) for x in (total, voters)
        )
        guilty |= dilate((score > mean * count) & (count >= quorum) & (voters > 0), side // 2)
    if not guilty.any():
        return hole
    near = resize(guilty.view(np.uint8), inside.shape, cv2.INTER_NEAREST).view(bool)
    grown = hole.copy()
    grown[box] |= dilate(inside, WIDTH) & near
    return hole if grown.all() else grown
