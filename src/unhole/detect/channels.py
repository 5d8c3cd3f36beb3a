"""Masks that a picture holds in itself: as transparency, as a key colour, or in a scanner's infrared channel."""

import cv2
import numpy as np
from PIL import ImageColor

from unhole.errors import UnholeError
from unhole.geometry import dilate
from unhole.images import Picture
from unhole.images.picture import COLOUR_CHANNELS
from unhole.images.tones import as_rgb

TOLERANCE, LOSSY_TOLERANCE = 8, 40  # levels in 255, in each channel
FRINGE, SOFT = 2, 0.9  # pixels round the paint count too, if the first of them are this much nearer to its colour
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
    """Paint of one colour, with its soft or compressed edge."""
    rgb, key = as_rgb(picture), np.array(key_colour(name), float)
    tolerance = TOLERANCE if picture.lossless else LOSSY_TOLERANCE
    found = cv2.inRange(rgb, key - tolerance, key + tolerance) > 0
    near = dilate(found, FRINGE)
    rings = dilate(found, 1) & ~found, dilate(near, 1) & ~near
    beside, beyond = (np.abs(rgb[ring] - key).sum() / max(ring.sum(), 1) for ring in rings)
    return near if beside < SOFT * beyond or not picture.lossless else found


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
