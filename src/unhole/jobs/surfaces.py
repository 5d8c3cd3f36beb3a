"""Carry colour across a surface, and stop at its edges. Both steps work on a small copy of the picture."""

import cv2
import numpy as np

from unhole.pixels import times

SPAN, CONTRAST = 0.16, 0.15  # of the side, and of white: over this distance, or these edges, a guess is evened out
SLOPE = 0.003  # of white, a pixel: a gentler change is shading
GUESS_EDGES = 3.0  # what a change in the guessed colour counts for, beside one in brightness
# Of white. Within the first of each pair a pixel surely belongs to a dab, and beyond the second it surely does not:
EDGES, TONES = (0.05, 0.25), (0.1, 0.22)  # the edges on the way to it, added up, and its difference in brightness
TRAVEL = 0.02  # what crossing the whole picture adds to the edges, so that the nearer of two dabs wins


def evened(luma: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """The recursive filter of Gastal and Oliveira's domain transform (2011), guided by brightness."""
    smooth, span = _without_grain(luma), SPAN * np.sqrt(luma.size)
    steps = [1 + span / CONTRAST * np.abs(np.diff(plane, axis=0)) for plane in (smooth, smooth.T.copy())]
    for reach in span * np.array([0.87, 0.44, 0.22]):  # their variances add up to the span's
        for distances in steps:
            colours, kept = colours.copy(), np.exp(np.float32(-np.sqrt(2) / reach) * distances)[..., None]
            for row in range(1, len(colours)):
                colours[row] += kept[row - 1] * (colours[row - 1] - colours[row])
            for row in range(len(colours) - 2, -1, -1):
                colours[row] += kept[row] * (colours[row + 1] - colours[row])
            colours = colours.swapaxes(0, 1)
    return np.ascontiguousarray(colours)


def spread(luma: np.ndarray, guess: np.ndarray, painted: np.ndarray, paint: np.ndarray) -> np.ndarray:
    """Each pixel takes the colour of the dab that it reaches over the fewest edges (Yatziv and Sapiro 2006), if any."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import dijkstra

    smooth, places = _without_grain(luma), np.arange(luma.size, dtype=np.int32).reshape(luma.shape)
    # The slope counts whichever way it runs, or else colour would creep along a face's contours.
    planes = np.dstack([smooth, GUESS_EDGES * guess])
    slopes = np.linalg.norm(np.dstack([cv2.Sobel(planes, -1, x, 1 - x, scale=1 / 8) for x in (0, 1)]), axis=2).ravel()
    starts = np.concatenate([places[:-1].ravel(), places[:, :-1].ravel()])
    ends = np.concatenate([places[1:].ravel(), places[:, 1:].ravel()])
    costs = ((slopes[starts] + slopes[ends]) / 2 - SLOPE).clip(0) + TRAVEL / sum(luma.shape)
    graph = coo_array((costs, (starts, ends)), (luma.size,) * 2).tocsr()
    edges, _, dabs = dijkstra(graph, False, places[painted], return_predecessors=True, min_only=True)
    edges, dabs = edges.reshape(luma.shape), dabs.reshape(luma.shape)
    tones = np.abs(smooth - smooth.ravel()[dabs])
    inside, outside = (edges < EDGES[0]) & (tones < TONES[0]), (edges > EDGES[1]) | (tones > TONES[1])

    # What is sure on each side flows into the rest. Little passes a narrow gap in an outline.
    flowed = evened(
        luma, np.dstack([paint.reshape(-1, 2)[dabs] * inside[..., None], inside, outside]).astype(np.float32)
    )
    near, far = flowed[..., 2] + np.float32(1e-12), flowed[..., 3] + np.float32(1e-6)
    share = np.maximum((3 * near / (near + far) - 1).clip(0, 1), painted)
    return guess + times(times(flowed[..., :2], 1 / near) - guess, share)


def _without_grain(luma: np.ndarray) -> np.ndarray:
    smooth = cv2.medianBlur(luma.astype(np.float32), 3)
    for _ in range(3):
        smooth = cv2.bilateralFilter(smooth, 9, 0.04, 3)
    return smooth
