"""Read the dabs of colour that a user painted, on a transparent layer or on a copy of the photograph."""

import cv2
import numpy as np

from unhole.errors import UnholeError, warn
from unhole.images import Picture
from unhole.images.masks import AnyMask, check_aspect, decoded
from unhole.images.tones import Tones, bands
from unhole.jobs import chroma
from unhole.pixels import resize, times

VIVID = 0.035  # the chroma by which paint on an opaque picture differs from grey, and from the photograph's own tone


def read_hints(
    source: AnyMask, shape: tuple[int, ...], photograph: np.ndarray, max_pixels: int
) -> tuple[np.ndarray, np.ndarray] | None:
    """Where the paint is, and its chroma, at the size of `photograph`: a small RGB copy of a picture of this shape."""
    hints = decoded(source, "picture of hints", max_pixels)
    if not isinstance(hints, Picture) or hints.colour not in ("rgb", "grey"):
        raise UnholeError("The hints must be an RGB picture with dabs of colour, on transparent or on the photograph.")
    check_aspect(hints.pixels.shape[:2], (shape[0], shape[1]), "picture of hints")
    tones, size = Tones(hints), photograph.shape[:2]
    levels = np.concatenate([tones.to_bytes(hints.pixels[rows]) for rows in bands(hints.pixels.shape)])
    rgb = np.ascontiguousarray(np.broadcast_to(levels[..., : tones.count], (*levels.shape[:2], 3)))
    if hints.alpha is not None and levels[..., -1].min() < 128:
        cover = resize(alpha := levels[..., -1] / np.float32(255), size)
        paint = resize(times(rgb, alpha), size)
        colours = chroma.split(times(paint, 1 / (255 * cover.clip(1e-6))))[1]
        painted = (cover > 0.02) & _strongest(cover)
    else:
        colours = chroma.split(resize(rgb, size) / np.float32(255))[1]
        strength = np.linalg.norm(colours - chroma.split(photograph)[1], axis=2)
        painted = (strength > VIVID) & (np.linalg.norm(colours, axis=2) > VIVID) & _strongest(strength)
    if painted.any():
        return painted, colours
    warn("The hints hold no dabs of colour, so all the colours are guessed.")
    return None


def _strongest(paint: np.ndarray) -> np.ndarray:
    """Leaves out a dab's soft rim, where its colour is mixed with what lies under it."""
    return paint >= 0.93 * cv2.dilate(paint, np.ones((5, 5), np.uint8))
