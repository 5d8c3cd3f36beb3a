"""A field of matches for the patches that cover a hole."""

import copy
import functools
import itertools

import cv2
import numpy as np

from unhole import threads
from unhole.geometry import Box
from unhole.methods.patch.search import PATCH, search, vote
from unhole.pixels import channel_mean, times

MOST_GAIN = 1.6  # in restoring the contrast that blending costs
BAND = 8192  # patches in a band of a field that is searched on several threads
_SQUARE = np.ones((PATCH, PATCH), np.uint8)
RAMP = np.minimum(np.arange(PATCH) + 0.5, PATCH - 0.5 - np.arange(PATCH))


def clean_corners(unknown: np.ndarray, size: int = PATCH) -> np.ndarray:
    """The top-left corners of the patches that lie inside the image and hold nothing unknown."""
    spoiled = cv2.dilate(unknown.view(np.uint8), np.ones((size, size), np.uint8), anchor=(0, 0), borderValue=(1,))
    return spoiled == 0


def sources_needed(unknown: np.ndarray) -> int:
    """How many patches are enough to choose among: some, and a tenth as many as there are known pixels."""
    return max(16, int(np.count_nonzero(~unknown)) // 10)


class Field:
    """A source, among the `usable` corners, for every patch that holds a pixel of `wanted`, which covers `box`.

    Patches lie `stride` apart: 1, 2 or 4.
    """

    def __init__(self, wanted: np.ndarray, box: Box, usable: np.ndarray, stride: int = 4) -> None:
        self.lead = lead = PATCH - stride  # how far the grid starts before its box, so that all is covered equally
        self.box, self.usable, self.stride, self.top, self.left = box, usable, stride, box.top - lead, box.left - lead
        padded = cv2.copyMakeBorder(wanted.view(np.uint8), lead, 0, lead, 0, cv2.BORDER_CONSTANT)
        self.active = cv2.dilate(padded, _SQUARE, anchor=(0, 0))[::stride, ::stride] > 0
        self.offsets, self.costs = np.zeros((*self.active.shape, 2), np.int32), np.zeros(self.active.shape, np.int64)
        self.shape = usable.shape

    @functools.cached_property
    def fallback(self) -> np.ndarray:
        """Some of the usable corners, as flat indices."""
        some = 61 * np.flatnonzero(self.usable.ravel()[::61])
        return some if len(some) >= 64 else np.flatnonzero(self.usable)

    def doubled(self, wanted: np.ndarray, box: Box, shape: tuple[int, ...]) -> "Field":
        """This field for the image at twice the size, to copy by and not to search."""
        field = Field(wanted, box, np.broadcast_to(False, shape), self.stride)
        field.inherit(self)
        return field

    def part(self, top: int, bottom: int) -> "Field":
        """The patches over some rows of the box, to copy by. `top` is a whole number of strides from the box's."""
        part = copy.copy(self)
        part.box = self.box._replace(top=max(top, self.box.top), bottom=min(bottom, self.box.bottom))
        first, part.top = (part.box.top - self.box.top) // self.stride, part.box.top - self.lead
        rows = slice(first, -(-(part.box.bottom - self.top) // self.stride))
        part.active, part.offsets = self.active[rows], self.offsets[rows]
        return part

    def corners(self) -> tuple[np.ndarray, np.ndarray]:
        """The top of each row of patches and the left of each column, moved inside the image as the search does."""
        rows, cols = (
            (start + self.stride * np.arange(count)).clip(0, side - PATCH)
            for start, count, side in zip((self.top, self.left), self.active.shape, self.shape, strict=True)
        )
        return rows, cols

    def inherit(self, coarse: "Field") -> None:
        """Start from the field of the image at half the size: each patch follows the one whose centre is nearest."""
        rows, cols = (
            ((start + self.stride * np.arange(count) - PATCH // 2) // 2 - old + coarse.stride // 2) // coarse.stride
            for start, old, count in zip(
                (self.top, self.left), (coarse.top, coarse.left), self.active.shape, strict=True
            )
        )
        self.offsets = 2 * coarse.offsets.take(rows, 0, mode="clip").take(cols, 1, mode="clip")

    def improve(
        self, features: np.ndarray, rng: np.random.Generator, *, passes: int, reach: int, coherence: float,
        least: int = 0, pull: float = 0.0, banded: bool = False,
    ) -> None:  # fmt: skip
        """Search for better sources. If `banded`, a large field is cut into bands of rows, each with its own seed."""
        count = max(1, self.active.size // BAND) if banded else 1
        edges = np.linspace(0, len(self.active), count + 1).astype(int).tolist()
        jobs = [
            functools.partial(
                search, features.ravel(), self.usable, self.active[first:end], self.offsets[first:end],
                self.costs[first:end], self.top + self.stride * first, self.left, self.stride,
                passes, reach, least, coherence, pull, self.fallback, int(rng.integers(2**60)),
            )
            for first, end in itertools.pairwise(edges)
        ]  # fmt: skip
        threads.each(lambda job: job(), jobs)

    def blend(self, source: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Over the box: the weighted mean of what the patches of `source` offer each pixel, and of its magnitude."""
        shape = [self.stride * (count - 1) + PATCH for count in self.active.shape]
        mean, magnitude = np.zeros((*shape, source.shape[2]), np.float32), np.zeros(shape, np.float32)
        window = (np.outer(RAMP, RAMP) * (self.stride / RAMP.sum()) ** 2).astype(np.float32)  # copies sum to 1
        vote(source, self.active, self.offsets, self.top, self.left, self.stride, window, mean, magnitude)
        area = Box(0, 0, *self.box.shape).moved(self.lead, self.lead).slices
        return mean[area], magnitude[area] * np.float32(1 / source.shape[2])

    def copy(self, band: np.ndarray, limit: np.ndarray | None = None) -> np.ndarray:
        """The octave that the sources propose, as strong as they are, which a plain mean is not, or as the `limit`."""
        mean, magnitude = self.blend(band)
        have, want = (cv2.blur(x, (7, 7)) + 1e-7 for x in (channel_mean(np.abs(mean)), magnitude))
        want = np.minimum(np.maximum(want, have), MOST_GAIN * have)
        return times(mean, (want if limit is None else np.minimum(want, limit)) / have)
