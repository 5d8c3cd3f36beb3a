"""Fill a hole from the rim inwards, a patch at a time, in the order of Criminisi, Pérez and Toyama (2004).

A deep hole is searched on a reduced copy, so its patches are larger; they are still taken from the full-size window.
"""

import math
from collections.abc import Callable
from typing import Annotated, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from unhole.geometry import depth
from unhole.kernels import kernel
from unhole.methods.base import Request, Result
from unhole.methods.options import Range
from unhole.methods.patch.features import describe, exposure
from unhole.methods.patch.field import clean_corners, sources_needed
from unhole.methods.patch.nearest import Searcher
from unhole.methods.smooth import harmonic
from unhole.methods.smooth.pyramid import Level, reduced
from unhole.pixels import resize, sample

DEEPEST = 72  # a deeper hole is reduced to this
REACH = 48  # of the search, beyond the hole's depth
PatchSide = Annotated[int, Range(3, 31, odd=True)]


class Matches(NamedTuple):
    """The best sources for one patch, best first."""

    patches: np.ndarray  # K×h×w×C
    errors: np.ndarray  # root mean square, where the window's range is 200
    distances: np.ndarray  # from the target, in pixels of the search
    target: np.ndarray  # h×w×C
    known: np.ndarray  # h×w


def fill_from_front(
    request: Request,
    patch: int,
    count: int,
    compose: Callable[[Matches], np.ndarray],
    window: Callable[[int], np.ndarray] = lambda size: np.ones((size, size), np.uint8),
) -> Result:
    """Each patch of the front gets what `compose` makes of its `count` best matches under the weights of `window`."""
    deep = float(depth(request.hole).max())
    for factor in range(math.ceil(deep / DEEPEST), 0, -1):
        unknown = reduced(Level(request.image, request.hole), factor, 1).hole
        for size in range(patch, 2, -2):
            if np.count_nonzero(clean_corners(unknown, size)) >= sources_needed(unknown):
                front = _Front(request, factor, window(size))
                while front.advance(count, int(deep / factor) + REACH, compose):
                    pass
                return Result(front.image[front.inner])
    return harmonic.fill(request)  # there is no whole patch to copy


class _Front:
    """Every array has a margin of half a patch, so that the patch centred on a pixel has that pixel's corner."""

    def __init__(self, request: Request, factor: int, window: np.ndarray) -> None:
        small, unknown = reduced(Level(request.image, request.hole), factor, 1)
        self.factor, self.size, half = factor, len(window), len(window) // 2
        self.inner = tuple(slice(half * factor, half * factor + side) for side in request.hole.shape)
        margins = [(half * factor, half * factor + -side % factor) for side in request.hole.shape]
        self.image = np.pad(request.image, [*margins, (0, 0)], "edge")
        self.missing, self.known = np.pad(request.hole, margins), np.pad(~request.hole, margins)
        self.patches = np.moveaxis(sliding_window_view(self.image, (self.size * factor,) * 2, (0, 1)), 2, -1)
        self.unknown, self.trust = np.pad(unknown, half), np.pad(~unknown, half).view(np.uint8)
        self.tone = exposure(sample(small, ~unknown))
        features = np.pad(describe(small, 0, *self.tone), ((half, half), (half, half), (0, 0)))
        self.searcher = Searcher(features, self.trust, clean_corners(self.trust == 0, self.size), window)
        self.confidence, self.priority = self.trust.astype(np.float32), np.zeros(self.trust.shape, np.float32)
        self.row_best = np.zeros(len(self.trust), np.float32)
        self._rank(0, 0, *self.trust.shape)

    def advance(self, count: int, reach: int, compose: Callable[[Matches], np.ndarray]) -> bool:
        """Fill the most urgent patch, if any is left."""
        row = int(self.row_best.argmax())
        if self.row_best[row] == 0:
            return False
        size, factor = self.size, self.factor
        y, x = row - size // 2, int(self.priority[row].argmax()) - size // 2
        costs, found = self._search(y, x, count, reach)
        area = np.s_[y : y + size, x : x + size]
        full = np.s_[factor * y : factor * (y + size), factor * x : factor * (x + size)]
        patches, distances = self.patches[factor * found[:, 0], factor * found[:, 1]], np.hypot(*(found - (y, x)).T)
        patch = compose(Matches(patches, np.sqrt(costs), distances, self.image[full], self.known[full]))
        np.copyto(self.image[full], patch, where=self.missing[full][..., None])
        self.known[full] |= self.missing[full]
        self.missing[full], fresh = False, self.unknown[area]
        features = describe(resize(self.image[full], (size, size)), 0, *self.tone)
        np.copyto(self.searcher.features[area], features, where=fresh[..., None])
        self.confidence[area][fresh] = self.confidence[area].sum() / size**2
        self.trust[area] |= fresh
        self.unknown[area] = False
        self._rank(y - size // 2 - 1, x - size // 2 - 1, y + size + size // 2 + 1, x + size + size // 2 + 1)
        return True

    def _search(self, y: int, x: int, count: int, reach: int) -> tuple[np.ndarray, np.ndarray]:
        (costs,), (found,) = self.searcher.nearest(np.array([[y, x]]), count, reach)
        if costs[0] == np.inf:
            return self._search(y, x, count, 2 * reach)
        return costs[costs < np.inf], found[costs < np.inf]

    def _rank(self, top: int, left: int, bottom: int, right: int) -> None:
        """Renew the priorities in a box."""
        half, (height, width) = self.size // 2, self.trust.shape
        box = max(top, half), max(left, half), min(bottom, height - half), min(right, width - half)
        _prioritise(self.searcher.features, self.unknown, self.trust, self.confidence, half, *box, self.priority)
        self.row_best[box[0] : box[2]] = self.priority[box[0] : box[2]].max(1)


@kernel
def _prioritise(
    features: np.ndarray, unknown: np.ndarray, trust: np.ndarray, confidence: np.ndarray,
    half: int, top: int, left: int, bottom: int, right: int, priority: np.ndarray,
) -> None:  # fmt: skip
    """On the front: the patch's mean confidence, times the strength of the best level line that runs into the hole."""
    for y in range(top, bottom):
        for x in range(left, right):
            priority[y, x] = 0
            if not unknown[y, x] or not (trust[y - 1, x] | trust[y + 1, x] | trust[y, x - 1] | trust[y, x + 1]):
                continue
            total = normal_y = normal_x = strongest = 0.0
            for v in range(y - half, y + half + 1):
                for u in range(x - half, x + half + 1):
                    total += confidence[v, u]
                    normal_y += (v - y) * unknown[v, u]
                    normal_x += (u - x) * unknown[v, u]
            for v in range(y - min(half, 2), y + min(half, 2)):
                for u in range(x - min(half, 2), x + min(half, 2)):
                    if trust[v, u] & trust[v + 1, u] & trust[v, u + 1]:
                        for c in range(3):
                            here = float(features[v, u, c])
                            inflow = (features[v + 1, u, c] - here) * normal_x - (
                                features[v, u + 1, c] - here
                            ) * normal_y
                            strongest = max(strongest, abs(inflow))
            data = strongest / (255 * math.sqrt(normal_y**2 + normal_x**2) + 1e-9)
            priority[y, x] = max(total * (data + 0.02), 1e-30)
