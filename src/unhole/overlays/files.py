"""An overlay as an RGBA picture."""

import os
from pathlib import Path

import numpy as np

from unhole import images
from unhole.errors import UnholeError
from unhole.geometry import Box
from unhole.images import Picture
from unhole.images.codings import white
from unhole.images.tones import Tones
from unhole.overlays.layers import FAINT, RIM

SUFFIXES = ".png", ".tif", ".tiff"  # these keep 16 bits of alpha


def matte_in(picture: Picture) -> np.ndarray:
    """Of a logo or a saved overlay, cut to what shows, with a clear rim."""
    if picture.alpha is None or picture.colour not in ("grey", "rgb"):
        raise UnholeError(
            "The overlay must be a grey or RGB picture with alpha, such as a PNG with a clear background."
        )
    alpha = picture.pixels[..., picture.alpha] / np.float32(white(picture.pixels.dtype))
    box = Box.around(alpha > FAINT)
    if not box.area:
        raise UnholeError("The overlay is wholly transparent.")
    colour = picture.pixels[box.slices][..., : Tones(picture).count] / np.float32(white(picture.pixels.dtype))
    colour, alpha = np.broadcast_to(colour, (*box.shape, 3)), alpha[box.slices][..., None]
    matte = np.nan_to_num(np.dstack([colour * alpha, alpha]).astype(np.float32)).clip(0, 1)
    return np.pad(matte, [(RIM, RIM), (RIM, RIM), (0, 0)])


def as_picture(matte: np.ndarray) -> Picture:
    """In 16 bits, with straight alpha."""
    straight = np.dstack([matte[..., :3] / np.maximum(matte[..., 3:], 1e-6), matte[..., 3]])
    return Picture.of(np.rint(straight.clip(0, 1) * 65535).astype(np.uint16))


def check_destination(path: str | os.PathLike[str], *, overwrite: bool) -> None:
    if Path(path).suffix.lower() not in SUFFIXES:
        raise UnholeError(f"An overlay is saved as PNG or TIFF, which {Path(path).name} is not.")
    images.check_destination(None, path, overwrite=overwrite)


def save(picture: Picture, path: str | os.PathLike[str], *, overwrite: bool) -> None:
    images.write_picture(picture, picture.pixels, np.zeros(picture.pixels.shape[:2], bool), path, overwrite=overwrite)
