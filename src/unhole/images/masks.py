"""Read a mask, however it was made."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, Union

import numpy as np

from unhole.errors import UnholeError
from unhole.images import strokes
from unhole.images.annotations import Annotations
from unhole.images.files import decode_picture, explained, read_picture
from unhole.images.formats import TIFF
from unhole.images.memory import from_array, from_pillow
from unhole.images.picture import MAX_PIXELS, Picture, as_displayed, as_stored

if TYPE_CHECKING:
    from PIL.Image import Image

AnyMask = Union[str, os.PathLike[str], np.ndarray, "Image", Picture, Annotations]
Labels = str | int | Sequence[str | int]

JSON = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*[{[]")  # how such a file starts
JSON_BYTES = 256 * 2**20  # at the default limit on pixels, with which it rises
SURROUNDED = 0.75  # of the border: a mask that marks more of it, and most of the picture, may be the wrong way round


def read_mask(
    mask: AnyMask,
    shape: tuple[int, int],
    *,
    name: str = "mask",
    invert: bool | None = False,
    labels: Labels = (),
    max_pixels: int = MAX_PIXELS,
) -> np.ndarray:
    """The H×W boolean array that a file, array or Pillow image marks, scaled to `shape`.

    If `invert` is None, the user has not said which way round it is, and one that may well be wrong is refused.
    """
    wanted = [str(label) for label in np.ravel(np.array(labels, object))]
    if isinstance(mask, np.ndarray) and mask.dtype == bool and mask.ndim == 3 and mask.size:
        partial = ~mask.all((0, 1))  # a band that is all true is an opaque alpha, or white under a clear one
        mask = np.logical_or.reduce(mask[..., partial], 2) if partial.any() else mask[..., 0]
    if isinstance(mask, np.ndarray) and mask.dtype == bool and mask.shape == tuple(shape) and not wanted:
        return np.ascontiguousarray(~mask if invert else mask)
    is_file = isinstance(mask, str | os.PathLike) or bool(getattr(mask, "format", None))
    if isinstance(mask := decoded(mask, name, max_pixels), Annotations):
        check_aspect(mask.shape(), shape, name)
        marked = mask.drawn(wanted, max_pixels)
    else:
        check_aspect(mask.pixels.shape[:2], shape, name)
        marked = _labelled(mask, wanted, name) if wanted else strokes.marked(mask, name, invert)
        if invert is None and is_file and not wanted:
            _check_way_round(marked, name)
    return np.ascontiguousarray(_scaled(~marked if invert else marked, shape))


def mask_of(picture: Picture, shape: tuple[int, int], *, name: str = "mask", invert: bool = False) -> np.ndarray:
    """`read_mask`, for a picture that has been decoded."""
    return read_mask(picture, shape, name=name, invert=invert)


def decode_mask(file: IO[bytes], name: str, *, max_pixels: int = MAX_PIXELS) -> Picture | Annotations:
    """`decode_picture`, for a file that may also be LabelMe's or COCO's JSON."""
    with explained(f"Cannot read {name}"):
        is_json = JSON.match(file.read(256))
        file.seek(0)
        if is_json:
            return _annotations(file, name, max_pixels)
    return decode_picture(file, name, max_pixels=max_pixels)


def for_picture(mask: AnyMask, picture: str | os.PathLike[str], max_pixels: int = MAX_PIXELS) -> AnyMask:
    """With its file decoded; and of a COCO file, only the part about the picture at this path."""
    if isinstance(mask, str | os.PathLike) and _suffix(mask) not in TIFF.suffixes:  # whose pages are paired later
        mask = decoded(mask, "mask", max_pixels)
    return mask.about(picture) if isinstance(mask, Annotations) else mask


def iopaint_mask(mask: Picture, least: int) -> np.ndarray:
    """IOPaint's rule, on which its users count: grey of at least this level is the hole, and alpha is ignored."""
    from unhole.images.colours import Colours

    return np.asarray(Colours(mask).image(mask.pixels).convert("L")) >= least


