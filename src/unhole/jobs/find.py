"""Make a mask from what is marked, boxed and found."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from unhole.detect import models
from unhole.detect.finders import Search
from unhole.detect.shadows import shadows
from unhole.detect.things import names_things
from unhole.errors import UnholeError
from unhole.images import MAX_PIXELS, Edit, Picture
from unhole.images.codings import Palette
from unhole.images.masks import AnyMask, iopaint_run_mask, read_mask
from unhole.images.tones import as_rgb
from unhole.jobs import Job
from unhole.jobs.marks import check_unmasked, grown, read_mark, without
from unhole.parameters import Finding
from unhole.pipeline.marks import Marks


@dataclass(frozen=True, kw_only=True)
class Find(Finding, Job):
    makes_mask = True

    as_iopaint: bool = False  # read the mask as `iopaint run` does

    def __post_init__(self) -> None:
        super().__post_init__()
        Search.of(self.find, self.boxes, self.within)

    def __call__(self, picture: Picture, mask: AnyMask | None = None, max_pixels: int = MAX_PIXELS) -> Edit:
        return as_mask(self.marks(picture, mask, max_pixels).hole)

    def check(self, *, masked: bool) -> None:
        if not masked and not (self.find or len(self.boxes)):
            raise UnholeError("Nothing is marked: give a mask, a box, or something to find.")
        if not masked:
            check_unmasked(self)

    @property
    def model_bytes(self) -> int:
        return models.MEMORY if any(map(names_things, Search.of(self.find).kinds)) else 0

    def marks(self, picture: Picture, mask: AnyMask | None = None, max_pixels: int = MAX_PIXELS) -> Marks:
        """The mask's hole, joined with the boxes and with what is found, and grown."""
        self.check(masked=mask is not None)
        holes, avoid = [], read_mark(self.avoid, "avoid mask", picture, max_pixels)
        if mask is not None and self.as_iopaint:
            holes.append(iopaint_run_mask(mask, picture, max_pixels))
        elif mask is not None:
            shape = picture.pixels.shape[:2]
            holes.append(read_mask(mask, shape, invert=self.invert_mask, labels=self.label, max_pixels=max_pixels))
        subjects = lettering = veiled = None
        if self.find or len(self.boxes):
            found, subjects, lettering, veiled = Search.of(self.find, self.boxes, self.within).found(picture)
            holes.append(without(found, avoid))
        hole = holes[0] if len(holes) == 1 else holes[0] | holes[1]
        if subjects is not None:
            avoid = subjects & ~hole if avoid is None else subjects & ~hole | avoid
        if self.shadows:
            hole = hole | without(shadows(as_rgb(picture), hole, avoid), avoid)
        wrap: Any = {None: "x" if picture.wraps else None, "none": None}.get(self.wrap, self.wrap)
        marks = Marks(grown(hole, self.grow, avoid, wrap), avoid=avoid, wrap=wrap)
        if lettering is None or veiled is None:
            return marks
        whole = marks.hole | without(veiled, avoid)
        return marks._replace(hole=whole, lift=functools.partial(lettering.lift, whole, marks.hole))


def as_mask(hole: np.ndarray) -> Edit:
    """A picture that is white where the hole is."""
    picture = Picture.of(hole.view(np.uint8), Palette.ramp(1), bits=1)
    return Edit(picture, picture.pixels, np.zeros_like(hole))
