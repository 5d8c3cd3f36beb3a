"""Scratches, cracks and dust, by a small network that reads the scan at its own resolution."""

from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np

from unhole.detect.marking import confirmed, logits
from unhole.geometry import Box, components
from unhole.images import Picture
from unhole.images.tones import as_rgb
from unhole.pixels import resize
from unhole.runtime import WEIGHTS, models

TILE, CONTEXT = 1024, 48  # pixels
LIKELY = -0.3  # the logit down to which a mark is followed
# Mean depths of a mark, and the logits that some part of it must then reach. A broad mark made in error takes a real
# thing away, so more is asked of it; at half the size, hardly any passes.
Bar = tuple[tuple[float, float], tuple[float, float]]
FULL: Bar = (1, 2.5), (1.5, 5)
HALF: Bar = (1.2, 1.6), (2, 10)
EASE = {"low": -1.5, "normal": 0.0, "high": 1.0}
MISSED = 0.2  # a mark found at half the size is added if less than this share of it was found at full size


def finder(detail: str = "") -> Callable[[Picture], np.ndarray]:
    """`detail` is a sensitivity, the path of an exported detector of the user's own, or both with a colon between."""
    first, _, rest = detail.partition(":")
    ease, model = (EASE[first], rest) if first in EASE else (0.0, detail)
    network = models.load(Path(model) if model else WEIGHTS / "scratch-net.onnx", "scratches")
    return lambda picture: _damage(network, as_rgb(picture), ease)


def _damage(network: models.Model, rgb: np.ndarray, ease: float) -> np.ndarray:
    """A torn crack has so much detail of its own that it passes for a twig, until it is seen at half the size."""
    fine, (height, width) = _marks(network, rgb, FULL, ease), rgb.shape[:2]
    half = _marks(network, resize(rgb, (-(-height // 2), -(-width // 2))), HALF, ease)
    labels, marks = components(half)
    seen = np.bincount(labels[half], resize(fine * np.uint8(255), half.shape)[half], len(marks) + 1) / 255
    missed = (seen < MISSED * np.bincount(labels[half], minlength=len(marks) + 1))[labels]
    return fine | (resize(missed * np.uint8(255), fine.shape, cv2.INTER_LINEAR) > 127)


def _marks(network: models.Model, rgb: np.ndarray, bar: Bar, ease: float) -> np.ndarray:
    found = np.zeros(rgb.shape[:2], bool)
    for core, box in _tiles(found.shape):
        scores = logits(network, rgb[box.slices])
        tile = confirmed(scores, scores > LIKELY, lambda depths: np.interp(depths, *bar) - ease)
        found[core.slices] = tile[core.moved(-box.top, -box.left).slices]
    return found


def _tiles(shape: tuple[int, ...]) -> Iterator[tuple[Box, Box]]:
    """Tiles of equal size, each without and with its context."""
    height, width = (16 * -(-side // (16 * -(-side // TILE))) for side in shape)
    for top in range(0, shape[0], height):
        for left in range(0, shape[1], width):
            core = Box(top, left, top + height, left + width).grown(0, shape)
            yield core, core.grown(CONTEXT, shape)
