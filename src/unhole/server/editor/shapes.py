"""Turn what the pointer drew into pixels."""

from typing import Annotated, Literal

import cv2
import numpy as np
from pydantic import BaseModel, Field

from unhole.geometry import Box
from unhole.server.editor.step import NOWHERE

FRACTION = 4  # bits of a coordinate that lie below one pixel
Coordinate = Annotated[float, Field(ge=-(10**7), le=10**7)]


class Shape(BaseModel):
    """Points are x and y in the picture, from its top left corner. A rectangle is given by two opposite corners."""

    kind: Literal["stroke", "lasso", "rectangle", "object"]
    points: list[tuple[Coordinate, Coordinate]] = Field(min_length=1, max_length=50_000)
    size: float = Field(1, ge=1, le=10_000)  # a stroke's width


def rasterised(shape: Shape, within: Box) -> tuple[Box, np.ndarray]:
    """A box in the picture, and which of its pixels the shape covers."""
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
    covered = np.zeros(box.shape, np.uint8)
    # To OpenCV, whole numbers are the centres of pixels. A repeated point makes a lone one a dot.
    path = np.rint((np.vstack([points[:1], points]) - (box.left + 0.5, box.top + 0.5)) * 2**FRACTION).astype(np.int32)
    if shape.kind == "stroke":
        cv2.polylines(covered, [path], False, 1, round(shape.size), shift=FRACTION)
    else:
        cv2.fillPoly(covered, [path], 1, shift=FRACTION)
    return box, covered.view(bool)
