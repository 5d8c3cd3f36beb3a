"""What the user drew, and how the picture's sides meet."""

from typing import Literal, NamedTuple

import numpy as np

Wrap = Literal["x", "xy"]


class Marks(NamedTuple):
    """Each array is H×W booleans."""

    hole: np.ndarray
    sketch: np.ndarray | None = None
    avoid: np.ndarray | None = None
    redraw: bool = False  # the sketch is a whole edge map
    wrap: Wrap | None = None  # left and right meet, as in a panorama; with "xy", top and bottom too, as in a tile
