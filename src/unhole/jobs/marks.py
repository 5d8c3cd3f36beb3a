"""Read what the user drew, each mask once."""

import os

import numpy as np
from PIL import Image

from unhole import images
from unhole.geometry import grow_round
from unhole.images import Picture

PathLike = str | os.PathLike[str]
Source = np.ndarray | Image.Image | PathLike  # of a picture or a mask


def read_mark(source: Source | Picture | None, name: str, picture: Picture, max_pixels: int) -> np.ndarray | None:
    """An optional mask as booleans of the picture's size. Errors call it `name`."""
    if source is None:
        return None
    return images.read_mask(source, picture.pixels.shape[:2], name=name, max_pixels=max_pixels)


def grown(hole: np.ndarray, pixels: int, avoid: np.ndarray | None) -> np.ndarray:
    """A hole widened all round, but not into what is avoided."""
    if not pixels:
        return hole
    wider = grow_round(hole, pixels)
    return wider if avoid is None else hole | wider & ~avoid
