"""A small copy of a filled hole and of what lies round it, in which repeats are looked for."""

import math
from typing import NamedTuple

import numpy as np

from unhole.geometry import depth
from unhole.pixels import blurred, channel_mean, resize, times, touched

RING, NARROWEST_RING = 0.25, 12  # what must repeat round the hole: a share of its thickness, and at least these pixels
FINE = 0.8, 4  # pixels: the two blurs between which lies the detail that must repeat
SHADING = 16  # pixels: sigma of the light and colour that need not repeat
FAINT = 0.5  # of the scene's mean energy: detail that is weaker is not raised to the level of the rest


class Scene(NamedTuple):
    image: np.ndarray  # H×W×C float32, with the first fill in the hole
    hole: np.ndarray
    known: np.ndarray  # what may be copied
    ring: np.ndarray  # the known pixels near the hole
    thickness: float  # of the hole, in these pixels

    @classmethod
    def of(cls, image: np.ndarray, hole: np.ndarray, hidden: np.ndarray, shape: tuple[int, int]) -> "Scene":
        """Reduced to this shape. What is `hidden` may not be read."""
        hole, known = touched(hole, shape), ~touched(hole | hidden, shape)
        thickness = 2 * min(float(depth(hole).max()), math.hypot(*shape))
        ring = known & (depth(~hole) < max(NARROWEST_RING, RING * thickness))
        return cls(resize(image, shape), hole, known, ring, thickness)


def pattern(image: np.ndarray, finest: float, coarsest: float) -> np.ndarray:
    """The detail between two blurs, at even contrast, so that a plant on one balcony cannot outvote a whole wall."""
    detail = (blurred(image, finest) if finest else image) - blurred(image, coarsest)
    energy = channel_mean(detail * detail)
    return times(detail, 1 / np.sqrt(blurred(energy, coarsest) + (FAINT * float(energy.mean()) + 1e-12)))
