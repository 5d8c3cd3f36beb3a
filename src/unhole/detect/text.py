"""Lettering: a small network marks the strokes, with their outlines and shadows, in each line of text."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from unhole.detect import faint, lines
from unhole.detect.lettering import Blank, Lettering
from unhole.detect.lines import Line
from unhole.detect.marking import confirmed, logits
from unhole.detect.paper import ink_of
from unhole.geometry import Box, depth, dilate
from unhole.images import Picture
from unhole.images.tones import as_rgb
from unhole.overlays.bars import bar_behind
from unhole.overlays.layers import Layer
from unhole.runtime import WEIGHTS, models

ROOM = 1.2, 0.4  # heights added to a line's length and height, for punctuation, accents and shadows
HEIGHTS = 26, 56  # of a line, in pixels, at which its strokes are looked for
STROKE, FIRM, SURE = -1.7, 0.4, 1.5  # logits: a stroke is followed far into doubt, since a missed pixel leaves a trace
REACH = 0.15  # of a line's height: how far from what is firm, or else the grain of wood is followed too
LEAST_INK = 0.02  # of a line's area, or else it is not lettering that lies on the picture
SECOND_LOOKS = 4  # at hints that come to nothing
FAINT = 0.6  # logits added in a slanted line, which is likely a watermark that hardly shows in places


class Reader:
    def __init__(self, model: str = "") -> None:
        """`model` is the path of an exported stroke network of the user's own."""
        lines.model("det")
        self.network = models.load(Path(model) if model else WEIGHTS / "stroke-net.onnx", "strokes")

    def __call__(self, picture: Picture) -> Lettering:
        rgb = as_rgb(picture)
        strokes, covered = np.zeros((2, *rgb.shape[:2]), bool)
        found = []
        for line, lift in _lines(rgb, covered):
            box = line.box(1, rgb.shape)
            if min(box.shape) > 0 and (marked := self._strokes(rgb, line, box, lift)) is not None:
                strokes[box.slices] |= marked
                covered[box.slices] |= line.area(box, *ROOM)
                found.append(line)
        blanks = _keep_to_letters(rgb, found, strokes)
        bars = _bars(rgb, found) if picture.colour in ("grey", "rgb") else []
        for bar in bars:  # undoing it magnifies whatever is left of the letters
            strokes[bar.box.slices] = dilate(strokes[bar.box.slices], 1 if picture.lossless else 2)
        return Lettering(strokes, bars, blanks)

    def _strokes(self, rgb: np.ndarray, line: Line, box: Box, lift: float) -> np.ndarray | None:
        upright = line._replace(angle=0) if abs(line.angle) < 1 else line
        strip = faint.Strip.along(rgb, upright, float(np.clip(line.height, *HEIGHTS)), 2, 1.2)
        back = strip.back - [(0, 0, box.left), (0, 0, box.top)]
        scores = cv2.warpAffine(logits(self.network, strip.rgb), back, box.shape[::-1], borderValue=(-9,))
        inside = line.area(box, *ROOM)
        if not inside.any() or np.mean(scores[inside] > 0) < LEAST_INK:
            return None
        scores += lift * line.area(box)
        likely = (scores > STROKE) & (depth(scores < FIRM) <= REACH * line.height)
        return inside & confirmed(scores, likely, lambda depths: SURE)


def _lines(rgb: np.ndarray, covered: np.ndarray) -> Iterator[tuple[Line, float]]:
    """Those that add to what the caller has covered, each with what to add to its logits.

    The detector goes mostly by brightness, so an orange date on grass is looked for again by its redness.
    """

    def share(line: Line, mask: np.ndarray) -> float:
        box = line.box(0, rgb.shape)
        core = mask[box.slices][line.area(box, 0, -0.3)] if min(box.shape) > 0 else np.ones(0)
        return float(core.mean()) if core.size else 1

    redness, hints = cv2.transform(rgb, np.array([[1.5, -1, -0.5, 64]] * 3, np.float32)), list(faint.hints(rgb))
    for view in (rgb, redness) if np.ptp(redness[::4, ::4, 0]) > 64 else (rgb,):
        for line in lines.candidates(view):
            hints.append(line)
            if share(line, covered) < 1 and lines.is_text(view, line):
                yield line, 0
    seen, misses = np.zeros_like(covered), 0
    for hint in sorted(filter(faint.is_slanted, hints), key=lambda line: -line.score * line.length / line.height):
        if misses < SECOND_LOOKS and share(hint, seen) < 0.5:
            found = list(faint.levelled(rgb, hint))
            misses += not found
            yield from ((line, FAINT) for line in found)
            for line in (hint, *found):
                if min((box := line.box(0, rgb.shape)).shape) > 0:
                    seen[box.slices] |= line.area(box)


def _keep_to_letters(rgb: np.ndarray, found: list[Line], strokes: np.ndarray) -> list[Blank]:
    """On paper, add all the ink of the letters, and take out the drawing, but for where a letter touches it."""
    lettered, cores, letters = np.zeros((3, *strokes.shape), bool)
    for line in found:
        box = line.box(1, rgb.shape)
        lettered[box.slices] |= line.area(box, 0.4, 0.3)
        cores[box.slices] |= line.area(box, -0.2, -0.2)
    blanks = []
    for line in found:
        if ink := ink_of(rgb, line, lettered):
            letters[ink.box.slices] |= ink.letters
            rules = [
                np.ones(shape, np.uint8) for shape in ((1, round(1.3 * line.height)), (round(1.3 * line.height), 1))
            ]
            straight = np.any([cv2.morphologyEx(ink.drawing.view(np.uint8), cv2.MORPH_OPEN, one) for one in rules], 0)
            kept = dilate(straight, 1) | dilate(ink.drawing, 1) & ~cores[ink.box.slices]
            strokes[ink.box.slices] &= ~(kept & line.area(ink.box, 2, 1))
            if ink.paper:
                mask = (ink.letters | strokes[ink.box.slices] & line.area(ink.box, *ROOM)) & ~dilate(ink.drawing, 1)
                part = Box.around(mask)
                blanks.append(Blank(part.moved(ink.box.top, ink.box.left), mask[part.slices].copy(), ink.paper))
    strokes |= letters
    return blanks


def _bars(rgb: np.ndarray, found: list[Line]) -> list[Layer]:
    bars: list[Layer] = []
    for line in sorted((line for line in found if abs(line.angle) < 3), key=lambda line: -line.length):
        x, y = line.centre
        if any(bar.box.left < x < bar.box.right and bar.box.top < y < bar.box.bottom for bar in bars):
            continue
        if min((box := line.box(0, rgb.shape)).shape) > 4 and (bar := bar_behind(rgb, box)):
            bars.append(bar)
    return bars
