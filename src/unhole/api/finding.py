"""The calls that find a mask. They take an array, a Pillow image or a path, and give H×W booleans."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from unhole import images
from unhole.api.running import on_file, picture_of
from unhole.jobs.find import Find
from unhole.jobs.marks import PathLike, Source


def find_text(image: Source) -> np.ndarray:
    """The strokes of captions, subtitles, date stamps and watermarks, with their outlines and shadows."""
    return find_mask(image, "text")


def find_scratches(image: Source) -> np.ndarray:
    """Scratches, cracks and dust, light or dark, from 1 to 25 pixels wide."""
    return find_mask(image, "scratches")


def find_mask(image: Source, find: str | Sequence[str] = (), **options: Any) -> np.ndarray:
    """The hole that `inpaint` would fill, given no mask and the same `find`, `boxes`, `within` and `grow`."""
    return Find(find, **options).marks(picture_of(image)).hole


def mask_file(
    source: PathLike,
    destination: PathLike,
    find: str | Sequence[str] = (),
    *,
    overwrite: bool = False,
    max_pixels: int = images.MAX_PIXELS,
    **options: Any,
) -> None:
    """`find_mask`, written as a picture that is white where the hole is."""
    on_file(source, None, destination, lambda: Find(find, **options), overwrite, max_pixels)
