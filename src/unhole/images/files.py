"""Read and write picture files."""

import os
from pathlib import Path

import numpy as np

from unhole.errors import UnholeError
from unhole.images.memory import from_pillow, to_pillow
from unhole.images.picture import MAX_PIXELS, Picture, check_header


def read_picture(path: str | os.PathLike[str], *, max_pixels: int = MAX_PIXELS) -> Picture:
    from PIL import Image, ImageOps

    try:
        with Image.open(path) as image:
            check_header(*image.size, max_pixels)
            shown = ImageOps.exif_transpose(image)
    except (OSError, UnholeError) as error:
        raise UnholeError(f"Cannot read {path}: {error}.") from error
    picture = from_pillow(shown)
    picture.details = shown
    return picture


def check_destination(picture: Picture | None, destination: str | os.PathLike[str], *, overwrite: bool) -> None:
    if Path(destination).exists() and not overwrite:
        raise UnholeError(f"Cannot write {destination}: it exists already; use --overwrite to replace it.")


def write_picture(
    picture: Picture,
    filled: np.ndarray,
    changed: np.ndarray,
    destination: str | os.PathLike[str],
    *,
    overwrite: bool = False,
) -> None:
    check_destination(picture, destination, overwrite=overwrite)
    to_pillow(picture.details, filled, changed).save(Path(destination), quality=95)
