"""Show any picture's pixels on an 8-bit sRGB screen."""

import functools
import io

import numpy as np
from PIL import Image, ImageCms

from unhole.images import Picture
from unhole.images.metadata.profiles import from_codes
from unhole.images.tones import Tones

MODES = {1: "L", 3: "RGB", 4: "CMYK"}


class Colours(Tones):
    """In two stages, so that the profile is applied only to what is looked at: `to_bytes`, then `to_screen`."""

    def __init__(self, picture: Picture) -> None:
        super().__init__(picture)
        self.icc = picture.metadata.icc or from_codes(picture.metadata.cicp)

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
