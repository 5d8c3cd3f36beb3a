"""Decode a source as 8-bit RGB, and cut squares from it."""

import io

import cv2
import numpy as np

from unhole.data.sources import Source, skipped
from unhole.errors import UnholeError
from unhole.geometry import Box
from unhole.images import Picture, decode_picture
from unhole.images.tones import as_rgb
from unhole.pixels import resize

NATIVE = 0.5  # share of random crops that are not resized, and so stay as sharp as the picture


def decode(source: Source) -> Picture:
    try:
        return decode_picture(io.BytesIO(source.read()), source.place)
    except OSError as error:
        raise UnholeError(f"Cannot read {source.place}: {error.strerror}.") from error


def load_rgb(source: Source) -> np.ndarray | None:
    """The picture as displayed, over white if it is transparent. One that cannot be read is named, and gives None."""
    try:
        return _as_rgb(decode(source))
    except UnholeError as error:
        unreadable(source, error)
        return None


def unreadable(source: Source, error: UnholeError) -> None:
    skipped(source.place, str(error).removeprefix(f"Cannot read {source.place}: ").rstrip("."))


def _as_rgb(picture: Picture) -> np.ndarray:
    if picture.colour == "data" or picture.pixels.dtype.kind not in "buf":
        raise UnholeError("it holds data, not a grey or colour picture")
    return as_rgb(picture)


def centre_square(shape: tuple[int, ...]) -> Box:
    return Box(0, 0, *shape[:2]).sized(min(shape[:2]), min(shape[:2]), shape)


def resized(image: np.ndarray, size: int) -> np.ndarray:
    return resize(image, (size, size), cv2.INTER_AREA if len(image) >= size else cv2.INTER_CUBIC)


def random_square(image: np.ndarray, size: int, rng: np.random.Generator, *, whole: bool) -> np.ndarray:
    """A square at any scale from the picture's own to the largest, which `whole` always takes. Half are mirrored."""
    side = short = min(image.shape[:2])
    if not whole and short > size:
        side = size if rng.random() < NATIVE else round(size * (short / size) ** rng.random())
    top, left = (rng.integers(length - side + 1) for length in image.shape[:2])
    square = resized(image[top : top + side, left : left + side], size)
    return square[:, ::-1] if rng.random() < 0.5 else square
