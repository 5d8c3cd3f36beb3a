"""Run a network that marks pixels."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import cv2
import numpy as np

from unhole.geometry import Box, components
from unhole.methods.base import Request

if TYPE_CHECKING:
    from unhole.methods.neural import Network

TILE, CONTEXT = 1024, 48  # pixels


def marked(network: "Network", rgb: np.ndarray, least: float, sure: float) -> np.ndarray:
    """What is `confirmed` in a picture of any size. Memory goes by the tile."""
    found = np.zeros(rgb.shape[:2], bool)
    for core, box in _tiles(found.shape):
        tile = confirmed(logits(network, rgb[box.slices]), least, sure)
        found[core.slices] = tile[core.moved(-box.top, -box.left).slices]
    return found


def confirmed(scores: np.ndarray, least: float, sure: float) -> np.ndarray:
    """Each patch of pixels whose logits pass `least`, if somewhere in it they pass `sure`."""
    labels, patches = components(scores > least)
    kept = np.zeros(len(patches) + 1, bool)
    kept[labels[scores > sure]] = True
    return kept[labels]


def logits(network: "Network", rgb: np.ndarray) -> np.ndarray:
    height, width = rgb.shape[:2]
    multiple = network.traits.multiple
    padded = cv2.copyMakeBorder(rgb, 0, -height % multiple, 0, -width % multiple, cv2.BORDER_REFLECT)
    request = Request(padded * np.float32(1 / 255), np.zeros(padded.shape[:2], bool))
    return network.run(request)["marked"][0, 0, :height, :width]


def _tiles(shape: tuple[int, ...]) -> Iterator[tuple[Box, Box]]:
    """Tiles of equal size, each without and with its context."""
    height, width = (16 * -(-side // (16 * -(-side // TILE))) for side in shape)
    for top in range(0, shape[0], height):
        for left in range(0, shape[1], width):
            core = Box(top, left, top + height, left + width).grown(0, shape)
            yield core, core.grown(CONTEXT, shape)
