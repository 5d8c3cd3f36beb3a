"""One change to a document, holding enough to be made again or taken back."""

import io
from enum import IntEnum
from typing import Any, NamedTuple

import imagecodecs
import numpy as np

from unhole.geometry import Box
from unhole.images import Reshape

# The bits of a pixel's marks. PROPOSED goes with HOLE where the user did not draw it, and has yet to approve it.
HOLE, GUIDE, AVOID, PROPOSED = np.uint8(1), np.uint8(2), np.uint8(4), np.uint8(8)
NOWHERE = Box(0, 0, 0, 0)
# Format 1 stored arrays by position. Its arr_3 held the guide lines that a fill had used up.
FORMAT_1 = {"arr_0": "box", "arr_1": "flips", "arr_2": "hole", "arr_4": "before", "arr_5": "after", "arr_6": "seed"}


class Kind(IntEnum):
    """Histories store these numbers."""

    MARKS = 0
    FILL = 1
    JOB = 2  # on the whole picture
    REFILL = 3  # another fill of the last hole or border
    GIVE_BACK = 4  # pixels of the last fill return, because they are now protected


class Fill(NamedTuple):
    hole: np.ndarray  # booleans over the step's box
    before: np.ndarray  # the hole's pixels, N×C
    after: np.ndarray
    seed: int = 0
    origin: np.ndarray | None = None  # if it takes the place of earlier fills: the pixels before any of them


class Step(NamedTuple):
    box: Box
    flips: np.ndarray  # the bits of the marks that change, over the box
    fill: Fill | None = None
    reshape: Reshape | None = None  # of a job, which comes first; its fill has no `before`
    kind: Kind = Kind.MARKS

    def packed(self) -> bytes:
        """All but the kind."""
        parts: dict[str, Any] = {"box": self.box, "flips": self.flips, "reshape": self.reshape}
        parts |= self.fill._asdict() if self.fill else {}
        file = io.BytesIO()
        np.savez(file, **{name: part for name, part in parts.items() if part is not None})
        return bytes(imagecodecs.zstd_encode(file.getvalue(), 1))

    @classmethod
    def unpacked(cls, kind: Kind, data: bytes) -> "Step":
        stored = np.load(io.BytesIO(imagecodecs.zstd_decode(data)))
        parts = {FORMAT_1.get(name, name): part for name, part in stored.items()}
        reshape, fill = Reshape(*parts["reshape"].tolist()) if "reshape" in parts else None, None
        if "hole" in parts:
            fill = Fill(parts["hole"], parts["before"], parts["after"], int(parts["seed"]), parts.get("origin"))
        return cls(Box(*parts["box"].tolist()), parts["flips"], fill, reshape, kind)


def union(first: Box, second: Box) -> Box:
    """The box round two, either of which may be empty."""
    return first.joined(second) if first.area and second.area else max(first, second, key=lambda box: box.area)


def extent(mask: np.ndarray, box: Box) -> Box:
    """Where in the picture a mask that lies over `box` is set."""
    return Box.around(mask).moved(box.top, box.left) if mask.any() else NOWHERE
