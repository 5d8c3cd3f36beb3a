"""Bring a picture's maps up to date with its new pixels."""

import dataclasses
import itertools

import cv2
import numpy as np

from unhole.errors import UnholeError
from unhole.geometry import grow_round
from unhole.images import losses
from unhole.images.convert import prepared
from unhole.images.formats import JPEG, Format, by_content
from unhole.images.maps import Map
from unhole.images.maps.guided import fill_map
from unhole.images.metadata import Metadata
from unhole.images.picture import Picture, as_displayed, as_stored
from unhole.images.tones import as_rgb
from unhole.pixels import resize

LEAST_KNOWN = 0.1  # with less of the picture unchanged, nothing says what the map should be
BLEED = 0.015  # of its longer side: how far a thing spreads past its outline in a phone's depth map or matte


def refilled(picture: Picture, filled: np.ndarray, changed: np.ndarray, target: Format) -> tuple[Map, ...]:
    """The maps that `target` can hold, each filled and encoded for it. One that cannot be is noted as lost."""
    done, shown = [], None
    for item in picture.maps:
        if item.fits(picture.format, target.name):
            shown = as_rgb(dataclasses.replace(picture, pixels=filled)) if shown is None else shown
            try:
                done.append(_refilled(item, picture, shown, changed, target))
            except UnholeError:
                losses.note(item.name)
    return tuple(done)


def _refilled(item: Map, picture: Picture, shown: np.ndarray, changed: np.ndarray, target: Format) -> Map:
    own, orientation = _decoded(item, max(4 * changed.size, 2**22)), picture.metadata.orientation
    values = np.ascontiguousarray(as_displayed(own.pixels, orientation))
    if any(item.margins):
        values = _placed(values, item.margins)
        own = _replaced(own, as_stored(values, orientation))
    wide = np.log(values.shape[1] / len(values)), np.log(changed.shape[1] / len(changed))
    if abs(wide[0] + wide[1]) + 0.1 < abs(wide[0] - wide[1]):
        raise UnholeError("the picture was turned without it")
    is_gain = item.name == losses.GAIN
    hole = grow_round(_covered(changed, values.shape), 2 if is_gain else max(2, round(BLEED * max(values.shape))))
    if hole.mean() > 1 - LEAST_KNOWN:
        raise UnholeError("too little of it is left")
    if hole.any():
        values = fill_map(values, hole, resize(shown, values.shape), reach=0.1 if is_gain else 0.5)
    values, hole = as_stored(values, orientation), as_stored(hole, orientation)

    kind = by_content(item.data[:64]) if item.inline else target
    if kind is JPEG and (own.bits > 8 or own.details is None):
        values = (values >> 8 * values.itemsize - 8).astype(np.uint8)
        own = Picture.of(values)
    return dataclasses.replace(item, data=b"".join(kind.load().write(*prepared(own, values, hole, kind))))


def _decoded(item: Map, max_pixels: int) -> Picture:
    """As it is stored. A damaged map must not stop the picture from being written."""
    try:
        kind = by_content(item.data[:64])
        with losses.collected():
            own = kind.load().read(item.data, max_pixels)
    except MemoryError:
        raise
    except Exception as error:
        raise UnholeError("it is damaged") from error
    if own.pixels.dtype.kind != "u" or own.colour not in ("grey", "rgb"):
        raise UnholeError("it is of an unknown kind")
    own.pixels = as_stored(own.pixels, own.metadata.orientation)
    own.format, own.maps, own.metadata = kind.name, (), Metadata(icc=own.metadata.icc, cicp=own.metadata.cicp or (2, 2))
    return own


def _replaced(own: Picture, pixels: np.ndarray) -> Picture:
    """Of another size."""
    samples = dataclasses.replace(own, samples=np.zeros_like(pixels)).store(pixels, np.ones(pixels.shape[:2], bool))
    details = own.details if own.format in ("AVIF", "HEIC") else None
    return dataclasses.replace(own, pixels=pixels, samples=samples, details=details, rebuilt=details is None)


def _placed(values: np.ndarray, margins: tuple[float, ...]) -> np.ndarray:
    """On a larger canvas. Margins seldom come to whole pixels of the map, so it is resampled."""
    size, before = np.array(values.shape[1::-1]), np.array(margins[:2])
    sides = 1 + before + margins[2:]
    new = np.rint(size * sides).astype(int)
    scale = new / (size * sides)
    matrix = np.column_stack([np.diag(scale), (before * size + 0.5) * scale - 0.5])
    return np.atleast_3d(cv2.warpAffine(values, matrix, new.tolist(), borderMode=cv2.BORDER_REPLICATE)).copy()


def _covered(changed: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """At the map's size: where any pixel has changed."""
    edges = np.arange(shape[0] + 1) * len(changed) // shape[0]
    rows = np.array([changed[top : max(top + 1, bottom)].any(axis=0) for top, bottom in itertools.pairwise(edges)])
    return np.logical_or.reduceat(rows, np.arange(shape[1]) * changed.shape[1] // shape[1], axis=1)
