"""Keep plain ground plain: the paper of a comic or a drawing, or the background of a slide."""

from typing import NamedTuple

import cv2
import numpy as np

from unhole.geometry import Box, components, dilate
from unhole.pixels import channel_mean, put, times

# Differences are in least visible ones.
SAME = 3  # from the ground's colour, within which a pixel is ground
LEAST_GROUND = 0.35  # of the known pixels
INK, LEAST_INK = 80, 0.002  # a difference, and the share of the known pixels that must have it; a sky has none
MOST_TINTED = 0.6  # pixels that are nearly ground, over those that are; more are shading, and not a JPEG's ringing
VEIL = 24, 48  # a fill nearer the ground than the first becomes ground, and one past the second stays
FAINT_RUN = 11  # pixels in a row that are all off the ground make a shape, which a JPEG's ringing does not
# A mark that differs by this is a leftover if it lies wholly within so many pixels of the hole.
SPECK, SPECK_REACH = 20, 3


class Ground(NamedTuple):
    colour: np.ndarray
    level: float

    @classmethod
    def of(cls, seen: np.ndarray, level: float) -> "Ground | None":
        """If much of an N×C sample of a window is one colour, with ink on it."""
        greys = channel_mean(seen)
        bins = np.rint((greys - greys.min()) / (SAME * level)).astype(int)
        colour = np.median(seen[bins == np.bincount(bins).argmax()], 0)
        off = channel_mean(np.abs(seen - colour)) / level
        ground, tinted = np.mean(off <= SAME), np.mean((off > SAME) & (off < VEIL[0]))
        plain = ground >= LEAST_GROUND and tinted <= MOST_TINTED * ground and np.mean(off > INK) >= LEAST_INK
        return cls(colour, level) if plain else None

    def without_specks(self, image: np.ndarray, hole: np.ndarray) -> None:
        """Paint out, in place, the bits that a mask left of a thing. A network would grow each into a blob."""
        box = Box.around(hole).grown(4 * SPECK_REACH, hole.shape).slices
        marks = (self._off(image[box]) > SPECK) & ~hole[box]
        count, labels = cv2.connectedComponents(marks.view(np.uint8))
        touching, near, round_it = (
            np.bincount(labels[marks & dilate(hole[box], reach)], minlength=count)
            for reach in (1, SPECK_REACH, 3 * SPECK_REACH)
        )
        areas = np.bincount(labels[marks], minlength=count)
        leftover = (touching > 0) & (near == areas)
        dots = ((touching == 0) & (round_it == areas))[labels] & marks  # beside which a leftover is part of a screen
        leftover[labels[marks & dilate(dots, 2 * SPECK_REACH)]] = False
        specks = leftover[labels] & marks
        put(image[box], self.colour, dilate(specks, 1) & (specks | ~marks) & ~hole[box])

    def clean(self, image: np.ndarray, hole: np.ndarray, filled: np.ndarray) -> None:
        """Take, in place, the faint veil off the fill of each hole that no faint rule or panel runs into.

        What is `filled`, in this hole or another, is no evidence of one.
        """
        box = Box.around(hole).grown(2 * FAINT_RUN, hole.shape).slices
        off, hole = self._off(image[box]), hole[box]
        faint = (off > SAME) & ~dilate(off > VEIL[1], 2) & ~filled[box]
        runs = (np.ones(shape, np.uint8) for shape in ((1, FAINT_RUN), (FAINT_RUN, 1)))
        shapes = np.any([cv2.erode(faint.view(np.uint8), run, borderValue=(0,)) for run in runs], 0)
        labels, _ = components(hole)
        plain = hole & ~np.isin(labels, labels[dilate(shapes, FAINT_RUN)])
        kept = ((off - VEIL[0]) / (VEIL[1] - VEIL[0])).clip(0, 1)
        put(image[box], self.colour + times(image[box] - self.colour, kept), plain)

    def _off(self, image: np.ndarray) -> np.ndarray:
        return channel_mean(np.abs(image - self.colour)) / self.level
