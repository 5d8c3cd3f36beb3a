"""A second look at slanted lines, as of a watermark: the detector sees faint type far better when it lies level."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from unhole.detect import lines
from unhole.detect.lines import Line
from unhole.pixels import resize

HEIGHT = 30  # pixels to which a line is brought
REACH, ACROSS = 12, 4.25  # heights that are searched beyond each of its ends, and across it
SLANTS = 8, 70  # degrees
TURNS, SIDE = (-30, 30), 640  # of the whole picture, and the side of a square with the area that it then has


class Strip(NamedTuple):
    """A part of a picture, turned so that a line lies level."""

    rgb: np.ndarray
    back: np.ndarray  # the affine map from it to the picture

    @classmethod
    def along(cls, rgb: np.ndarray, line: Line, height: float, longer: float, higher: float) -> "Strip":
        """With the line this many pixels high, and so many heights of extra room."""
        zoom, corners = height / line.height, line.corners(longer, higher)
        size = round((line.length + longer * line.height) * zoom), round((1 + higher) * height)
        size = max(size[0], 1), max(size[1], 1)
        fine = min(max(1, round(1 / zoom)), 4)  # warping only samples, so the rest is left to a resize
        ends = np.array([(0, size[1]), (0, 0), (size[0], 0)], np.float32)
        matrix = cv2.getAffineTransform(corners[:3], fine * ends - 0.5)
        kind = cv2.INTER_CUBIC if zoom > 0.7 else cv2.INTER_LINEAR
        turned = cv2.warpAffine(rgb, matrix, (fine * size[0], fine * size[1]), None, kind, cv2.BORDER_REPLICATE)
        return cls(resize(turned, size[::-1]), cv2.getAffineTransform(ends - 0.5, corners[:3]))

    def placed(self, line: Line) -> Line:
        """One of its own lines, in the picture."""
        zoom, turn = np.hypot(*self.back[:, 0]), np.degrees(np.arctan2(self.back[1, 0], self.back[0, 0]))
        return Line(
            self.back @ [*line.centre, 1], line.length * zoom, line.height * zoom, line.angle + turn, line.score
        )


def hints(rgb: np.ndarray) -> Iterator[Line]:
    """Lines that the detector sees once the whole picture is turned, either way."""
    height, width = rgb.shape[:2]
    if max(height, width) > 3 * min(height, width):
        return
    zoom = min(SIDE / math.sqrt(height * width), 1.6)
    for angle in TURNS:
        cos, sin = np.abs([math.cos(math.radians(angle)), math.sin(math.radians(angle))])
        sides = 0.9 * (width * cos + height * sin), 0.9 * (width * sin + height * cos)
        turned = Strip.along(rgb, Line(np.array([width, height]) / 2, *sides, angle, 0), zoom * sides[1], 0, 0)
        yield from (turned.placed(line) for line in lines.detected(turned.rgb, 1) if abs(line.angle) < 25)


def is_slanted(line: Line) -> bool:
    return SLANTS[0] < abs(line.angle) < SLANTS[1] and line.length > 1.5 * line.height


def levelled(rgb: np.ndarray, hint: Line) -> Iterator[Line]:
    """The text that runs through a hint, however far. Its words are joined, since those between may be too faint."""
    strip = Strip.along(rgb, hint, HEIGHT, 2 * REACH, ACROSS - 1)
    words, middle = list[Line](), len(strip.rgb) / 2
    for view in (strip.rgb, _lightened(strip.rgb)):
        level = [line for line in lines.detected(view, 1) if abs(line.angle) < 15 and line.score >= lines.LEAST]
        level = [
            line for line in level if abs(line.centre[1] - middle) < 1.2 * HEIGHT and 0.4 < line.height / HEIGHT < 2
        ]
        if words or any(lines.is_text(view, line) for line in level):
            words += level
    if words:
        best = max(words, key=lambda line: line.length * line.score)
        rise = np.tan(np.radians(best.angle))
        words = [one for one in words if abs((one.centre - best.centre) @ (-rise, 1)) < 0.4 * best.height]
        left, right = (
            pick(one.centre[0] + side * one.length / 2 for one in words) for pick, side in ((min, -1), (max, 1))
        )
        centre = best.centre + ((left + right) / 2 - best.centre[0]) * np.array([1, rise])
        yield strip.placed(best._replace(centre=centre, length=right - left))


def _lightened(rgb: np.ndarray) -> np.ndarray:
    """As dark ink: the share of the way to white by which thin strokes stand out from their ground."""
    least = rgb.min(2)
    ground = cv2.morphologyEx(least, cv2.MORPH_OPEN, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7)))
    alpha = (least - ground) / (np.float32(275) - ground)
    return cv2.cvtColor((255 * (1 - 2 * alpha).clip(0)).astype(np.uint8), cv2.COLOR_GRAY2RGB)
