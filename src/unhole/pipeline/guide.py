"""What a network's fill tells the detail step: where its lines run, and where it looked."""

from typing import NamedTuple

import cv2
import numpy as np

from unhole.geometry import Box, nearest
from unhole.methods.base import Attention
from unhole.methods.patch.field import Field
from unhole.methods.patch.search import PATCH
from unhole.pixels import blurred, channel_mean, enlarged, resize, times

CELL = 8  # network pixels to a side of the cells that attend
NOISE_SIGMA, LINE_SIGMA = 0.8, 4  # network pixels: of the blur before gradients are taken, and of their neighbourhood
FAINTEST = 0.003  # gradient that makes a line, as a share of the window's range a pixel
COHERENCE = 0.55, 0.85  # of gradients' directions, at which a place starts to count as a line, and counts in full
COARSEST_PIXEL = 2.5  # of the network's, in an octave's own: past this, it has drawn nothing of that octave
OWN_DETAIL = 0.55  # network pixels: sigma of the finest detail that it draws


def line_strength(image: np.ndarray) -> np.ndarray:
    """From 0 to 1, how far the gradients round each pixel share one direction."""
    soft = blurred(image, NOISE_SIGMA)
    dx, dy = (cv2.Scharr(soft, cv2.CV_32F, d, 1 - d, scale=1 / 32).reshape(soft.shape) for d in (1, 0))
    xx, yy, xy = (blurred(channel_mean(product), LINE_SIGMA) for product in (dx * dx, dy * dy, dx * dy))
    coherence = cv2.magnitude(xx - yy, 2 * xy) / (xx + yy + (FAINTEST * float(np.ptp(soft))) ** 2 + 1e-20)
    low, high = COHERENCE
    return np.clip((coherence - low) / (high - low), 0, 1)


class Guide(NamedTuple):
    scale: float  # by which the network saw the window reduced
    lines: np.ndarray  # at its size, from 0 to 1: how much of its own octaves stays, as they must along lines
    attention: Attention | None

    @classmethod
    def of(cls, painted: np.ndarray, attention: Attention | None, scale: float) -> "Guide":
        """From the fill at the network's size."""
        return cls(scale, line_strength(painted), attention)

    def with_lines(self, copied: np.ndarray, band: np.ndarray, box: Box) -> np.ndarray:
        """Patches bend and break lines. Along those the fill's own `band` stays, with only what is too fine for it."""
        pixel = len(band) / len(self.lines)
        if pixel > COARSEST_PIXEL:
            return copied
        replaced = blurred(copied, OWN_DETAIL * pixel) if pixel > 1 else copied
        return copied + times(band[box.slices] - replaced, enlarged(self.lines, band.shape, box))

    def lead(self, field: Field) -> bool:
        """Start each patch at the source that the network drew on most, if it says which that was."""
        if self.attention is None:
            return False
        targets, sources, weights = self.attention
        offsets = self._on_grid((sources[weights.argmax(1)] - targets) * field.shape)
        centres = zip(field.corners(), offsets.shape, field.shape, strict=False)
        rows, cols = ((corners + PATCH // 2) * cells // side for corners, cells, side in centres)
        field.offsets[:] = np.rint(offsets[np.ix_(rows, cols)])
        return True

    def as_at_sources(self, plane: np.ndarray) -> np.ndarray:
        """A plane over the window, with each place in the hole given the mean of the places that it looked at."""
        if self.attention is None:
            return plane
        values = resize(plane, self._grid)[self._cells(self.attention.sources)]
        return resize(self._on_grid(self.attention.weights @ values), plane.shape, cv2.INTER_LINEAR)

    @property
    def _grid(self) -> tuple[int, int]:
        return -(-self.lines.shape[0] // CELL), -(-self.lines.shape[1] // CELL)

    def _cells(self, places: np.ndarray) -> tuple[np.ndarray, ...]:
        return tuple((places * self._grid).astype(int).clip(0, np.subtract(self._grid, 1)).T)

    def _on_grid(self, values: np.ndarray) -> np.ndarray:
        """One value for each target of the attention, laid out in cells. Other cells take the nearest one's."""
        assert self.attention is not None
        numbers = np.full(self._grid, -1)
        numbers[self._cells(self.attention.targets)] = np.arange(len(values))
        return values[numbers.ravel()[nearest(numbers < 0)]]
