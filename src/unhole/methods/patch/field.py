"""A field of matches for the patches that cover a hole."""

import cv2
import numpy as np

from unhole.geometry import Box
from unhole.methods.patch.search import PATCH, STRIDE, search, vote

LEAD = PATCH - STRIDE  # how far the grid starts before its box, so that every pixel is covered equally
_SQUARE = np.ones((PATCH, PATCH), np.uint8)
_RAMP = np.minimum(np.arange(PATCH) + 0.5, PATCH - 0.5 - np.arange(PATCH))
_WINDOW = (np.outer(_RAMP, _RAMP) * (STRIDE / _RAMP.sum()) ** 2).astype(np.float32)  # overlapping copies sum to 1


def clean_corners(unknown: np.ndarray) -> np.ndarray:
    """The top-left corners of the patches that lie inside the image and hold nothing unknown."""
    spoiled = cv2.dilate(unknown.view(np.uint8), _SQUARE, anchor=(0, 0), borderValue=(1,))
    return spoiled == 0


class Field:
    """A source, among the `usable` corners, for every patch that holds a pixel of `wanted`, which covers `box`."""

    def __init__(self, wanted: np.ndarray, box: Box, usable: np.ndarray) -> None:
        self.box, self.usable, self.top, self.left = box, usable, box.top - LEAD, box.left - LEAD
        padded = cv2.copyMakeBorder(wanted.view(np.uint8), LEAD, 0, LEAD, 0, cv2.BORDER_CONSTANT)
        self.active = cv2.dilate(padded, _SQUARE, anchor=(0, 0))[::STRIDE, ::STRIDE] > 0
        self.offsets = np.zeros((*self.active.shape, 2), np.int32)
        self.fallback = 61 * np.flatnonzero(usable.ravel()[::61])
        if len(self.fallback) < 64:
            self.fallback = np.flatnonzero(usable)

    def inherit(self, coarse: "Field") -> None:
        """Start from the field of the image at half the size: each patch follows the one whose centre is nearest."""
        rows, cols = (
            ((start + STRIDE * np.arange(count) - PATCH // 2) // 2 - old + STRIDE // 2) // STRIDE
            for start, old, count in zip(
                (self.top, self.left), (coarse.top, coarse.left), self.active.shape, strict=True
            )
        )
        self.offsets = 2 * coarse.offsets.take(rows, 0, mode="clip").take(cols, 1, mode="clip")

    def improve(
        self, features: np.ndarray, rng: np.random.Generator, *, passes: int, reach: int, coherence: float
    ) -> None:
        search(
            features.ravel(), self.usable, self.active, self.offsets, self.top, self.left,
            passes, reach, coherence, self.fallback, int(rng.integers(2**60)),
        )  # fmt: skip

    def blend(self, source: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Over the box: the weighted mean of what the patches of `source` offer each pixel, and of its magnitude."""
        shape = [STRIDE * (count - 1) + PATCH for count in self.active.shape]
        mean, magnitude = np.zeros((*shape, source.shape[2]), np.float32), np.zeros(shape, np.float32)
        vote(source, self.active, self.offsets, self.top, self.left, _WINDOW, mean, magnitude)
        area = Box(0, 0, *self.box.shape).moved(LEAD, LEAD).slices
        return mean[area], magnitude[area] * np.float32(1 / source.shape[2])
