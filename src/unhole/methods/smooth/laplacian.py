"""Laplace's equation on any set of pixels, in time and memory linear in their number.

Conjugate gradients, preconditioned by a multigrid V-cycle that merges 2 × 2 unknowns a level. The unknowns of all
levels lie end to end in flat arrays, so a long thin hole costs its area, not its bounding box.
"""

import numpy as np

from unhole import threads
from unhole.geometry import Box, where
from unhole.kernels import kernel

SHARED = 100_000  # with this many unknowns, channels are solved on separate threads


def solve_laplace(
    image: np.ndarray, hole: np.ndarray, tolerance: float, source: np.ndarray | None = None
) -> np.ndarray:
    """A copy of an H×W×C float32 image whose Laplacian in the hole is 0, or `source`. Nothing flows over its border."""
    result, box = image.copy(), Box.around(hole).grown(1, hole.shape)
    rows, cols = where(hole[box.slices])
    # A level has at most as many unknowns as the one before, and at most as many as fit in the box.
    room = 1 + sum(min(len(rows), ((box.shape[0] >> k) + 1) * ((box.shape[1] >> k) + 1)) for k in range(20))
    links, weights = np.zeros((room, 4), np.int32), np.zeros((room, 5), np.float32)
    places, parents, starts = np.zeros((room, 2), np.int32), np.zeros(room, np.int32), np.zeros(32, np.int64)
    places[: len(rows), 0], places[: len(rows), 1], starts[1] = rows, cols, len(rows)
    index = np.full(box.shape, -1, np.int32)
    index[rows, cols] = np.arange(len(rows))
    rim = np.zeros((image.shape[2], len(rows)))
    _connect(result, box.top, box.left, index, places, links, weights, rim)
    levels = _coarsen(index, places, links, weights, parents, starts)
    if source is not None:
        rim -= source[hole].T
    solution = np.zeros_like(rim)

    def solve(part: slice) -> None:
        _solve(links, weights, parents, starts, levels, rim[part], solution[part], np.zeros((4, room)), tolerance)

    threads.each(solve, [slice(c, c + 1) for c in range(len(rim))] if len(rows) > SHARED else [slice(None)])
    result[rows + box.top, cols + box.left] = solution.T
    return result


@kernel
def _connect(
    image: np.ndarray, top: int, left: int, index: np.ndarray,
    places: np.ndarray, links: np.ndarray, weights: np.ndarray, rim: np.ndarray,
) -> None:  # fmt: skip
    """Give each unknown its four links and weights (the fifth is the diagonal), and the sum of its known neighbours."""
    for i in range(rim.shape[1]):
        for side, (dy, dx) in enumerate(((0, -1), (0, 1), (-1, 0), (1, 0))):
            y, x = places[i, 0] + dy, places[i, 1] + dx
            if 0 <= y < index.shape[0] and 0 <= x < index.shape[1]:
                weights[i, 4] += 1
                if index[y, x] >= 0:
                    links[i, side], weights[i, side] = index[y, x], 1
                else:
                    for c in range(len(rim)):
                        rim[c, i] += image[top + y, left + x, c]


@kernel
def _coarsen(
    index: np.ndarray, places: np.ndarray, links: np.ndarray, weights: np.ndarray,
    parents: np.ndarray, starts: np.ndarray,
) -> int:  # fmt: skip
    """Append coarser levels until one unknown is left, and return how many levels there are."""
    level = 1
    while starts[level] - starts[level - 1] > 1:
        first = starts[level - 1]
        end = count = starts[level]
        for i in range(first, end):
            index[places[i, 0] // 2, places[i, 1] // 2] = -1
        for i in range(first, end):
            y, x = places[i, 0] // 2, places[i, 1] // 2
            if index[y, x] < 0:
                index[y, x], places[count, 0], places[count, 1] = count, y, x
                count += 1
            parents[i] = index[y, x]
        for i in range(first, end):
            parent = parents[i]
            weights[parent, 4] += weights[i, 4]
            for side in range(4):
                if weights[i, side] > 0 and parents[links[i, side]] == parent:
                    weights[parent, 4] -= weights[i, side]
                elif weights[i, side] > 0:
                    links[parent, side] = parents[links[i, side]]
                    weights[parent, side] += weights[i, side]
        level += 1
        starts[level] = count
    return level


@kernel
def _pull(links: np.ndarray, weights: np.ndarray, values: np.ndarray, i: int) -> float:
    total = 0.0
    for side in range(4):
        total += weights[i, side] * values[links[i, side]]
    return total


@kernel
def _solve(
    links: np.ndarray, weights: np.ndarray, parents: np.ndarray, starts: np.ndarray, levels: int,
    rim: np.ndarray, solution: np.ndarray, scratch: np.ndarray, tolerance: float,
) -> None:  # fmt: skip
    residual, guess, direction, bent = scratch[0], scratch[1], scratch[2], scratch[3]
    count, total = starts[1], starts[levels]
    for c in range(len(rim)):
        for i in range(count):
            residual[i], direction[i] = rim[c, i], 0
        previous = 1.0
        for _ in range(500):
            for i in range(total):
                guess[i] = 0
                residual[i] *= i < count
            for level in range(levels):  # down: one Gauss-Seidel sweep, and what is left goes to the parents
                for i in range(starts[level], starts[level + 1]):
                    guess[i] = (residual[i] + _pull(links, weights, guess, i)) * (1 / weights[i, 4])
                for i in range(starts[level], starts[level + 1] if level < levels - 1 else 0):
                    residual[parents[i]] += residual[i] + _pull(links, weights, guess, i) - weights[i, 4] * guess[i]
            for level in range(levels - 2, -1, -1):  # up: merged unknowns are too stiff, so overshoot; sweep back
                for i in range(starts[level], starts[level + 1]):
                    guess[i] += 1.8 * guess[parents[i]]
                for i in range(starts[level + 1] - 1, starts[level] - 1, -1):
                    guess[i] = (residual[i] + _pull(links, weights, guess, i)) * (1 / weights[i, 4])
            energy = error = curvature = 0.0
            for i in range(count):
                energy += residual[i] * guess[i]
                error = max(error, abs(guess[i]))
            if error <= tolerance:
                break
            for i in range(count):
                direction[i] = guess[i] + energy / previous * direction[i]
            for i in range(count):
                bent[i] = weights[i, 4] * direction[i] - _pull(links, weights, direction, i)
                curvature += direction[i] * bent[i]
            for i in range(count):
                solution[c, i] += energy / curvature * direction[i]
                residual[i] -= energy / curvature * bent[i]
            previous = energy
