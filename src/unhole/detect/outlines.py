"""Bring a coarse outline to the picture's own resolution."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from unhole.geometry import Box, grow_round, placed
from unhole.pixels import resize

FINE = 4  # samples to each of the network's cells, at which the outline is fitted to the colours
BAND = 3  # logits: beyond them the network is sure, and colour changes nothing
NOISE = 8.0**2  # differences of colour with less variance than this are no edge
INSIDE = 0.4


class Patch(NamedTuple):
    """A part of a picture."""

    box: Box
    mask: np.ndarray  # of the box's shape

    @property
    def area(self) -> int:
        return int(np.count_nonzero(self.mask))

    def on(self, box: Box) -> np.ndarray:
        return placed(self.mask, self.box, box)

    def grown(self, margin: int, within: tuple[int, ...]) -> "Patch":
        outer = self.box.grown(margin, within)
        return Patch(outer, grow_round(self.on(outer), margin))

    def joined(self, other: "Patch") -> "Patch":
        both = self.box.joined(other.box)
        return Patch(both, self.on(both) | other.on(both))

    def without(self, other: "Patch") -> "Patch":
        return Patch(self.box, self.mask & ~other.on(self.box))

    def shared(self, other: "Patch") -> int:
        return int(np.count_nonzero(self.mask & other.on(self.box)))

    def trimmed(self) -> "Patch":
        inner = Box.around(self.mask)
        return Patch(inner.moved(self.box.top, self.box.left), self.mask[inner.slices])


def painted(patches: Iterable[Patch], shape: tuple[int, ...]) -> np.ndarray:
    mask = np.zeros(shape[:2], bool)
    for patch in patches:
        mask[patch.box.slices] |= patch.mask
    return mask


def refined(rgb: np.ndarray, logits: np.ndarray) -> Patch:
    """Where `logits`, which cover the picture, are positive; with the outline moved onto the picture's edges.

    This is the fast guided filter (He and Sun 2015): in each small window, membership is fitted as a linear function of
    colour, and those functions are evaluated at every pixel.
    """
    cell = np.divide(rgb.shape[:2], logits.shape)
    cells = Box.around(logits > 0).grown(3, logits.shape)
    box = Box(*np.rint(np.multiply(cells, np.tile(cell, 2))).astype(int).tolist())
    if not box.area:
        return Patch(box, np.zeros(box.shape, bool))
    zoom = min(1.0, FINE / cell.max())
    small = resize(rgb[box.slices], tuple(math.ceil(side * zoom) for side in box.shape)).astype(np.float32)
    member = resize(logits[cells.slices], small.shape, cv2.INTER_LINEAR).clip(-BAND, BAND) / (2 * BAND) + 0.5
    slopes, base = _fitted(small, member, max(1, round(1.5 * cell.max() * zoom)))
    fine = resize(base, box.shape, cv2.INTER_LINEAR)
    for channel in range(3):
        fine += resize(slopes[..., channel], box.shape, cv2.INTER_LINEAR) * rgb[box.slices][..., channel]
    # A thin limb or a strap of the backdrop's colour would be smoothed away.
    return Patch(box, (fine > INSIDE) | (resize(member, box.shape, cv2.INTER_LINEAR) > 0.7)).trimmed()


def _fitted(colours: np.ndarray, member: np.ndarray, radius: int) -> tuple[np.ndarray, np.ndarray]:
    def mean(values: np.ndarray) -> np.ndarray:
        return cv2.blur(values, (2 * radius + 1,) * 2)

    centre, share = mean(colours), mean(member)
    edge = (share > 1e-3) & (share < 1 - 1e-3)
    products = np.stack([mean(colours * colours[..., [channel]])[edge] for channel in range(3)], 1)
    spread = products - centre[edge][:, None] * centre[edge][:, :, None] + NOISE * np.eye(3, dtype=np.float32)
    together = (mean(colours * member[..., None]) - centre * share[..., None])[edge]
    slopes = np.zeros_like(colours)
    slopes[edge] = np.linalg.solve(spread, together[..., None])[..., 0]
    return mean(slopes), mean(share - np.einsum("ijk,ijk->ij", slopes, centre))
