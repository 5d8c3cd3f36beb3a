"""PatchMatch (Barnes et al. 2009) on a grid of overlapping patches, and the blending of what it finds.

A field holds, for each patch of the grid, the offset in rows and columns to its source. Patch (i, j) has its top-left
corner at `(top, left) + stride * (i, j)`, and may hang over the image's border. Features are H×W×4 uint8.
"""

import numpy as np

from unhole.kernels import kernel
from unhole.methods.patch.distance import RUN, run_distance

PATCH = RUN
HOPELESS = 1 << 60


@kernel
def search(
    features: np.ndarray, usable: np.ndarray, active: np.ndarray, field: np.ndarray, costs: np.ndarray,
    top: int, left: int, stride: int, passes: int, reach: int, least: int, coherence: float, pull: float,
    fallback: np.ndarray, seed: int,
) -> None:  # fmt: skip
    """Improve the active patches' sources, among the corners marked `usable`. `features` is flattened.

    Each patch tries its neighbours' offsets, then random ones from `reach` away down to one pixel. A random one must
    cost under `coherence` times the best, since neighbours that agree keep texture whole. A patch that finds no valid
    source nearby draws one from the corners in `fallback`, some of which must be `least` away: no offset is shorter
    than that along both axes. Each pixel of an offset's length adds the share `pull` to its cost.
    """
    height, width = usable.shape
    rows, cols = active.shape
    state = seed * 2 + 1
    for turn in range(passes):
        step = 1 - 2 * (turn % 2)
        for index in range(rows * cols):
            i, j = divmod(index if step > 0 else rows * cols - 1 - index, cols)
            if not active[i, j]:
                continue
            y, x = top + stride * i, left + stride * j
            # At the border, compare the nearest whole patch.
            y0, x0 = min(max(y, 0), height - PATCH), min(max(x, 0), width - PATCH)
            down, across, best, radius, trial = 0, 0, HOPELESS, reach, -1
            while radius >= 1 or trial < 4:
                trial += 1
                state = (state * 6364136223846793005 + 1442695040888963407) & 0x7FFFFFFFFFFFFFFF
                if trial < 5:
                    a, b = i + step * ((trial == 3) - (trial == 1)), j + step * ((trial == 4) - (trial == 2))
                    if not (0 <= a < rows and 0 <= b < cols and active[a, b]):
                        continue
                    dy, dx = field[a, b, 0], field[a, b, 1]
                elif best == HOPELESS and trial > 24:
                    pick = (state >> 24) % len(fallback)
                    dy, dx = fallback[pick] // width - y0, fallback[pick] % width - x0
                else:
                    dy = down + ((state >> 16 & 0xFFFF) * (2 * radius + 1) >> 16) - radius
                    dx = across + ((state >> 40 & 0xFFFF) * (2 * radius + 1) >> 16) - radius
                    radius //= 1 + (best < HOPELESS)
                v, u = y0 + dy, x0 + dx
                if (dy == down and dx == across) or not (0 <= v < height and 0 <= u < width and usable[v, u]):
                    continue
                if max(abs(dy), abs(dx)) < least:
                    continue
                toll = 1 + pull * (abs(dy) + abs(dx))
                limit, cost = int((best if trial < 5 or best == HOPELESS else best * coherence) / toll), 0
                for row in range(PATCH):
                    cost += run_distance(features, 4 * ((y0 + row) * width + x0), 4 * ((v + row) * width + u))
                    if cost >= limit:
                        break
                if cost < limit:
                    down, across, best = dy, dx, int(cost * toll)
            field[i, j, 0], field[i, j, 1], costs[i, j] = down, across, best


@kernel
def vote(
    source: np.ndarray, active: np.ndarray, field: np.ndarray, top: int, left: int, stride: int,
    window: np.ndarray, out: np.ndarray, size: np.ndarray,
) -> None:  # fmt: skip
    """Add each active patch's source, times `window`, into `out`, and the sum of its channels' magnitudes into `size`.

    `out[0, 0]` lies at the grid's origin. Indices are unsigned so that Numba does not test them for wrapping.
    """
    height, width, channels = source.shape
    for i in range(active.shape[0]):
        for j in range(active.shape[1]):
            if not active[i, j]:
                continue
            v, u = top + stride * i + field[i, j, 0], left + stride * j + field[i, j, 1]
            for row in range(max(0, -v), min(PATCH, height - v)):
                for col in range(max(0, -u), min(PATCH, width - u)):
                    y, x, weight = np.uint64(stride * i + row), np.uint64(stride * j + col), window[row, col]
                    total = np.float32(0)
                    for c in range(np.uint64(channels)):
                        value = weight * source[np.uint64(v + row), np.uint64(u + col), c]
                        out[y, x, c] += value
                        total += abs(value)
                    size[y, x] += total
