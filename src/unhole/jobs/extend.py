"""Continue a picture past its borders."""

import dataclasses
import math
import re
from dataclasses import dataclass

import numpy as np

from unhole.checks import whole
from unhole.errors import TooLarge, UnholeError
from unhole.geometry import Box
from unhole.images import MAX_PIXELS, Edit, Picture, Reshape
from unhole.jobs import Job
from unhole.jobs.marks import PathLike, Source, read_mark
from unhole.methods import registry
from unhole.pipeline.fill import Marks, fill

Aspect = str | float | tuple[float, float]
STEP, LEAST_STEP = 0.25, 48  # a border is added at once up to this share of what there is, or this many pixels


@dataclass(frozen=True)
class Extend(Job):
    left: int = 0
    top: int = 0
    right: int = 0
    bottom: int = 0
    aspect: Aspect | None = None  # width over height
    method: PathLike = "auto"
    seed: int = 0
    on_blocks: bool = False  # reach the aspect with margins that let a JPEG keep its blocks
    avoid: Source | Picture | None = None  # of the picture as it is, without the margins

    def __post_init__(self) -> None:
        margins = [whole(name, getattr(self, name)) for name in ("left", "top", "right", "bottom", "seed")][:4]
        if self.aspect is not None and _ratio(self.aspect) and any(margins):
            raise UnholeError("Give margins or an aspect ratio, not both.")
        registry.find(self.method)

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
        method, pending = registry.find(self.method), added.copy()
        while known.shape != shape:
            down, across = (max(LEAST_STEP, round(STEP * side)) for side in known.shape)
            known = Box(known.top - down, known.left - across, known.bottom + down, known.right + across).grown(
                0, shape
            )
            part = dataclasses.replace(picture, pixels=pixels[known.slices], wraps=False)
            marks = Marks(pending[known.slices].copy(), avoid=None if avoid is None else avoid[known.slices].copy())
            part.pixels[...] = fill(part, marks, method, self.seed)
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