def iopaint_run_mask(mask: AnyMask, picture: Picture, max_pixels: int = MAX_PIXELS) -> np.ndarray:
    """As `iopaint run` reads one: it lies on the picture with neither of them turned, stretched to fit."""
    import cv2

    if isinstance(mask := decoded(mask, "mask", max_pixels), Annotations):
        return read_mask(mask, picture.pixels.shape[:2], max_pixels=max_pixels)
    orientation = picture.metadata.orientation
    hole = np.ascontiguousarray(as_stored(iopaint_mask(mask, 127), mask.metadata.orientation), np.uint8)
    fitted = cv2.resize(hole, as_stored(picture.pixels, orientation).shape[1::-1], interpolation=cv2.INTER_NEAREST)
    return np.ascontiguousarray(as_displayed(fitted, orientation), bool)


def _suffix(path: str | os.PathLike[str]) -> str:
    return Path(path).suffix.lower()


def decoded(mask: AnyMask, name: str, max_pixels: int) -> Picture | Annotations:
    if isinstance(mask, Picture | Annotations):
        return mask
    if isinstance(mask, str | os.PathLike):
        if _suffix(mask) != ".json":
            return read_picture(mask, max_pixels=max_pixels)
        with explained(f"Cannot read {mask}"), Path(mask).open("rb") as file:
            return _annotations(file, str(mask), max_pixels)
    return from_pillow(mask) if hasattr(mask, "getbands") else from_array(mask, name=name)  # type: ignore[arg-type]


def _annotations(file: IO[bytes], name: str, max_pixels: int) -> Annotations:
    if file.seek(0, os.SEEK_END) > (limit := JSON_BYTES * max(max_pixels, MAX_PIXELS) // MAX_PIXELS):
        raise UnholeError(f"it is over the limit of {limit >> 20} MB for JSON, which rises with that on pixels")
    file.seek(0)
    return Annotations.parse(file.read(), name)


def _labelled(mask: Picture, labels: list[str], name: str) -> np.ndarray:
    """The pixels of these values, or of these indices of a palette."""
    values = as_displayed(mask.samples, mask.metadata.orientation)
    if values.shape[2] > 1 or not mask.lossless or not all(re.fullmatch(r"-?\d{1,18}", label) for label in labels):
        raise UnholeError(
            f"The {name} has no such label. A label is a name in a LabelMe or COCO file, "
            "or a number in a lossless grey or palette image."
        )
    return np.isin(values[..., 0], [int(label) for label in labels])


def _check_way_round(marked: np.ndarray, name: str) -> None:
    if np.concatenate([marked[0], marked[-1], marked[:, 0], marked[:, -1]]).mean() <= SURROUNDED:
        return
    if 0.5 < (share := np.count_nonzero(marked) / marked.size) < 1:
        raise UnholeError(
            f"The {name} is mostly white round black islands, and it is the white ({share:.0%} of the picture) that "
            "would be removed. Give --invert-mask (invert_mask=True) to remove the black, "
            "or --no-invert-mask (invert_mask=False) to remove the white."
        )


def check_aspect(given: tuple[int, ...], wanted: tuple[int, int], name: str) -> None:
    def scales(h: int, w: int) -> bool:
        return (h == height) == (w == width) and abs(h * width - w * height) < max(h, w, height, width)

    height, width = wanted
    if not scales(*given):
        hint = "; it seems to be turned on its side" if scales(*given[::-1]) else ""
        raise UnholeError(
            f"The {name} is {given[1]}×{given[0]} pixels and the picture, as displayed, is {width}×{height}. "
            f"They must have the same size or the same aspect ratio{hint}."
        )


def _scaled(marked: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Enlarge to the nearest pixel, or reduce so that any marked pixel marks the one it falls in."""
    for axis in (1, 0):
        step = marked.shape[axis] / shape[axis]
        if step < 1:
            marked = marked.take(((np.arange(shape[axis]) + 0.5) * step).astype(int), axis)
        elif step > 1:
            marked = np.logical_or.reduceat(marked, (np.arange(shape[axis]) * step + 0.5).astype(int), axis)
    return marked
