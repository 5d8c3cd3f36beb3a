"""A document while it is in memory: the original, the edited pixels, the marks, and views of all three."""

import dataclasses
import io
from typing import TYPE_CHECKING, Literal

import numpy as np
from PIL import Image

from unhole.errors import UnholeError
from unhole.geometry import Box
from unhole.images import Picture
from unhole.images.colours import Colours
from unhole.pixels import put_back
from unhole.server.downloads import formats_for
from unhole.server.editor.pyramid import Pyramid, averaged, joined
from unhole.server.editor.step import AVOID, GUIDE, HOLE, NOWHERE, Step, extent, union

if TYPE_CHECKING:
    from unhole.detect.objects import Embedding

View = Literal["picture", "original", "marks"]
PAINTS = {"hole": "#ff2d78", "guide": "#ffe14d", "avoid": "#19d3c5"}
# A colour for each combination of bits. A guide line lies on top.
PALETTE = b"".join(
    bytes.fromhex(PAINTS["guide" if bits & GUIDE else "avoid" if bits & AVOID else "hole"][1:]) for bits in range(8)
)


class Sheet:
    def __init__(self, picture: Picture, pixels: np.ndarray | None = None) -> None:
        """`pixels`, if given, are the picture's after some edits."""
        self.picture, self.pixels = picture, picture.pixels.copy("C") if pixels is None else pixels
        self.box = Box(0, 0, *self.pixels.shape[:2])
        self.marks = np.zeros(self.box.shape, np.uint8)
        self.marked = NOWHERE  # round all the marks
        self.colours, self.formats = Colours(picture), formats_for(picture)
        self.embedding: Embedding | None = None  # for click-to-select
        edited = Pyramid(self.pixels, self.colours.to_bytes, averaged)
        edited.refresh(self.box)
        self.views: dict[View, Pyramid] = {
            "picture": edited,
            "original": edited.over(picture.pixels),
            "marks": Pyramid(self.marks, np.asarray, joined),
        }
        if pixels is not None:
            self.views["original"].refresh(self.box)

    @property
    def edited(self) -> Picture:
        """The picture, with its pixels as they are now."""
        return dataclasses.replace(self.picture, pixels=self.pixels)

    def after(self, step: Step) -> "Sheet":
        """This sheet, with the step made; or a new one, if the step is a job."""
        if step.reshape is None or step.fill is None:
            self.apply(step)
            return self
        pixels = np.ascontiguousarray(step.reshape.pixels(self.edited))
        put_back(pixels, step.fill.hole, step.fill.after)
        sheet = Sheet(step.reshape.of(self.picture), pixels)
        sheet.apply(Step(sheet.box, step.reshape.padded(self.marks) ^ step.flips))
        return sheet

    def apply(self, step: Step, *, forward: bool = True) -> dict[View, Box]:
        """Make a step or take it back, and say where each view changed."""
        area = step.box.slices
        self.marks[area] ^= step.flips
        changed: dict[View, Box] = {"marks": extent(step.flips, step.box)}
        around = union(self.marked, changed["marks"])
        self.marked = extent(self.marks[around.slices], around)
        if step.fill:
            put_back(self.pixels[area], step.fill.hole, step.fill.after if forward else step.fill.before)
            changed["picture"] = extent(step.fill.hole, step.box)
        for view, box in changed.items():
            self.views[view].refresh(box)
        return changed

    def render(self, view: View, level: int, box: Box) -> tuple[bytes, str]:
        """Part of a view, and its media type. At full size nothing is lost to compression."""
        pyramid, file = self.views[view], io.BytesIO()
        if level >= len(pyramid.levels) or min(box.shape) <= 0 or box.grown(0, pyramid.levels[level].shape) != box:
            raise UnholeError("That part lies outside the picture.")
        part = pyramid.read(level, box)
        if view == "marks":
            image = Image.fromarray(part)
            image.putpalette(PALETTE)
            image.info["transparency"] = 0
        else:
            image = self.colours.to_screen(part)
        kind = "jpeg" if level and image.mode == "RGB" else "png"
        image.save(file, kind, quality=95, subsampling=0, compress_level=1)
        return file.getvalue(), f"image/{kind}"

    def overview(self) -> np.ndarray:
        """The original as 8-bit RGB, halved for as long as it keeps a side of 1024 pixels."""
        pyramid = self.views["original"]
        level = max(len(pyramid.levels) - 3, 0)
        whole = Box(0, 0, *pyramid.levels[level].shape[:2])
        return np.asarray(self.colours.to_screen(pyramid.read(level, whole)).convert("RGB"))

    @property
    def has_hole(self) -> bool:
        return bool((self.marks[self.marked.slices] & HOLE).any())

    @property
    def nbytes(self) -> int:
        """Roughly. A JPEG's coefficients take up to twice as much as its pixels."""
        stored = len(self.picture.data) + 2 * self.pixels.nbytes * (self.picture.format == "JPEG")
        return stored + sum(pyramid.nbytes for pyramid in self.views.values())
