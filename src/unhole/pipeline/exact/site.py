"""What each exact model is given."""

from typing import NamedTuple

import numpy as np

FEWEST = 8  # pixels of a ring that a model needs


class Site(NamedTuple):
    """One hole, with some room round it. A model that explains it writes the fill into `image`."""

    image: np.ndarray  # H×W×C
    unknown: np.ndarray
    hole: np.ndarray  # the part of `unknown` to fill
    marked: np.ndarray  # the hole without its fringe, whose pixels are still in `image`
    ring: tuple[np.ndarray, np.ndarray]  # rows and columns of known pixels just round it, in random order
    step: float  # between neighbouring values of the picture's type
    level: float  # the least difference that shows
    rng: np.random.Generator
