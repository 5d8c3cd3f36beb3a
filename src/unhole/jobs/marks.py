"""Read what the user drew, each mask once, and keep to what it protects."""

import os

import numpy as np
from PIL import Image

from unhole.errors import UnholeError
from unhole.geometry import grow_round
from unhole.images import Edit, Picture
from unhole.images.masks import AnyMask, read_mask
from unhole.parameters import Finding, Restoring
from unhole.pixels import put

PathLike = str | os.PathLike[str]
Source = np.ndarray | Image.Image | PathLike  # of a picture or a mask


def read_mark(source: AnyMask | None, name: str, picture: Picture, max_pixels: int) -> np.ndarray | None:
    """An optional mask as booleans of the picture's size. Errors call it `name`."""
    return None if source is None else read_mask(source, picture.pixels.shape[:2], name=name, max_pixels=max_pixels)


def check_unmasked(job: Finding | Restoring) -> None:
    """Refuse what a job can do only to a mask."""
    if job.invert_mask:
        raise UnholeError("There is no mask to invert.")
    if np.size(job.label):
        raise UnholeError("There is no mask to take a label from.")


def grown(hole: np.ndarray, pixels: int, avoid: np.ndarray | None, wrap: str | None = None) -> np.ndarray:
    """A hole widened all round, and across sides that meet, but not into what is avoided."""
    if not pixels:
        return hole
    if wrap:
        height, width = hole.shape
        down, across = min(pixels, height // 2) * ("y" in wrap), min(pixels, width // 2)
        wider = grow_round(np.pad(hole, [(down, down), (across, across)], "wrap"), pixels)
        wider = np.ascontiguousarray(wider[down : down + height, across : across + width])
    else:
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
