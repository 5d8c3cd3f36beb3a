"""From a window to features on which to match patches, and from a field of matches back to a fill."""

import cv2
import numpy as np

from unhole.geometry import depth, dilate
from unhole.methods.patch.features import describe, exposure
from unhole.methods.patch.field import Field
from unhole.methods.smooth.push_pull import push_pull
from unhole.methods.smooth.pyramid import Level
from unhole.pixels import channel_mean, put, sample, times, within_known

FADE = 24  # pixels over which a step at the rim is spread


def described(level: Level, texture: float) -> Level:
    """Colour and, times `texture`, the local mean size of the gradient, which survives reduction as detail does not."""
    image, hole = level
    gain, offset = exposure(sample(image, ~hole))
    texture *= max(1, float(depth(hole).max()) / 64) ** 0.5  # the more a hole is reduced, the more detail is lost
    grey, sound = channel_mean(image), (~dilate(hole, 1)).astype(np.float32)
    slopes = sum(np.abs(cv2.filter2D(grey, -1, np.array(step, np.float32))) for step in ([[1, -1]], [[1], [-1]]))
    grain = cv2.blur(slopes * sound, (5, 5)) / np.maximum(cv2.blur(sound, (5, 5)), 1e-3)
    features = describe(image, cv2.convertScaleAbs(grain, alpha=gain * texture), gain, offset)
    return Level(features.astype(np.float32), hole)


def assemble(field: Field, level: Level) -> np.ndarray:
    """The image with its hole blended from the field's sources, at their own contrast, and with no step at the rim."""
    image, area = level.image.copy(), field.box.slices
    inside = level.hole[area]
    image[area] = push_pull(image[area], ~inside)  # where known patches are scarce, sources overlap the hole
    coarse = cv2.GaussianBlur(image, (0, 0), 1.5).reshape(image.shape)
    estimate = field.blend(coarse)[0] + field.copy(image - coarse)
    estimate += times(push_pull(image[area] - estimate, dilate(inside, 1) & ~inside), np.exp(-depth(inside) / FADE))
    put(image[area], estimate, inside)
    return within_known(image, level.hole)
