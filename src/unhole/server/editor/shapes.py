"""Turn what the pointer drew into pixels."""

from typing import Annotated, Literal

import cv2
import numpy as np
from pydantic import BaseModel, Field

from unhole.geometry import Box, inside
from unhole.server.editor.step import NOWHERE

FRACTION = 4  # bits of a coordinate that lie below one pixel
FRAMED = 0.5  # of the picture: a loop that encloses more was painted along its frame, and means only that
Coordinate = Annotated[float, Field(ge=-(10**7), le=10**7)]


class Shape(BaseModel):
    """Points are x and y in the picture, from its top left corner. A rectangle is given by two opposite corners."""

    kind: Literal["stroke", "lasso", "rectangle", "object"]
    points: list[tuple[Coordinate, Coordinate]] = Field(min_length=1, max_length=50_000)
    size: float = Field(1, ge=1, le=10_000)  # a stroke's width


def rasterised(shape: Shape, within: Box, *, closes: int | None = None) -> tuple[Box, np.ndarray]:
    """A box in the picture, and which of its pixels the shape covers.

    With `closes`, a stroke also takes what it encloses once it has been widened by that margin.
    """
    points = np.array(shape.points)
    if shape.kind == "rectangle":
        points = points.round()
    reach = shape.size / 2 + 1 if shape.kind == "stroke" else 0
    (left, top), (right, bottom) = np.floor(points.min(0) - reach), np.ceil(points.max(0) + reach)
    box = Box(int(top), int(left), int(bottom), int(right)).grown(0, within.shape)
    if min(box.shape) <= 0:
        return NOWHERE, np.zeros((0, 0), bool)
    if shape.kind == "rectangle":
        return box, np.ones(box.shape, bool)
    if shape.kind == "lasso":
        outline = np.vstack([points, points[:1]])
        return box, _enclosed(outline, 1, box) | _drawn(outline, None, box).view(bool)
    covered = _drawn(points, round(shape.size), box).view(bool)
    if closes is not None and len(points) > 3:
        enclosed = _enclosed(points, round(shape.size) + 2 * closes, box)
        if np.count_nonzero(enclosed) < FRAMED * within.area:
            covered |= enclosed
    return box, covered


def _drawn(points: np.ndarray, width: int | None, box: Box) -> np.ndarray:
    """Ones along a path; or without a width, where a ray would cross it an odd number of times."""
    drawn = np.zeros(box.shape, np.uint8)
    # To OpenCV, whole numbers are the centres of pixels. A repeated point makes a lone one a dot.
    path = np.rint((np.vstack([points[:1], points]) - (box.left + 0.5, box.top + 0.5)) * 2**FRACTION).astype(np.int32)
    if width is None:
        return cv2.fillPoly(drawn, [path], 1, shift=FRACTION)
    return cv2.polylines(drawn, [path], False, 1, width, shift=FRACTION)


def _enclosed(points: np.ndarray, width: int, box: Box) -> np.ndarray:
    """The pixels of a box that a path shuts in, however often it goes round them, and wherever it closes."""
    gap = width // 2 + 2
    frame = Box(box.top - 2 * gap, box.left - 2 * gap, box.bottom + 2 * gap, box.right + 2 * gap)
    low, high = np.array([box.left, box.top]) - gap, np.array([box.right, box.bottom]) + gap
    # What strays far from the box is pressed onto a line round it, each segment bending where it crosses that line.
    starts, moves = points[:-1, None], np.diff(points, axis=0)[:, None]
    crossings = (np.array([low, high]) - starts) / np.where(moves == 0, 1, moves)
    shares = np.sort(np.pad(crossings.reshape(-1, 4).clip(0, 1), ((0, 0), (1, 1)), constant_values=(0, 1)))
    path = (starts + shares[..., None] * moves).reshape(-1, 2).clip(low, high)
    walls = _drawn(path[np.diff(path, axis=0, prepend=np.inf).any(1)], width, frame)
    cv2.floodFill(walls, None, (0, 0), 1)
    return walls[inside(box, frame)] == 0
