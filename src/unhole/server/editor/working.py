"""A document while it is in memory: the original, the edited pixels, the marks, and views of all three."""

import contextlib
import dataclasses
import io
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

import numpy as np
from PIL import Image

from unhole.detect.outlines import Patch
from unhole.detect.things import Scene, Thing
from unhole.errors import UnholeError
from unhole.geometry import Box, overlap, placed
from unhole.images import Picture
from unhole.images.colours import Colours
from unhole.pixels import picked, put_back
from unhole.server.downloads import formats_for
from unhole.server.editor.pyramid import TILE, Pyramid, averaged, joined
from unhole.server.editor.step import AVOID, GUIDE, NOWHERE, Step, extent, union

if TYPE_CHECKING:
    from unhole.detect.objects import Embedding

View = Literal["picture", "original", "marks"]
PAINTS = {"hole": "#ff2d78", "guide": "#ffe14d", "avoid": "#19d3c5"}
# A colour for each combination of bits. A guide line lies on top.
PALETTE = b"".join(
    bytes.fromhex(PAINTS["guide" if bits & GUIDE else "avoid" if bits & AVOID else "hole"][1:]) for bits in range(16)
)


class WorkingCopy:
    def __init__(self, picture: Picture, pixels: np.ndarray | None = None) -> None:
        """`pixels`, if given, are the picture's after some edits."""
        self.picture, self.pixels = picture, picture.pixels.copy("C") if pixels is None else pixels
        self.box = Box(0, 0, *self.pixels.shape[:2])
        self.marks = np.zeros(self.box.shape, np.uint8)
        self.marked = NOWHERE  # round all the marks
        self.retoned = False  # a job has given most pixels new values
        self.just_extended = False  # the last job added a border
        self.version = 0  # counts changes to the pixels
        self.embedding: tuple[int, Embedding] | None = None  # for click-to-select, with the version that it saw
        self.scene: tuple[int, Scene] | None = None  # for Find, likewise
        self.finds: list[Thing] = []  # that can be clicked on and off
        self.colours, self.formats = Colours(picture), formats_for(picture)
        self._mask = np.zeros(self.box.shape, bool)  # blank between fills; a new one for each would cost 10 ms
        self._lent, self._returned = NOWHERE, threading.Condition()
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

    def has(self, bit: np.uint8) -> bool:
        return bool((self.marks[self.marked.slices] & bit).any())

    def marked_with(self, bit: np.uint8, box: Box) -> np.ndarray:
        """Which pixels of a box have this mark. Where there are no marks, no memory is touched."""
        near = overlap(self.marked, box)
        return placed(self.marks[near.slices] & bit > 0, near, box)

    @property
    def protected(self) -> np.ndarray | None:
        """As a job takes it for `avoid`."""
        return self.marked_with(AVOID, self.box) if self.has(AVOID) else None

    def after(self, step: Step) -> "WorkingCopy":
        """This copy, with the step made; or a new one, if the step is a job."""
        if step.reshape is None or step.fill is None:
            self.apply(step)
            return self
        pixels = np.ascontiguousarray(step.reshape.pixels(self.edited))
        put_back(pixels, step.fill.hole, step.fill.after)
        working = WorkingCopy(step.reshape.of(self.picture), pixels)
        working.apply(Step(working.box, step.reshape.padded(self.marks) ^ step.flips))
        working.just_extended = working.box != self.box
        working.retoned = self.retoned or (not working.just_extended and len(step.fill.after) > self.box.area / 2)
        return working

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
            filled = Patch(step.box, step.fill.hole)
            self.finds = [one for one in self.finds if 2 * one.outline.shared(filled) < one.outline.area]
        for view, box in changed.items():
            self.views[view].refresh(box)
        self.version += bool(step.fill)
        return changed

    @contextlib.contextmanager
    def lending(self, box: Box, hole: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Let a fill work in the pixels themselves, and put back what the hole held before anything can see them.

        Gives those values, and the hole as a mask of the whole picture.
        """
        before = picked(self.pixels[box.slices], hole)
        self._mask[box.slices] = hole
        with self._returned:
            self._lent = box
        try:
            yield before, self._mask
        finally:
            self._mask[box.slices] = False
            with self._returned:
                put_back(self.pixels[box.slices], hole, before)
                self._lent = NOWHERE
                self._returned.notify_all()

    def render(self, view: View, level: int, box: Box) -> tuple[bytes, str]:
        """Part of a view, and its media type. At full size nothing is lost to compression."""
        levels, file = self.views[view].levels, io.BytesIO()
        if level >= len(levels) or min(box.shape) <= 0 or box.grown(0, levels[level].shape) != box:
            raise UnholeError("That part lies outside the picture.")
        image = self._image(view, level, box)
        # Less than a tile is what a fill has changed, and to compress that takes longer than to send it.
        kind = "png" if image.mode != "RGB" else "jpeg" if level else "png" if box.area >= TILE**2 else "bmp"
        image.save(file, kind, quality=95, subsampling=0, compress_level=1)
        return file.getvalue(), f"image/{kind}"

    def overview(self, side: int) -> Image.Image:
        """The edited picture, halved for as long as it keeps a side of this many pixels."""
        levels = self.views["picture"].levels
        level = max(sum(max(copy.shape[:2]) >= side for copy in levels) - 1, 0)
        return self._image("picture", level, Box(0, 0, *levels[level].shape[:2]))

    @property
    def nbytes(self) -> int:
        """Roughly. A JPEG's coefficients take up to twice as much as its pixels."""
        stored = len(self.picture.data) + 2 * self.pixels.nbytes * (self.picture.format == "JPEG")
        return stored + sum(pyramid.nbytes for pyramid in self.views.values())

    def _image(self, view: View, level: int, box: Box) -> Image.Image:
        with self._returned:
            self._returned.wait_for(lambda: view != "picture" or level or not overlap(self._lent, box).area)
            part = self.views[view].read(level, box).copy()
        if view != "marks":
            return self.colours.to_screen(part)
        image = Image.fromarray(part)
        image.putpalette(PALETTE)
        image.info["transparency"] = 0
        return image
