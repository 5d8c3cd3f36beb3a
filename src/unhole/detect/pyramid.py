"""Run a marking network at several sizes of a picture, and join its answers.

The sizes are fixed, not fractions of the picture's own, so a print looks the same at any resolution of the scan.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from unhole.detect.marking import logits
from unhole.geometry import Box
from unhole.pixels import resize
from unhole.runtime.models import Model

SIDES = 256, 512, 1024, 2048  # of squares with the same areas
MOST_ZOOM = 2.0  # a small picture is enlarged, since hairlines then show better
DETAIL, DETAILED = 14, 3e-5  # a size is skipped unless this share of it differs by this many levels from the one below
DOUBT = 4.0  # logits: the most that one size can say against another, which may see a mark too fine or too broad for it
TILE, CONTEXT = 1024, 48  # pixels


def scores(network: Model, pictures: list[np.ndarray]) -> np.ndarray:
    """The logit of each pixel, at the last of these sizes. Few real things deceive it at every size."""
    joined = None
    for level in pictures:
        own = np.empty(level.shape[:2], np.float32)
        for core, box in _tiles(own.shape):
            own[core.slices] = logits(network, level[box.slices])[core.moved(-box.top, -box.left).slices]
        coarser = own if joined is None else resize(joined, own.shape, cv2.INTER_LINEAR)
        joined = (np.maximum(own, -DOUBT) + np.maximum(coarser, own - DOUBT)) / 2
    assert joined is not None
    return joined


def levels(rgb: np.ndarray) -> list[np.ndarray]:
    """The picture at each size that shows anything new, from the smallest."""
    side = np.sqrt(rgb.shape[0] * rgb.shape[1])
    sides = [min(one, side * share) for one, share in zip(SIDES, (MOST_ZOOM / 2, MOST_ZOOM), strict=False)]
    sides += [min(one, side) for one in SIDES[2:] if side > 0.6 * one]
    sized, source = [], rgb
    for zoom in np.divide(sides[::-1], side):
        shape = [max(1, round(zoom * length)) for length in rgb.shape[:2]]
        sized.append(resize(source, tuple(shape), cv2.INTER_CUBIC if zoom > 1 else cv2.INTER_AREA))
        source = rgb if zoom > 1 else sized[-1]
    while len(sized) > 2 and not _shows_more(*sized[:2]):
        del sized[0]
    return sized[::-1]


def _shows_more(fine: np.ndarray, coarse: np.ndarray) -> bool:
    fine, coarse = (cv2.cvtColor(level, cv2.COLOR_RGB2GRAY) for level in (fine, coarse))
    return bool(np.mean(cv2.absdiff(fine, resize(coarse, fine.shape, cv2.INTER_CUBIC)) > DETAIL) > DETAILED)


def _tiles(shape: tuple[int, ...]) -> Iterator[tuple[Box, Box]]:
    """Tiles of equal size, each without and with its context."""
    height, width = (16 * -(-side // (16 * -(-side // TILE))) for side in shape)
    for top in range(0, shape[0], height):
        for left in range(0, shape[1], width):
            core = Box(top, left, top + height, left + width).grown(0, shape)
            yield core, core.grown(CONTEXT, shape)
