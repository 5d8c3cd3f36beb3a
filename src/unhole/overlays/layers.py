"""An overlay, and the layer that it makes at one place in a picture.

A marked picture is `(1 - alpha) * original + alpha * colour`. A matte is H×W×4 float32: `alpha * colour`, then alpha.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from unhole.geometry import Box, dilate

OPAQUE = 0.82  # above this alpha, undoing would magnify the picture's noise more than a fill errs
FAINT = 0.5 / 255  # an alpha that changes nothing
RIM = 4  # pixels round an overlay that resampling can reach


class Place(NamedTuple):
    """Where a matte lies in a picture, in pixels, and by how much its alpha is multiplied."""

    left: float
    top: float
    width: float
    height: float
    opacity: float = 1

    def zoomed(self, factor: float) -> "Place":
        return Place(self.left * factor, self.top * factor, self.width * factor, self.height * factor, self.opacity)

    def moved(self, down: float, right: float) -> "Place":
        return self._replace(left=self.left + right, top=self.top + down)

    def part(self, box: Box, shape: tuple[int, ...]) -> "Place":
        """Of a box in an array of this shape that lies here. The box may reach beyond the array."""
        down, across = self.height / shape[0], self.width / shape[1]
        corner = self.left + box.left * across, self.top + box.top * down
        return Place(*corner, box.shape[1] * across, box.shape[0] * down, self.opacity)

    def carried(self, old: tuple[int, ...], new: tuple[int, ...]) -> "Place":
        """Into a picture of another shape, at the same distance from the nearest corner, edge or centre."""
        down = round(2 * (self.top + self.height / 2) / old[0]) / 2 * (new[0] - old[0])
        return self.moved(down, round(2 * (self.left + self.width / 2) / old[1]) / 2 * (new[1] - old[1]))

    @property
    def box(self) -> Box:
        bottom, right = math.ceil(self.top + self.height), math.ceil(self.left + self.width)
        return Box(math.floor(self.top), math.floor(self.left), bottom, right)


class Layer(NamedTuple):
    """A matte on the pixels of a box in a picture."""

    box: Box
    matte: np.ndarray

    @classmethod
    def of(cls, matte: np.ndarray, place: Place, shape: tuple[int, ...], margin: int = RIM) -> "Layer":
        box = place.box.grown(margin, shape)
        return cls(box, rendered(matte, place, box))

    @property
    def touched(self) -> np.ndarray:
        return self.matte[..., 3] > FAINT

    @property
    def opaque(self) -> np.ndarray:
        """What cannot be undone, with its soft edge."""
        alpha = self.matte[..., 3]
        return dilate(alpha > OPAQUE, 1) | dilate(alpha > OPAQUE, 2) & (alpha > 0.6)

    def undone(self, rgb: np.ndarray) -> np.ndarray:
        """The box's tones, from 0 to 1, as they were before the blend."""
        return (rgb - self.matte[..., :3]) / np.maximum(1 - self.matte[..., 3:], 1 - OPAQUE)


def rendered(matte: np.ndarray, place: Place, box: Box) -> np.ndarray:
    """A matte that lies at `place`, on the pixels of `box`."""
    down, across = matte.shape[0] / place.height, matte.shape[1] / place.width
    corner = (box.left - place.left) * across, (box.top - place.top) * down
    shown = cut(matte, Place(*corner, box.shape[1] * across, box.shape[0] * down), box.shape) * np.float32(
        place.opacity
    )
    alpha = shown[..., 3:].clip(0, 1)
    return np.dstack([shown[..., :3].clip(0, alpha), alpha])


def cut(image: np.ndarray, place: Place, shape: tuple[int, ...], border: int = cv2.BORDER_CONSTANT) -> np.ndarray:
    """The part of an H×W×C image at `place`, as float32 of this shape. Beyond the image it is zero."""
    exact = (place.height, place.width) == shape[:2] and place.left % 1 == place.top % 1 == 0
    reach = 0 if exact else math.ceil(3 * max(1, place.width / shape[1], place.height / shape[0]))
    top, left, bottom, right = np.add(place.box, (-reach, -reach, reach, reach)).tolist()
    inside = Box(top, left, bottom, right).grown(0, image.shape)
    if min(inside.shape) <= 0:
        return np.zeros((*shape[:2], image.shape[2]), np.float32)
    margins = inside.top - top, bottom - inside.bottom, inside.left - left, right - inside.right
    part = np.atleast_3d(cv2.copyMakeBorder(image[inside.slices].astype(np.float32), *margins, border))
    if exact:
        return part
    x, y = place.left - left, place.top - top
    area, size = (x, y, x + place.width, y + place.height), (shape[1], shape[0])
    planes = (Image.fromarray(plane).resize(size, Image.Resampling.LANCZOS, area) for plane in cv2.split(part))
    return np.dstack([np.asarray(plane) for plane in planes])
