"""Exact fills for a hole in a pattern that repeats: a screen, a grid, stripes, a straight edge between flat colours."""

import numpy as np

from unhole.geometry import where
from unhole.kernels import kernel
from unhole.pipeline.exact.site import Site
from unhole.pixels import put

SHORTEST = 8  # shift, in pixels: any smooth picture matches itself at shorter ones
REACHES = (48, 200)  # shifts are tried up to the first, and up to the second only if some of those matched
MISMATCH = 0.2  # allowed at a shift, as a share of the difference between pixels that are two apart
PREFER_SHORT = 5e-5  # of that allowance, added for each pixel of a shift's length, which only settles ties
MOST_SHIFTS, CHOICES = 1024, 5  # that are kept, and that each pixel chooses among
TONE_WEIGHT = 2  # of a difference in mean tone, beside the mean difference
# A shift is given up early once its mean is so many times the allowance, or only one pixel in so many was known, in
# both cases after a grace of so many pixels.
HOPELESS, MOSTLY_UNKNOWN, GRACE = 1.5, 8, 16


def fill_periodic(site: Site) -> bool:
    """Fill the hole from the shifts at which its ring matches the image, if there are any."""
    image, unknown, hole, (rows, cols) = site.image, site.unknown, site.hole, site.ring
    trial, missing = np.ascontiguousarray(image), unknown.copy()

    def mismatches(reach: int, limit: float) -> np.ndarray:
        costs = np.empty((2 * reach + 1,) * 2)
        _score(trial, missing, rows, cols, limit, costs)
        return costs

    near = mismatches(2, np.inf)[(0, 2, 2, 4), (2, 0, 4, 2)]
    limit = MISMATCH * near[near < np.inf].max(initial=0)
    for reach in REACHES:
        costs = mismatches(reach := min(reach, max(hole.shape)), limit)
        down, across = where(costs < limit)
        length = np.hypot(down - reach, across - reach)
        best = np.argsort(costs[down, across] + PREFER_SHORT * limit * length, kind="stable")
        best = best[length[best] >= SHORTEST][:MOST_SHIFTS]
        if len(best) < 2:
            return False
    shifts, trial = np.stack([down[best], across[best]], 1) - reach, trial.copy()
    rows, cols = where(hole)
    while len(rows):  # pixels that no shift takes out of the hole wait for the next round
        spread = np.full(len(rows), -1.0)
        _copy(trial, missing, rows, cols, shifts, spread)
        done = spread >= 0
        if not done.any() or spread[done].mean() > limit:
            return False
        missing[rows[done], cols[done]] = False
        rows, cols = rows[~done], cols[~done]
    put(image, trial, hole)
    return True


@kernel
def _score(
    image: np.ndarray, unknown: np.ndarray, rows: np.ndarray, cols: np.ndarray, limit: float, costs: np.ndarray
) -> None:
    """At each shift, the ring's mean difference plus a penalty for a change of tone; infinite once past hope.

    A shift must test over half of the ring, or it might miss both ends of an edge that crosses the hole.
    """
    height, width, channels = image.shape
    reach, grace = len(costs) // 2, GRACE * channels
    for down in range(len(costs)):
        for across in range(len(costs)):
            total = bias = 0.0
            count = 0
            for i in range(len(rows)):
                y, x = rows[i] + down - reach, cols[i] + across - reach
                if 0 <= y < height and 0 <= x < width and not unknown[y, x]:
                    count += channels
                    for c in range(channels):
                        difference = image[y, x, c] - image[rows[i], cols[i], c]
                        total, bias = total + abs(difference), bias + difference
                if total > limit * (HOPELESS * count + grace) or i * channels > MOSTLY_UNKNOWN * count + grace:
                    count = 0
                    break
            tested = 2 * count > len(rows) * channels
            costs[down, across] = (total + TONE_WEIGHT * abs(bias)) / count if tested else np.inf


@kernel
def _copy(
    image: np.ndarray, unknown: np.ndarray, rows: np.ndarray, cols: np.ndarray, shifts: np.ndarray, spread: np.ndarray
) -> None:
    """Give each pixel the most central of the values that its best shifts find, and note how much they differ."""
    height, width, channels = image.shape
    for i in range(len(rows)):
        tried = 0
        for a in range(len(shifts)):
            y, x = rows[i] + shifts[a, 0], cols[i] + shifts[a, 1]
            if not (0 <= y < height and 0 <= x < width) or unknown[y, x]:
                continue
            total, count = 0.0, 0
            for b in range(len(shifts)):
                v, u = rows[i] + shifts[b, 0], cols[i] + shifts[b, 1]
                if 0 <= v < height and 0 <= u < width and not unknown[v, u]:
                    for c in range(channels):
                        total += abs(image[y, x, c] - image[v, u, c])
                    count += 1
                    if count == CHOICES:
                        break
            if tried == 0 or total / (count * channels) < spread[i]:
                spread[i] = total / (count * channels)
                for c in range(channels):
                    image[rows[i], cols[i], c] = image[y, x, c]
            tried += 1
            if tried == CHOICES or total == 0:
                break
