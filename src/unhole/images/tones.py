"""Between a picture's own numbers and tones from black to white."""

import math

import cv2
import numpy as np

from unhole.images.codings import white
from unhole.images.picture import COLOUR_CHANNELS, NO_DATA, Picture

BAND = 2**20  # pixels that are turned into floats at a time


class Tones:
    """Of the colour channels; data counts as its first band. The methods take any part of the picture's pixels."""

    def __init__(self, picture: Picture) -> None:
        self.count, self.alpha = COLOUR_CHANNELS.get(picture.colour, 1), picture.alpha
        # In 8 bits and in a palette, the value that stands for no data is also a tone, and is shown as one.
        plain = picture.nodata is not None and not picture.codings and picture.pixels.itemsize > 1
        self.nodata = picture.nodata if plain else None
        self.black, self.white = _range(picture.pixels[..., : self.count], self.nodata)

    def read(self, pixels: np.ndarray) -> np.ndarray:
        """As float32, with black at 0 and white at 1. No data is black."""
        values = self._colour_channels(pixels)
        if values.dtype.kind == "f":
            values = np.where(np.abs(values) < np.float64(NO_DATA), values, np.float64(self.black))
        values = values - np.float64(self.black) if self.black else values
        return np.multiply(values, 1 / (self.white - self.black), dtype=np.float32, order="C")

    def write(self, tones: np.ndarray, pixels: np.ndarray) -> None:
        """The inverse of `read`, into the leading channels of `pixels`. No data stays."""
        target = pixels[..., : tones.shape[2]]
        values = tones * (np.float64 if self.black else np.float32)(self.white - self.black) + self.black
        known = True if self.nodata is None else target != self.nodata
        if pixels.dtype.kind == "f":
            np.copyto(target, values, "unsafe", known & (np.abs(target) < np.float64(NO_DATA)))
        else:
            limits = (0, 1) if pixels.dtype == bool else (np.iinfo(pixels.dtype).min, white(pixels.dtype))
            np.copyto(target, np.rint(values, out=values).clip(*limits, out=values), "unsafe", known)

    def to_bytes(self, pixels: np.ndarray) -> np.ndarray:
        """The colour channels, then alpha if there is any, from 0 to 255."""
        colour = _scaled(self._colour_channels(pixels), self.black, self.white)
        if self.alpha is None:
            return colour
        return np.dstack([colour, _scaled(pixels[..., self.alpha, None], 0, white(pixels.dtype))])

    def _colour_channels(self, pixels: np.ndarray) -> np.ndarray:
        values = pixels[..., : self.count]
        return values if self.nodata is None else np.where(values == self.nodata, values.dtype.type(self.black), values)


def as_rgb(picture: Picture) -> np.ndarray:
    """As 8-bit RGB, over white where it is transparent. No colour profile is applied."""
    pixels, tones = picture.pixels, Tones(picture)
    if pixels.dtype == np.uint8 and pixels.shape[2] == tones.count == 3:
        return np.ascontiguousarray(pixels)
    rgb = np.empty((*pixels.shape[:2], 3), np.uint8)
    for rows in bands(pixels.shape):
        levels = tones.to_bytes(pixels[rows])
        rgb[rows] = levels[..., : min(tones.count, 3)]
        if picture.colour == "cmyk":
            rgb[rows] = _times(~rgb[rows], ~levels[..., 3])
        if picture.alpha is not None and levels[..., -1].min() < 255:
            rgb[rows] = ~_times(~rgb[rows], levels[..., -1])
    return rgb


def bands(shape: tuple[int, ...], multiple: int = 1) -> list[slice]:
    """Runs of rows that are small enough to work on as floats."""
    height = multiple * math.ceil(BAND / shape[1] / multiple)
    return [slice(top, min(top + height, shape[0])) for top in range(0, shape[0], height)]


def _times(levels: np.ndarray, share: np.ndarray) -> np.ndarray:
    return cv2.multiply(levels, cv2.merge([np.ascontiguousarray(share)] * 3), scale=1 / 255)


def _range(colour: np.ndarray, nodata: float | None) -> tuple[float, float]:
    """The values of black and white. Measurements have no white of their own, and are stretched."""
    if colour.dtype == np.uint8:
        return 0, 255
    step = 1 + int(np.sqrt(colour.size / 10**6))
    seen = colour[::step, ::step].astype(float)
    seen = seen[(np.abs(seen) < NO_DATA) & (seen != nodata)]
    if not seen.size:
        return 0, 1
    low, high = np.percentile(seen, (0.1, 99.9))
    top = white(colour.dtype)
    if high <= low or (colour.dtype.kind != "i" and low >= -0.05 * top and top / 15 < high <= 1.5 * top):
        return 0, top
    return low, high


def _scaled(values: np.ndarray, low: float, high: float) -> np.ndarray:
    if values.dtype == np.uint8:
        return np.ascontiguousarray(values)
    if values.dtype == np.uint16 and low == 0:
        return cv2.convertScaleAbs(np.ascontiguousarray(values), alpha=255 / high).reshape(values.shape)
    with np.errstate(invalid="ignore"):
        shown = np.nan_to_num(values.astype(float), nan=low).clip(low, high)
    return np.rint((shown - low) * (255 / (high - low))).astype(np.uint8)
