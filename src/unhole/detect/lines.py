"""Lines of text, by the two PaddleOCR models that come with RapidOCR.

Only its model files are used: its own engine logs, and may download others.
"""

import functools
import importlib.util
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import onnxruntime

from unhole.errors import UnholeError, needs
from unhole.pixels import resize
from unhole.runtime.sessions import session

SIDES = 1280, 480  # of squares with the areas at which lines are looked for: small type, and large
MOST_ZOOM = 2.5  # by which a small picture is enlarged
LIKELY, LEAST = 0.2, 0.45  # the detector's score for a pixel of a line, and for a whole line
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


@functools.cache
def model(role: str) -> onnxruntime.InferenceSession:
    """`det` or `rec`."""
    spec = importlib.util.find_spec("rapidocr")
    if not (spec and spec.origin and (files := sorted(Path(spec.origin).parent.glob(f"models/*_{role}*.onnx")))):
        raise UnholeError(f"Finding text {needs('text')}.")
    return session(files[-1])


def candidates(rgb: np.ndarray) -> Iterator[Line]:
    """What may be text. The detector also takes faces, fruit and necklaces for single large characters."""
    size = np.array(rgb.shape[:2])
    for zoom in sorted({min(side / np.sqrt(size.prod()), MOST_ZOOM) for side in SIDES}, reverse=True):
        shape = np.maximum(np.rint(size * zoom / 32), 1).astype(int) * 32
        scores = _run("det", resize(rgb, tuple(shape), cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR))[0]
        cores, stretch = (scores > LIKELY).view(np.uint8), (size / shape)[::-1]
        for outline in cv2.findContours(cores, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            x, y, wide, tall = cv2.boundingRect(outline)
            cv2.drawContours(inside := np.zeros((tall, wide), np.uint8), [outline], 0, 1, cv2.FILLED, offset=(-x, -y))
            score = float(scores[y : y + tall, x : x + wide][inside > 0].mean())
            centre, (a, b), angle = cv2.minAreaRect(((outline + 0.5) * stretch).astype(np.float32))
            if min(a, b) * zoom >= 2 and score >= LEAST:
                rest, angle = 1 / zoom + UNSHRINK * a * b / (a + b), (angle + 90 * (a >= b)) % 180 - 90
                yield Line(np.array(centre), max(a, b) + rest, min(a, b) + rest, angle, score)


def is_text(rgb: np.ndarray, line: Line) -> bool:
    """Whether it is a line beyond doubt, in any script, or else reads as two or more characters either way up."""
    if line.score >= SURE and line.length >= LONG * line.height:
        return True
    if line.score < LIKE_A_WORD and line.length < 2 * line.height:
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
