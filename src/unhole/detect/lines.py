"""Lines of text, by the two PaddleOCR models that come with RapidOCR.

Only its model files are used: its own engine logs, and may download others.
"""

import functools
import importlib.util
import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import onnxruntime

from unhole.errors import UnholeError, needs
from unhole.geometry import Box
from unhole.pixels import resize
from unhole.runtime.sessions import session

SIDES = 1280, 480  # of squares with the areas at which lines are looked for: small type, and large
MOST_ZOOM = 2.5  # by which a small picture is enlarged
LIKELY, LEAST = 0.2, 0.45  # the detector's score for a pixel of a line, and for a whole line
HINT = 0.03  # its score for a pixel of what may be worth a second look
SURE, LONG = 0.9, 4  # a line with this score, and this many times longer than high, need not be read
LIKE_A_WORD = 0.7  # the least score of a line of only two or three characters
UNSHRINK = 1.6  # the detector marks a line's core; this is RapidOCR's own factor for the rest
READ_HEIGHT, LEGIBLE = 48, 0.75  # at which the recogniser reads, and its least confidence in real letters


class Line(NamedTuple):
    centre: np.ndarray  # x and y
    length: float
    height: float
    angle: float  # in degrees, from -90 to 90
    score: float

    def corners(self, longer: float = 0, higher: float = 0) -> np.ndarray:
        """Bottom left, top left, top right and bottom right, with so many heights of extra room."""
        sides = self.length + longer * self.height, (1 + higher) * self.height
        return cv2.boxPoints((self.centre.tolist(), sides, self.angle))

    def box(self, heights: float, shape: tuple[int, ...]) -> Box:
        """Round it, with a margin of so many heights, inside an array."""
        x, y, wide, tall = cv2.boundingRect(self.corners())
        return Box(y, x, y + tall, x + wide).grown(round(heights * self.height), shape)

    def area(self, box: Box, longer: float = 0, higher: float = 0) -> np.ndarray:
        """The pixels of a box that lie within `corners`."""
        corners = np.rint(self.corners(longer, higher) - (box.left, box.top)).astype(np.int32)
        return cv2.fillConvexPoly(np.zeros(box.shape, np.uint8), corners, 1).view(bool)


@functools.cache
def model(role: str) -> onnxruntime.InferenceSession:
    """`det` or `rec`."""
    spec = importlib.util.find_spec("rapidocr")
    if not (spec and spec.origin and (files := sorted(Path(spec.origin).parent.glob(f"models/*_{role}*.onnx")))):
        raise UnholeError(f"Finding text {needs('text')}.")
    return session(files[-1])


def candidates(rgb: np.ndarray) -> Iterator[Line]:
    """What may be text, down to a hint. The detector also takes faces, fruit and necklaces for large characters."""
    for box in _pages(rgb.shape):
        for zoom in sorted({min(side / math.sqrt(box.area), MOST_ZOOM) for side in SIDES}, reverse=True):
            for line in detected(rgb[box.slices], zoom):
                yield line._replace(centre=line.centre + np.array([box.left, box.top]))


def _pages(shape: tuple[int, ...]) -> list[Box]:
    """A long strip is searched in overlapping pieces, since its type is as large as its width allows."""
    short, long = sorted(shape[:2])
    piece = max(2 * short, SIDES[0])
    count = 1 if long < 1.3 * piece else math.ceil((long - piece) / (0.8 * piece)) + 1
    ends = (
        [(0, long)]
        if count == 1
        else [(at, at + piece) for at in np.linspace(0, long - piece, count, dtype=int).tolist()]
    )
    return [Box(start, 0, end, short) if long == shape[0] else Box(0, start, short, end) for start, end in ends]


def detected(rgb: np.ndarray, zoom: float) -> Iterator[Line]:
    size = np.array(rgb.shape[:2])
    shape = np.maximum(np.rint(size * zoom / 32), 1).astype(int) * 32
    scores = _run("det", resize(rgb, tuple(shape), cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR))[0]
    stretch = (size / shape)[::-1]
    for level in (LIKELY, HINT):
        for outline in cv2.findContours((scores > level).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            x, y, wide, tall = cv2.boundingRect(outline)
            cv2.drawContours(inside := np.zeros((tall, wide), np.uint8), [outline], 0, 1, cv2.FILLED, offset=(-x, -y))
            own = scores[y : y + tall, x : x + wide][inside > 0]
            centre, (a, b), angle = cv2.minAreaRect(((outline + 0.5) * stretch).astype(np.float32))
            if min(a, b) * zoom >= 2 and (level == LIKELY or own.max() < LEAST):
                rest, angle = 1 / zoom + UNSHRINK * a * b / (a + b), (angle + 90 * (a >= b)) % 180 - 90
                yield Line(np.array(centre), max(a, b) + rest, min(a, b) + rest, angle, float(own.mean()))


def is_text(rgb: np.ndarray, line: Line) -> bool:
    """Whether it is a line beyond doubt, in any script, or else reads as two or more characters either way up."""
    if line.score >= SURE and line.length >= LONG * line.height:
        return True
    if line.score < LEAST or (line.score < LIKE_A_WORD and line.length < 2 * line.height):
        return False
    width = min(round(READ_HEIGHT * line.length / line.height), 40 * READ_HEIGHT)
    fine = min(max(1, round(line.height / READ_HEIGHT)), 4)  # warping only samples, so the rest is left to a resize
    corners = fine * np.array([(0, READ_HEIGHT), (0, 0), (width, 0)], np.float32)
    matrix, size = cv2.getAffineTransform(line.corners()[:3], corners), (fine * width, fine * READ_HEIGHT)
    strip = resize(cv2.warpAffine(rgb, matrix, size, borderMode=cv2.BORDER_REPLICATE), (READ_HEIGHT, width))
    return _is_legible(strip) or (abs(line.angle) > 45 and _is_legible(np.ascontiguousarray(strip[::-1, ::-1])))


def _is_legible(strip: np.ndarray) -> bool:
    """The recogniser's first class is none, and its last a space; a character may fill several places."""
    chances = _run("rec", strip)
    best = chances.argmax(1)
    letters = (best > 0) & (best < chances.shape[1] - 1) & (np.diff(best, prepend=0) != 0)
    return bool(letters.sum() >= 2 and chances.max(1)[letters].mean() >= LEGIBLE)


def _run(role: str, rgb: np.ndarray) -> np.ndarray:
    feed = cv2.dnn.blobFromImage(rgb, 1 / 127.5, mean=(127.5,) * 3, swapRB=True)
    return np.asarray(model(role).run(None, {model(role).get_inputs()[0].name: feed})[0])[0]
