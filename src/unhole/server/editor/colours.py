"""Show any picture's pixels on an 8-bit sRGB screen."""

import functools
import io

import cv2
import numpy as np
from PIL import Image, ImageCms

from unhole.images import Picture
from unhole.images.codings import white
from unhole.images.picture import COLOUR_CHANNELS
from unhole.pipeline.canvas import NO_DATA

MODES = {1: "L", 3: "RGB", 4: "CMYK"}


class Colours:
    """In two stages, so that the profile is applied only to what is looked at: `to_bytes`, then `to_screen`."""

    def __init__(self, picture: Picture) -> None:
        self.count = COLOUR_CHANNELS.get(picture.colour, 1)  # data is shown by its first band
        self.alpha, self.icc = picture.alpha, picture.metadata.icc
        self.low, self.high = _range(picture.pixels[..., : self.count])

    def to_bytes(self, pixels: np.ndarray) -> np.ndarray:
        """The colour channels, then alpha if there is any, from 0 to 255."""
        colour = _scaled(pixels[..., : self.count], self.low, self.high)
        if self.alpha is None:
            return colour
        return np.dstack([colour, _scaled(pixels[..., self.alpha, None], 0, white(pixels.dtype))])

    def to_screen(self, levels: np.ndarray) -> Image.Image:
        """The result of `to_bytes` as sRGB, with alpha if there is any."""
        image = self._colour(levels)
        image = ImageCms.applyTransform(image, self._transform) or image if self._transform else image.convert("RGB")
        if self.alpha is not None:
            image.putalpha(Image.fromarray(levels[..., -1]))
        return image

    def image(self, pixels: np.ndarray) -> Image.Image:
        """The colour channels alone, with no profile applied."""
        return self._colour(self.to_bytes(pixels))

    def _colour(self, levels: np.ndarray) -> Image.Image:
        return Image.frombytes(MODES[self.count], levels.shape[1::-1], levels[..., : self.count].tobytes())

    @functools.cached_property
    def _transform(self) -> ImageCms.ImageCmsTransform | None:
        try:
            profiles = io.BytesIO(self.icc), ImageCms.createProfile("sRGB")
            # Without its cache of one pixel, a transform may be used by several threads at once.
            return ImageCms.buildTransform(*profiles, MODES[self.count], "RGB", flags=ImageCms.Flags.NOCACHE)
        except ImageCms.PyCMSError:  # there is no profile, or it is damaged, or for other channels
            return None


def _range(colour: np.ndarray) -> tuple[float, float]:
    """The values shown as black and white. Measurements have no white of their own, and are stretched."""
    if colour.dtype == np.uint8:
        return 0, 255
    step = 1 + int(np.sqrt(colour.size / 10**6))
    seen = colour[::step, ::step].astype(float)
    seen = seen[np.abs(seen) < NO_DATA]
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
