"""Read what the user drew, each mask once."""

import os

import numpy as np
from PIL import Image

from unhole import images
from unhole.geometry import grow_round
from unhole.images import Edit, Picture
from unhole.pixels import put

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


def without(hole: np.ndarray, avoid: np.ndarray | None) -> np.ndarray:
    return hole if avoid is None else hole & ~avoid


def sparing(edit: Edit, avoid: np.ndarray | None) -> Edit:
    """An edit of the whole picture, with what is avoided put back in place."""
    if avoid is None:
        return edit
    put(edit.pixels, edit.reshape.pixels(edit.source), avoid)
    return edit._replace(changed=edit.changed & ~avoid)
