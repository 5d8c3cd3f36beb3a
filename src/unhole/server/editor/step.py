"""One change to a document, holding enough to be made again or taken back."""

import io
from typing import Any, NamedTuple

import imagecodecs
import numpy as np

from unhole.geometry import Box
from unhole.images import Reshape

HOLE, GUIDE, AVOID = np.uint8(1), np.uint8(2), np.uint8(4)  # the bits of a pixel's marks
NOWHERE = Box(0, 0, 0, 0)


class Fill(NamedTuple):
    hole: np.ndarray  # booleans over the step's box, as are the guides
    guides: np.ndarray
    before: np.ndarray  # the hole's pixels, N×C
    after: np.ndarray
    seed: np.ndarray  # of no dimensions


class Step(NamedTuple):
    box: Box
    flips: np.ndarray  # the bits of the marks that change, over the box
    fill: Fill | None = None
    reshape: Reshape | None = None  # of a job on the whole picture, which comes first; its fill has no `before`

    def packed(self) -> bytes:
        file = io.BytesIO()
        job: dict[str, Any] = {} if self.reshape is None else {"reshape": np.array(self.reshape)}
        np.savez(file, np.array(self.box), self.flips, *(self.fill or ()), **job)
        return bytes(imagecodecs.zstd_encode(file.getvalue(), 1))

    @classmethod
    def unpacked(cls, data: bytes) -> "Step":
        arrays = dict(np.load(io.BytesIO(imagecodecs.zstd_decode(data))))
        reshape = Reshape(*arrays.pop("reshape").tolist()) if "reshape" in arrays else None
        box, flips, *fill = arrays.values()
        return cls(Box(*box.tolist()), flips, Fill(*fill) if fill else None, reshape)


def union(first: Box, second: Box) -> Box:
    """The box round two, either of which may be empty."""
    return first.joined(second) if first.area and second.area else max(first, second, key=lambda box: box.area)


def extent(mask: np.ndarray, box: Box) -> Box:
    """Where in the picture a mask that lies over `box` is set."""
    return Box.around(mask).moved(box.top, box.left) if mask.any() else NOWHERE


def placed(mask: np.ndarray, box: Box, within: Box) -> np.ndarray:
    """A mask over `box`, as one over a box round it."""
    larger = np.zeros(within.shape, mask.dtype)
    larger[box.moved(-within.top, -within.left).slices] = mask
    return larger
