"""For each pixel of a hole, the frame that last saw its place, or will next see it, and where.

A trail is handed from frame to frame, and holds only that address. The pixel is sampled once, at the end. It stays
tied to one whole pixel of its source, with the fraction that it is off by, so that slow motion adds up.
"""

from typing import NamedTuple

import numpy as np

from unhole.kernels import kernel
from unhole.video.motion import Link

NONE = -1  # of a trail that leads nowhere
CLEAR, BARRED = -1, -2  # in an index of a frame: a pixel that may be copied, and one that may not


class Trails(NamedTuple):
    ends: np.ndarray  # N×3 int32: the source's number, and x and y in it
    values: np.ndarray  # N×4 float32: the fractions of x and y, the steps taken, and the flow undergone

    @classmethod
    def nowhere(cls, count: int) -> "Trails":
        return cls(np.full((count, 3), NONE, np.int32), np.zeros((count, 4), np.float32))

    @property
    def sources(self) -> np.ndarray:
        return self.ends[:, 0]

    @property
    def steps(self) -> np.ndarray:
        return self.values[:, 2]

    @property
    def strain(self) -> np.ndarray:
        return self.values[:, 3]

    def restart(self, which: np.ndarray, source: int, places: np.ndarray) -> None:
        """Let these end at their own places in a source."""
        self.ends[which, 0], self.ends[which, 1:], self.values[which, :2] = source, places[which], 0


def extended(places: np.ndarray, link: Link, back: bool, index: np.ndarray, source: int, onward: Trails) -> Trails:
    """The trails from N×2 places through a neighbouring frame, whose `index` gives the number of its own trails."""
    trails = Trails.nowhere(len(places))
    matrix = link.reversed().matrix if back else link.matrix
    _extend(places, matrix, link.flow, *link.grid, back, index, source, *onward, *trails)
    return trails


@kernel
def _flow_at(flow: np.ndarray, x: float, y: float) -> tuple[float, float]:
    x, y = min(max(x, 0.0), flow.shape[1] - 1.001), min(max(y, 0.0), flow.shape[0] - 1.001)
    i, j = int(y), int(x)
    a, b, c, d = (1 - y + i) * (1 - x + j), (1 - y + i) * (x - j), (y - i) * (1 - x + j), (y - i) * (x - j)
    return (
        a * flow[i, j, 0] + b * flow[i, j + 1, 0] + c * flow[i + 1, j, 0] + d * flow[i + 1, j + 1, 0],
        a * flow[i, j, 1] + b * flow[i, j + 1, 1] + c * flow[i + 1, j, 1] + d * flow[i + 1, j + 1, 1],
    )


@kernel
def _extend(
    places: np.ndarray,
    m: np.ndarray,
    flow: np.ndarray,
    left: float,
    top: float,
    wide: float,
    tall: float,
    back: bool,
    index: np.ndarray,
    source: int,
    their_ends: np.ndarray,
    their_values: np.ndarray,
    ends: np.ndarray,
    values: np.ndarray,
) -> None:
    height, width = index.shape
    dense, across, down = len(flow) > 1, 1 / wide, 1 / tall
    for n in range(len(places)):
        x, y, u, v = float(places[n, 0]), float(places[n, 1]), 0.0, 0.0
        if dense and not back:
            u, v = _flow_at(flow, (x - left) * across, (y - top) * down)
            x, y = x + u, y + v
        w = 1 / (m[2, 0] * x + m[2, 1] * y + m[2, 2])
        x, y = (m[0, 0] * x + m[0, 1] * y + m[0, 2]) * w, (m[1, 0] * x + m[1, 1] * y + m[1, 2]) * w
        if not (-width < x < 2 * width and -height < y < 2 * height):
            continue
        if dense and back:
            for _ in range(2):
                u, v = _flow_at(flow, (x - u - left) * across, (y - v - top) * down)
            x, y = x - u, y - v
        if not (-0.5 < x < width - 0.5 and -0.5 < y < height - 0.5):
            continue
        column, row = int(x + 0.5), int(y + 0.5)
        best = index[row, column]
        dx = x - column
        dy = y - row
        if best == BARRED or (best >= 0 and their_ends[best, 0] == NONE):
            continue
        if best >= 0:
            dx, dy = dx + their_values[best, 0], dy + their_values[best, 1]
            least = max(abs(dx), abs(dy))
            if least > 0.5:  # a neighbour's source pixel may be nearer
                for i in range(max(row - 1, 0), min(row + 2, height)):
                    for j in range(max(column - 1, 0), min(column + 2, width)):
                        other, ex, ey = index[i, j], x - j, y - i
                        if other == BARRED or (other >= 0 and their_ends[other, 0] == NONE):
                            continue
                        if other >= 0:
                            ex, ey = ex + their_values[other, 0], ey + their_values[other, 1]
                        if max(abs(ex), abs(ey)) < least:
                            best, dx, dy, least = other, ex, ey, max(abs(ex), abs(ey))
        values[n, 0], values[n, 1] = min(max(dx, -0.99), 0.99), min(max(dy, -0.99), 0.99)
        values[n, 2], values[n, 3] = 1, abs(u) + abs(v)
        if best == CLEAR:
            ends[n, 0], ends[n, 1], ends[n, 2] = source, int(x - dx + 0.5), int(y - dy + 0.5)
        else:
            ends[n, 0], ends[n, 1], ends[n, 2] = their_ends[best, 0], their_ends[best, 1], their_ends[best, 2]
            values[n, 2] += their_values[best, 2]
            values[n, 3] += their_values[best, 3]


@kernel
def mark(index: np.ndarray, places: np.ndarray, numbered: bool) -> None:
    """Number these places in an index, or clear them."""
    for n in range(len(places)):
        index[places[n, 1], places[n, 0]] = n if numbered else CLEAR


@kernel
def sample(
    image: np.ndarray,
    left: int,
    top: int,
    gain: np.ndarray,
    which: np.ndarray,
    ends: np.ndarray,
    values: np.ndarray,
    out: np.ndarray,
) -> None:
    """Cubic convolution (Keys 1981), which reads up to two pixels from a trail's end."""
    height, width, channels = image.shape
    weights, taps = np.empty((2, 4), np.float32), np.empty((2, 4), np.uint64)
    for n in which:
        if abs(values[n, 0]) + abs(values[n, 1]) < 0.01:
            for c in range(channels):
                out[n, c] = gain[c] * image[ends[n, 2] - top, ends[n, 1] - left, c]
            continue
        for axis in range(2):
            t, first = values[n, axis], ends[n, 1 + axis] - (top if axis else left) - 1
            if t < 0:
                t, first = t + 1, first - 1
            weights[axis, 0], weights[axis, 1] = ((-0.5 * t + 1) * t - 0.5) * t, (1.5 * t - 2.5) * t * t + 1
            weights[axis, 2], weights[axis, 3] = ((-1.5 * t + 2) * t + 0.5) * t, (0.5 * t - 0.5) * t * t
            for k in range(4):
                taps[axis, k] = min(max(first + k, 0), (height if axis else width) - 1)
        for c in range(channels):
            total = np.float32(0)
            for i in range(4):
                row = np.float32(0)
                for j in range(4):
                    row += weights[0, j] * np.float32(image[taps[1, i], taps[0, j], c])
                total += weights[1, i] * row
            out[n, c] = gain[c] * total
