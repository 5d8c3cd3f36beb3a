"""Remove what is marked or found."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PIL import Image

from unhole import images
from unhole.detect.finders import Rectangle, Search
from unhole.errors import UnholeError, UnholeWarning, whole
from unhole.geometry import grow_round
from unhole.images import Edit, Picture
from unhole.images.codings import Palette
from unhole.methods import registry
from unhole.methods.base import Method
from unhole.pipeline.fill import Marks, fill

PathLike = str | os.PathLike[str]
Mask = np.ndarray | Image.Image | PathLike
NEARLY_FULL = 0.9


@dataclass(frozen=True)
class Find:
    """Make a mask. The fields are arguments of `unhole.inpaint`."""

    find: str | Sequence[str] = ()
    boxes: Sequence[Rectangle] = ()
    within: Rectangle | None = None
    grow: int = 0
    invert_mask: bool = False
    sketch: Mask | None = None
    edges: Mask | None = None
    avoid: Mask | None = None

    def __post_init__(self) -> None:
        whole("grow", self.grow)
        Search.of(self.find, self.boxes, self.within)

    def __call__(self, picture: Picture, mask: Mask | Picture | None, max_pixels: int) -> Edit:
        return as_mask(self.marks(picture, mask, max_pixels).hole)

    def check(self, *, masked: bool) -> None:
        if not masked and not (self.find or len(self.boxes)):
            raise UnholeError("Nothing is marked: give a mask, a box, or something to find.")
        if not masked and self.invert_mask:
            raise UnholeError("There is no mask to invert.")

    def marks(self, picture: Picture, mask: Mask | Picture | None, max_pixels: int) -> Marks:
        """The mask's hole, joined with the boxes and with what is found."""
        self.check(masked=mask is not None)
        invert = self.invert_mask
        if mask is None or self.find or len(self.boxes):
            found = Search.of(self.find, self.boxes, self.within).mask(picture)
            if self.avoid is not None:
                found &= ~images.read_mask(self.avoid, found.shape, name="avoid mask", max_pixels=max_pixels)
            if mask is not None:
                found |= images.read_mask(mask, found.shape, invert=invert, max_pixels=max_pixels)
            mask, invert = found, False
        return read_marks(picture, mask, self.sketch, self.avoid, self.grow, invert, max_pixels, self.edges)


@dataclass(frozen=True)
class Remove(Find):
    method: PathLike = "auto"
    seed: int = 0
    options: dict[str, Any] = field(default_factory=dict)  # the method's

    @classmethod
    def of(cls, **given: Any) -> "Remove":
        """With the method's options among the other arguments."""
        own = {name: given.pop(name) for name in cls.__dataclass_fields__.keys() - {"options"} & given.keys()}
        return cls(**own, options=given)

    def __post_init__(self) -> None:
        super().__post_init__()
        whole("seed", self.seed)
        registry.find(self.method, **self.options)

    def __call__(self, picture: Picture, mask: Mask | Picture | None, max_pixels: int) -> Edit:
        marks = self.marks(picture, mask, max_pixels)
        if mask is None and not marks.hole.any():
            warnings.warn("Nothing was found, so the picture is unchanged.", UnholeWarning, stacklevel=4)
            return Edit(picture, picture.pixels.copy(), marks.hole)
        method = registry.find(self.method, **self.options)
        return Edit(picture, fill_picture(picture, marks, method, self.seed), marks.hole)


def as_mask(hole: np.ndarray) -> Edit:
    """A picture that is white where the hole is."""
    picture = Picture.of(hole.view(np.uint8), Palette.ramp(1), bits=1)
    return Edit(picture, picture.pixels, np.zeros_like(hole))


def read_marks(
    picture: Picture,
    mask: Mask | Picture,
    sketch: Mask | None,
    avoid: Mask | None,
    grow: int,
    invert: bool,
    max_pixels: int,
    edges: Mask | None = None,
) -> Marks:
    """The user's masks as booleans of the picture's size, with the hole grown."""
    shape = picture.pixels.shape[:2]
    hole = images.read_mask(mask, shape, invert=invert, max_pixels=max_pixels)
    if edges is not None and sketch is not None:
        raise UnholeError("Give a sketch or an edge map, not both: draw the sketch's lines on the map.")
    drawn = (sketch, "sketch") if edges is None else (edges, "edge map")
    lines, barred = (
        None if source is None else images.read_mask(source, shape, name=name, max_pixels=max_pixels)
        for source, name in (drawn, (avoid, "avoid mask"))
    )
    if grow := whole("grow", grow):
        grown = grow_round(hole, grow)
        hole = grown if barred is None else hole | grown & ~barred
    return Marks(hole, lines, barred, redraw=edges is not None)


def fill_picture(
    picture: Picture, marks: Marks, method: Method, seed: int, edges: np.ndarray | None = None
) -> np.ndarray:
    """A filled copy of the picture's pixels. Every interface comes through here, and so gives the same result."""
    seed = whole("seed", seed)
    if (marks.redraw or edges is not None) and not method.traits.edges:
        raise UnholeError(f"{method.traits.name} has no edge map; the method edge-fsm has.")
    if marks.sketch is not None and not method.traits.sketch:
        raise UnholeError(f"{method.traits.name} cannot follow a sketch; auto can.")
    share = np.count_nonzero(marks.hole) / marks.hole.size
    if share == 0:
        warnings.warn("The mask is empty, so the picture is unchanged.", UnholeWarning, stacklevel=3)
        return picture.pixels.copy()
    if share == 1:
        raise UnholeError("The mask covers the whole picture, so there is nothing to fill from.")
    if share > NEARLY_FULL:
        advice = "White marks what is removed; if you meant black, invert the mask."
        warnings.warn(f"The mask covers {share:.1%} of the picture. {advice}", UnholeWarning, stacklevel=3)
    return fill(picture, marks, method, seed, edges)
