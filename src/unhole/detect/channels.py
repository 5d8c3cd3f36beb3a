"""Masks that a picture holds in itself: its transparency, a key colour or value, or a scanner's infrared channel."""

import dataclasses

import cv2
import numpy as np
from PIL import Image, ImageColor

from unhole.errors import UnholeError
from unhole.geometry import dilate
from unhole.images import Picture
from unhole.images.codings import white
from unhole.images.picture import COLOUR_CHANNELS, NO_DATA, as_displayed
from unhole.images.tones import as_rgb

TOLERANCE, LOSSY_TOLERANCE = 8, 40  # levels in 255, in each channel
FRINGE, SOFT = 2, 0.9  # pixels round the paint count too, if the first of them are this much nearer to its colour
CLASSES = 64  # a lossless picture with no more colours than this is a map of classes
WIDEST_DUST, DARKER = 65, 0.85  # pixels; and the share of the infrared round it that dust lets through at most


def alpha(picture: Picture) -> np.ndarray:
    """All that is less opaque than the most opaque pixel."""
    if picture.alpha is None:
        return np.zeros(picture.pixels.shape[:2], bool)
    opacity = picture.pixels[..., picture.alpha]
    return np.ascontiguousarray(~((opacity >= np.nanmax(opacity)) & (opacity > 0)))


def key_colour(name: str) -> tuple[int, ...]:
    try:
        return ImageColor.getrgb(name)[:3]
    except ValueError as error:
        raise UnholeError(f"{name!r} is not a colour. Write one as in color:#ff00ff, or color:magenta.") from error


def colour(picture: Picture, name: str) -> np.ndarray:
    """Paint of one colour, with its soft or compressed edge. In data, a value next to the key is another reading."""
    key = np.array(key_colour(name), float)
    if picture.colour != "cmyk" and (picture.pixels.dtype != np.uint8 or picture.colour == "data"):
        if not np.ptp(key):
            level = key[0] / 255 * white(picture.pixels.dtype)
            return np.asarray(_equal(picture, level if picture.pixels.dtype.kind == "f" else round(level)).all(2))
        if picture.colour != "rgb":
            return np.zeros(picture.pixels.shape[:2], bool)
    rgb = as_rgb(picture)
    if picture.lossless and Image.fromarray(rgb).getcolors(CLASSES):
        exact = cv2.inRange(rgb, key, key) > 0
        if exact.any() or not np.ptp(key):
            return exact
    tolerance = TOLERANCE if picture.lossless else LOSSY_TOLERANCE
    found = cv2.inRange(rgb, key - tolerance, key + tolerance) > 0
    near = dilate(found, FRINGE)
    rings = dilate(found, 1) & ~found, dilate(near, 1) & ~near
    beside, beyond = (np.abs(rgb[ring] - key).sum() / max(ring.sum(), 1) for ring in rings)
    return near if beside < SOFT * beyond or not picture.lossless else found


def key_value(text: str) -> float:
    try:
        return int(text) if text.strip().lstrip("+-").isdecimal() else float(text)
    except ValueError as error:
        raise UnholeError(f"{text!r} is not a number. Write one as in value:0, or value:-9999.") from error


def value(picture: Picture, number: float) -> np.ndarray:
    """Exactly this value, as the file stores it: in every channel of a colour, or in any band of measurements."""
    if picture.codings:  # a palette's index, or 12 bits that are held in 16
        picture = dataclasses.replace(picture, pixels=as_displayed(picture.samples, picture.metadata.orientation))
    is_colour = picture.colour in ("rgb", "cmyk") and picture.pixels.dtype.kind == "u"
    return (np.logical_and if is_colour else np.logical_or).reduce(_equal(picture, number), 2)


def nodata(picture: Picture) -> np.ndarray:
    """The cells that the file's no-data tag marks, and those that hold no number."""
    if picture.pixels.dtype.kind == "f":
        return picture.missing() | ~(np.abs(picture.pixels) < np.float64(NO_DATA)).all(2)
    if picture.nodata is None:
        raise UnholeError("This picture has no no-data tag. Name the value that marks its gaps, as in value:0.")
    return picture.missing()


def _equal(picture: Picture, number: float) -> np.ndarray:
    """For each channel but alpha. NumPy rounds the number to a float picture's own precision."""
    values = picture.pixels[..., : picture.alpha]
    with np.errstate(over="ignore"):
        return np.isnan(values) if number != number else values == number


def infrared(picture: Picture) -> np.ndarray:
    """What is dark in the channel after the colours, whatever the file calls it. Dyes let infrared through."""
    channel = COLOUR_CHANNELS.get(picture.colour, 1) if picture.colour != "cmyk" else 3
    if picture.pixels.shape[2] <= channel:
        raise UnholeError("This picture has no infrared channel: scan it as RGBI, and save it as TIFF.")
    values = np.nan_to_num(picture.pixels[..., channel].astype(np.float32))
    plane = cv2.convertScaleAbs(values, alpha=240 / max(float(np.percentile(values[::4, ::4], 99)), 1e-30))
    clear = cv2.morphologyEx(cv2.blur(plane, (5, 5)), cv2.MORPH_CLOSE, np.ones((WIDEST_DUST,) * 2, np.uint8))
    loss = cv2.subtract(clear, plane)
    noise = 6 * float(np.median(loss[::4, ::4]))
    return dilate(loss > cv2.convertScaleAbs(clear, alpha=1 - DARKER).clip(min(noise / 2, 128), None), 1)
