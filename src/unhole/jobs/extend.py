"""Continue a picture past its borders."""

import dataclasses
import math
import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from unhole.errors import TooLarge, UnholeError
from unhole.geometry import Box
from unhole.images import MAX_PIXELS, Edit, Picture, Reshape
from unhole.images.formats import JPEG
from unhole.jobs.filling import FillingJob
from unhole.jobs.marks import read_mark
from unhole.parameters import Extending
from unhole.pipeline.fill import fill_in_place
from unhole.pipeline.marks import Marks

Aspect = str | float | tuple[float, float]
STEP, LEAST_STEP = 0.25, 48  # a border is added at once up to this share of what there is, or this many pixels


@dataclass(frozen=True, kw_only=True)
class Extend(Extending, FillingJob):
    on_blocks: bool = False  # reach the aspect with margins that let a JPEG keep its blocks

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.aspect is not None and _ratio(self.aspect) and any((self.left, self.top, self.right, self.bottom)):
            raise UnholeError("Give margins or an aspect ratio, not both.")
        _ = self.filler  # a wrong name or option shows now

    def saved_as(self, suffix: str) -> Self:
        return dataclasses.replace(self, on_blocks=suffix.lower() in JPEG.suffixes)

    def __call__(self, picture: Picture, mask: None = None, max_pixels: int = MAX_PIXELS) -> Edit:
        reshape, (height, width) = self._margins(picture), picture.pixels.shape[:2]
        shape = height + reshape.top + reshape.bottom, width + reshape.left + reshape.right
        if (area := math.prod(shape)) > max_pixels:
            raise TooLarge(
                f"The result would have {shape[1]}×{shape[0]} pixels, over the limit of {max_pixels:,}.", area
            )
        avoid = read_mark(self.avoid, "avoid mask", picture, max_pixels)
        avoid = None if avoid is None else reshape.padded(avoid)
        pixels, added = reshape.pixels(picture), np.ones(shape, bool)
        known = Box(0, 0, height, width).moved(reshape.top, reshape.left)
        added[known.slices] = False
        pending = added.copy()
        while known.shape != shape:
            down, across = (max(LEAST_STEP, round(STEP * side)) for side in known.shape)
            known = Box(known.top - down, known.left - across, known.bottom + down, known.right + across).grown(
                0, shape
            )
            part = dataclasses.replace(picture, pixels=pixels[known.slices], wraps=False)
            marks = Marks(pending[known.slices].copy(), avoid=None if avoid is None else avoid[known.slices].copy())
            fill_in_place(part, marks, self.filler, int(self.seed))
            pending[known.slices] = False
        return Edit(picture, pixels, added, reshape)

    def _margins(self, picture: Picture) -> Reshape:
        if self.aspect is None:
            return Reshape(*map(int, (self.left, self.top, self.right, self.bottom)))
        (height, width), ratio = picture.pixels.shape[:2], _ratio(self.aspect)
        across, down = max(0, round(height * ratio) - width), max(0, round(width / ratio) - height)
        if round(height * ratio) == width or round(width / ratio) == height:
            across = down = 0
        even = Reshape(across // 2, down // 2, across - across // 2, down - down // 2)
        return even.aligned(picture) if self.on_blocks else even


def _ratio(aspect: Aspect) -> float:
    try:
        sides = re.split(r"[:x×/]", aspect) if isinstance(aspect, str) else np.ravel(aspect).tolist()
        width, height = map(float, sides if len(sides) == 2 else (*sides, 1))
        if min(width, height) > 0 and 1e-6 < width / height < 1e6:
            return width / height
    except (ValueError, TypeError):
        pass
    raise UnholeError(f"An aspect ratio is written as 16:9 or 1.5, not {aspect!r}.")
