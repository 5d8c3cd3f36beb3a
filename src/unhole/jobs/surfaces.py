"""Carry colour across a surface, and stop at its edges. Both steps work on a small copy of the picture."""

import cv2
import numpy as np

from unhole.pixels import times

SPAN, CONTRAST = 0.16, 0.15  # of the side, and of white: over this distance, or these edges, a guess is evened out
SLOPE = 0.006  # of white, a pixel: a gentler change is shading
EDGES = (
    0.07,
    0.14,
)  # of white: a dab's colour starts to fade beyond edges that add up to the first, and ends at the last
TRAVEL = 0.03  # what crossing the whole picture adds to them, so that the nearer of two dabs wins


def evened(luma: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """The recursive filter of Gastal and Oliveira's domain transform (2011), guided by brightness."""
    smooth, span = _without_grain(luma), SPAN * np.sqrt(luma.size)
    steps = [1 + span / CONTRAST * np.abs(np.diff(plane, axis=0)) for plane in (smooth, smooth.T.copy())]
    for reach in span * np.array([0.87, 0.44, 0.22]):  # their variances add up to the span's
        for distances in steps:
            colours, kept = colours.copy(), np.dstack([np.exp(np.float32(-np.sqrt(2) / reach) * distances)] * 2)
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

    smooth, places = _without_grain(luma).ravel(), np.arange(luma.size, dtype=np.int32).reshape(luma.shape)
    starts = np.concatenate([places[:-1].ravel(), places[:, :-1].ravel()])
    ends = np.concatenate([places[1:].ravel(), places[:, 1:].ravel()])
    costs = (np.abs(smooth[starts] - smooth[ends]) - SLOPE).clip(0) + TRAVEL / sum(luma.shape)
    graph = coo_array((costs, (starts, ends)), (luma.size,) * 2).tocsr()
    edges, _, dabs = dijkstra(graph, False, places[painted], return_predecessors=True, min_only=True)
    share = np.interp(edges, EDGES, (1, 0)).astype(np.float32).reshape(luma.shape)
    return guess + times(paint.reshape(-1, 2)[dabs].reshape(guess.shape) - guess, share)


def _without_grain(luma: np.ndarray) -> np.ndarray:
    smooth = cv2.medianBlur(luma.astype(np.float32), 3)
    for _ in range(3):
        smooth = cv2.bilateralFilter(smooth, 9, 0.04, 3)
    return smooth
