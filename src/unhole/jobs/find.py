"""Make a mask from what is marked, boxed and found."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unhole import images
from unhole.checks import whole
from unhole.detect.finders import Rectangle, Search
from unhole.errors import UnholeError
from unhole.images import MAX_PIXELS, Edit, Picture
from unhole.images.codings import Palette
from unhole.jobs import Job
from unhole.jobs.marks import Source, grown, read_mark
from unhole.pipeline.fill import Marks


@dataclass(frozen=True)
class Find(Job):
    """The fields are arguments of `unhole.inpaint`."""

    makes_mask = True

    find: str | Sequence[str] = ()
    boxes: Sequence[Rectangle] = ()
    within: Rectangle | None = None
    grow: int = 0
    invert_mask: bool = False
    avoid: Source | Picture | None = None

    def __post_init__(self) -> None:
        whole("grow", self.grow)
        Search.of(self.find, self.boxes, self.within)

    def __call__(self, picture: Picture, mask: Source | Picture | None = None, max_pixels: int = MAX_PIXELS) -> Edit:
        return as_mask(self.marks(picture, mask, max_pixels).hole)

    def check(self, *, masked: bool) -> None:
        if not masked and not (self.find or len(self.boxes)):
            raise UnholeError("Nothing is marked: give a mask, a box, or something to find.")
        if not masked and self.invert_mask:
            raise UnholeError("There is no mask to invert.")

    def marks(self, picture: Picture, mask: Source | Picture | None = None, max_pixels: int = MAX_PIXELS) -> Marks:
        """The mask's hole, joined with the boxes and with what is found, and grown."""
        self.check(masked=mask is not None)
        holes, avoid = [], read_mark(self.avoid, "avoid mask", picture, max_pixels)
        if mask is not None:
            shape = picture.pixels.shape[:2]
            holes.append(images.read_mask(mask, shape, invert=self.invert_mask, max_pixels=max_pixels))
        if self.find or len(self.boxes):
            found = Search.of(self.find, self.boxes, self.within).mask(picture)
            holes.append(found if avoid is None else found & ~avoid)
        hole = holes[0] if len(holes) == 1 else holes[0] | holes[1]
        return Marks(grown(hole, self.grow, avoid), avoid=avoid)


def as_mask(hole: np.ndarray) -> Edit:
    """A picture that is white where the hole is."""
    picture = Picture.of(hole.view(np.uint8), Palette.ramp(1), bits=1)
    return Edit(picture, picture.pixels, np.zeros_like(hole))
