"""Lettering: a small network marks the strokes, with their outlines and shadows, in each line of text."""

from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np

from unhole.detect import lines
from unhole.detect.marking import confirmed, logits
from unhole.geometry import Box, depth
from unhole.images import Picture
from unhole.images.tones import as_rgb
from unhole.pixels import resize
from unhole.runtime import WEIGHTS, models

ROOM = 1.2, 0.4  # heights added to a line's length and height, for punctuation, accents and shadows
HEIGHTS = 26, 56  # of a line, in pixels, at which its strokes are looked for
STROKE, FIRM, SURE = -1.7, 0.4, 1.5  # logits: a stroke is followed far into doubt, since a missed pixel leaves a trace
REACH = 0.15  # of a line's height: how far from what is firm, or else the grain of wood is followed too
LEAST_INK = 0.02  # of a line's area, or else it is not lettering that lies on the picture


def finder(model: str = "") -> Callable[[Picture], np.ndarray]:
    """`model` is the path of an exported stroke network of the user's own."""
    lines.model("det")
    network = models.load(Path(model) if model else WEIGHTS / "stroke-net.onnx", "strokes")
    return lambda picture: _strokes(network, as_rgb(picture))


def _strokes(network: models.Model, rgb: np.ndarray) -> np.ndarray:
    found, covered = np.zeros(rgb.shape[:2], bool), np.zeros(rgb.shape[:2], bool)
    for view, line in _candidates(rgb):
        x, y, wide, tall = cv2.boundingRect(line.corners(*ROOM))
        box = Box(y, x, y + tall, x + wide).grown(round(line.height / 3), found.shape)
        core, inside = (_area(line.corners(*room), box) for room in ((0, -0.3), ROOM))
        if covered[box.slices][core].all() or not lines.is_text(view, line):
            continue
        zoom = np.clip(line.height, *HEIGHTS) / line.height
        shape = tuple(max(1, round(side * zoom)) for side in box.shape)
        scores = logits(network, resize(rgb[box.slices], shape, cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC))
        scores = resize(scores, box.shape, cv2.INTER_LINEAR)
        if np.mean(scores[inside] > 0) >= LEAST_INK:
            likely = (scores > STROKE) & (depth(scores < FIRM) <= REACH * line.height)
            found[box.slices] |= inside & confirmed(scores, likely, lambda depths: SURE)
            covered[box.slices] |= inside
    return found


def _candidates(rgb: np.ndarray) -> Iterator[tuple[np.ndarray, lines.Line]]:
    """The detector goes mostly by brightness, so an orange date on grass is looked for again by its redness."""
    redness = cv2.transform(rgb, np.array([[1.5, -1, -0.5, 64]] * 3, np.float32))
    for view in (rgb, redness) if np.ptp(redness[::4, ::4, 0]) > 64 else (rgb,):
        yield from ((view, line) for line in lines.candidates(view))


def _area(corners: np.ndarray, box: Box) -> np.ndarray:
    area = np.zeros(box.shape, np.uint8)
    return cv2.fillConvexPoly(area, np.rint(corners - (box.left, box.top)).astype(np.int32), 1).view(bool)
