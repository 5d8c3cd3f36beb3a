"""Scratches, cracks and dust, by a small network that reads the scan at its own resolution."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from unhole.detect.marking import confirmed, logits
from unhole.geometry import Box
from unhole.images import Picture
from unhole.images.tones import as_rgb
from unhole.methods import neural
from unhole.methods.registry import WEIGHTS

TILE, CONTEXT = 1024, 48  # pixels
LIKELY = -0.4  # the logit down to which a mark is followed
THIN, BROAD = 2.0, 5.5  # the logits that some part of it must reach: a broad mark made in error takes a real thing away


def finder(model: str = "") -> Callable[[Picture], np.ndarray]:
    """`model` is the path of an exported detector of the user's own."""
    network = neural.load(Path(model) if model else WEIGHTS / "scratch-net.onnx", "scratches")
    return lambda picture: _damage(network, as_rgb(picture))


def _damage(network: neural.Network, rgb: np.ndarray) -> np.ndarray:
    found = np.zeros(rgb.shape[:2], bool)
    for core, box in _tiles(found.shape):
        scores = logits(network, rgb[box.slices])
        tile = confirmed(scores, scores > LIKELY, lambda depths: np.interp(depths, (1, 2.5), (THIN, BROAD)))
        found[core.slices] = tile[core.moved(-box.top, -box.left).slices]
    return found


def _tiles(shape: tuple[int, ...]) -> Iterator[tuple[Box, Box]]:
    """Tiles of equal size, each without and with its context."""
    height, width = (16 * -(-side // (16 * -(-side // TILE))) for side in shape)
    for top in range(0, shape[0], height):
        for left in range(0, shape[1], width):
            core = Box(top, left, top + height, left + width).grown(0, shape)
            yield core, core.grown(CONTEXT, shape)
