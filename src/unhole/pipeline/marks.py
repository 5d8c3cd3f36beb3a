"""What the user drew, and how the picture's sides meet."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from unhole.images import Picture

Wrap = Literal["x", "xy"]


class Marks(NamedTuple):
    """Each array is H×W booleans."""

    hole: np.ndarray
    sketch: np.ndarray | None = None
    avoid: np.ndarray | None = None
    redraw: bool = False  # the sketch is a whole edge map
    wrap: Wrap | None = None  # left and right meet, as in a panorama; with "xy", top and bottom too, as in a tile
    lift: Callable[[Picture], np.ndarray] | None = None  # restores what needs no guessing, and gives the rest
