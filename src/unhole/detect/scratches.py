"""Scratches, cracks and specks. A small network proposes marks, which are judged in the light of the whole picture."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from unhole.detect import pyramid, verdict
from unhole.detect.tramlines import tramlines
from unhole.images import Picture
from unhole.images.tones import as_rgb
from unhole.pixels import resize
from unhole.runtime import WEIGHTS, models


class Caution(NamedTuple):
    evidence: float  # what a picture must show before any of the network's marks is believed
    bar: float  # logits that are added to all that is asked of a mark


CAUTIONS = {"low": Caution(0.6, 1.0), "normal": Caution(0.25, 0.0), "high": Caution(0.0, -1.0)}
SURE_LINE, LINE_AMID_CRACKS, LINE_AMID_LINES = 1.5, 0.0, -2.5  # the logits that are asked of a straight scratch
UNTOUCHED = 0.2  # of the contrast of the line beside it


def finder(detail: str = "") -> Callable[[Picture], np.ndarray]:
    """`detail` is a sensitivity, the path of an exported detector of the user's own, or both with a colon between."""
    first, _, rest = detail.partition(":")
    caution, model = (CAUTIONS[first], rest) if first in CAUTIONS else (CAUTIONS["normal"], detail)
    network = models.load(Path(model) if model else WEIGHTS / "scratch-net.onnx", "scratches")
    return lambda picture: _damage(network, as_rgb(picture), caution)


def _damage(network: models.Model, rgb: np.ndarray, caution: Caution) -> np.ndarray:
    levels = pyramid.levels(rgb)
    scores = pyramid.scores(network, levels)
    evidence = verdict.evidence(scores, levels[-1])
    is_damaged = evidence > caution.evidence
    found = _sized(verdict.believed(scores - caution.bar, evidence) if is_damaged else np.zeros((1, 1), bool), rgb)
    if is_damaged and len(scores) >= len(rgb):
        found &= ~_beside_hairlines(found, cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY))

    grey = cv2.cvtColor(min(rgb, levels[-1], key=np.size), cv2.COLOR_RGB2GRAY)
    lines, straight = tramlines(grey), np.zeros(grey.shape, bool)
    has_sure = any(line.odds > SURE_LINE + caution.bar for line in lines)
    if has_sure or is_damaged:
        for line in lines:
            if line.odds > (LINE_AMID_LINES if has_sure else LINE_AMID_CRACKS) + caution.bar:
                straight[line.pixels] = True
        found |= _sized(straight, rgb)
    return found


def _sized(marks: np.ndarray, like: np.ndarray) -> np.ndarray:
    way = cv2.INTER_AREA if len(marks) > len(like) else cv2.INTER_LINEAR
    return resize(marks * np.uint8(255), like.shape, way) > 127


def _beside_hairlines(marks: np.ndarray, grey: np.ndarray) -> np.ndarray:
    """The network draws no line under two or three pixels wide. Beside a crisp one, these pixels are untouched."""
    contrast, square = cv2.absdiff(grey, cv2.medianBlur(grey, 11)), np.ones((5, 5), np.uint8)
    broad = cv2.morphologyEx(marks.view(np.uint8), cv2.MORPH_OPEN, square)
    return (broad == 0) & (contrast < UNTOUCHED * cv2.dilate(contrast, square[:3, :3]))
