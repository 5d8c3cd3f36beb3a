"""The exact search: the known patches that are most like a partly known one."""

import numpy as np

from unhole import threads
from unhole.kernels import kernel
from unhole.methods.patch.distance import RUN, weighted_run_distance

BATCH = 4096  # targets a job


def bell(size: int) -> np.ndarray:
    """Gaussian weights for a patch, in whole numbers up to 31."""
    profile = np.exp(-1.2 * np.linspace(-1, 1, size) ** 2)
    return np.rint(31 * np.outer(profile, profile)).astype(np.uint8)


class Searcher:
    """Patches are named by their top-left corners. Only those marked `usable` are sources.

    A target's pixel counts `trust` (H×W uint8) times `window` (square, uint8), which must stay under 256. The owner may
    change `self.features` and `trust` between searches.
    """

    def __init__(self, features: np.ndarray, trust: np.ndarray, usable: np.ndarray, window: np.ndarray) -> None:
        self.flat = np.append(features, np.zeros(4 * RUN, np.uint8))  # the last run may hang over the end
        self.features = self.flat[: features.size].reshape(features.shape)
        self.trust, self.usable, self.window = trust, usable, window

    def nearest(self, targets: np.ndarray, count: int, reach: int) -> tuple[np.ndarray, np.ndarray]:
        """For N×2 targets: the mean squared errors of the `count` best sources within `reach`, and their corners.

        The best comes first. Where there are too few, the rest are the target itself at an infinite cost.
        """
        costs, found = np.full((len(targets), count), np.inf), np.repeat(targets[:, None], count, 1)
        targets, runs = np.ascontiguousarray(targets), len(self.window) * -(-len(self.window) // RUN)

        def work(first: int) -> None:
            part = slice(first, first + BATCH)
            scratch = np.empty(runs, np.int64), np.empty(4 * RUN * runs, np.uint8)
            _scan(
                self.flat,
                self.trust,
                self.usable,
                self.window,
                targets[part],
                reach,
                costs[part],
                found[part],
                *scratch,
            )

        threads.each(work, range(0, len(targets), BATCH))
        return costs, found


@kernel
def _weigh(
    trust: np.ndarray, window: np.ndarray, y: int, x: int, starts: np.ndarray, weights: np.ndarray
) -> tuple[int, int]:
    """List the runs of a patch that count: their starts and their bytes' weights. Returns their number and weight."""
    runs = total = 0
    for row in range(len(window)):
        for first in range(0, len(window), RUN):
            before = total
            for col in range(first, first + RUN):
                weight = window[row, col] * trust[y + row, x + col] if col < len(window) else 0
                total += int(weight)
                for byte in range(4):
                    weights[4 * (RUN * runs + col - first) + byte] = weight
            if total > before:
                starts[runs] = 4 * (row * trust.shape[1] + first)
                runs += 1
    return runs, total


@kernel
def _scan(
    flat: np.ndarray, trust: np.ndarray, usable: np.ndarray, window: np.ndarray, targets: np.ndarray, reach: int,
    costs: np.ndarray, found: np.ndarray, starts: np.ndarray, weights: np.ndarray,
) -> None:  # fmt: skip
    height, width = usable.shape
    last = costs.shape[1] - 1
    for n in range(len(targets)):
        y, x = targets[n, 0], targets[n, 1]
        runs, total = _weigh(trust, window, y, x, starts, weights)
        target, limit = 4 * (y * width + x), 1 << 62
        for turn in range(2 * reach + 1):  # near rows first: their matches are good, and cut the others short
            v = y + (turn + 1) // 2 * (1 - 2 * (turn % 2))
            for u in range(max(x - reach, 0), min(x + reach + 1, width) if 0 <= v < height else 0):
                source, cost = 4 * (v * width + u), 0
                if not usable[np.uint64(v), np.uint64(u)] or source == target:
                    continue
                for k in range(runs):
                    cost += weighted_run_distance(flat, target + starts[k], source + starts[k], weights, 4 * RUN * k)
                    if cost >= limit:
                        break
                if cost < limit:
                    k = last
                    while k > 0 and costs[n, k - 1] > cost:
                        costs[n, k], found[n, k, 0], found[n, k, 1] = (
                            costs[n, k - 1],
                            found[n, k - 1, 0],
                            found[n, k - 1, 1],
                        )
                        k -= 1
                    costs[n, k], found[n, k, 0], found[n, k, 1] = cost, v, u
                    limit = int(min(costs[n, last], 2.0**62))
        for k in range(last + 1):
            costs[n, k] /= 3 * max(total, 1)
