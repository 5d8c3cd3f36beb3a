"""Tell a grey or toned print, in which brightness alone decides the colour, from a picture in colour."""

import numpy as np

from unhole.pixels import LUMA

STRAY = 0.05  # of the spread of brightness: the most by which a toned print's colours stray from their curve
TINT = 0.012  # of white: the stains and compression of a toned print vary its colour by less


def is_toned(colours: np.ndarray, stray: float = STRAY, noise: float = 1e-6) -> bool:
    """Whether N×3 colours, from 0 to 1, lie along a cubic curve of their brightness, or within `noise` of one."""
    brightness = (colours @ LUMA).astype(float)
    terms = np.vander(brightness - brightness.mean(), 4)
    return bool((colours - terms @ np.linalg.lstsq(terms, colours)[0]).std() <= max(stray * brightness.std(), noise))
