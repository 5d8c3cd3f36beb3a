"""Undo a see-through mark, and fill the parts of it that are opaque."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from unhole.errors import UnholeError, warn
from unhole.images import MAX_PIXELS, Edit, Picture, Reshape
from unhole.images.picture import COLOUR_CHANNELS
from unhole.images.tones import as_rgb
from unhole.jobs import Job
from unhole.jobs.find import Find
from unhole.jobs.marks import read_mark
from unhole.jobs.remove import Remove
from unhole.overlays.layers import Layer, Place
from unhole.overlays.locating import locate
from unhole.overlays.repeats import repeated
from unhole.overlays.undoing import undo
from unhole.parameters import Unblending
from unhole.pipeline.marks import Marks


@dataclass(frozen=True, kw_only=True)
class Unblend(Unblending, Job):
    overlay: np.ndarray | None = None  # a matte; without one, each picture is searched for a tiled mark
    usual: tuple[tuple[Place, tuple[int, ...]], ...] = ()  # its place in some pictures, with their shapes

    def __call__(self, picture: Picture, mask: Any = None, max_pixels: int = MAX_PIXELS) -> Edit:
        layers = self.layers(shown(picture))
        if not layers:
            what = "No shared or tiled mark was" if self.overlay is None else "The overlay was not"
            warn(f"{what} found, so the picture is unchanged.")
        work, changed, marks = self.undone(picture, layers, read_mark(self.avoid, "avoid mask", picture, max_pixels))
        if marks.hole.any():
            Remove(Find(avoid=marks.avoid, invert_mask=False), seed=self.seed).in_place(work, marks.hole)
        if layers and picture.palette is not None and not picture.palette.is_ramp(8):  # it lacks the new tones
            return Edit(picture, work.pixels, np.ones_like(changed), Reshape(colours=COLOUR_CHANNELS[picture.colour]))
        return Edit(picture, work.pixels, changed)

    def layers(self, rgb: np.ndarray) -> list[Layer]:
        if self.overlay is None:
            return [layer for _, layers in repeated(rgb) for layer in layers]
        hints = dict.fromkeys(place.carried(shape, rgb.shape) for place, shape in self.usual)
        return [Layer.of(self.overlay, place, rgb.shape) for place in locate(self.overlay, rgb, hints)]

    def undone(
        self, picture: Picture, layers: Sequence[Layer], avoid: np.ndarray | None
    ) -> tuple[Picture, np.ndarray, Marks]:
        """A copy with the layers undone, all that is to change in it, and the part of that which is still to fill."""
        work = dataclasses.replace(picture, pixels=picture.pixels.copy())
        changed, hole = np.zeros((2, *picture.pixels.shape[:2]), bool)
        for layer in layers:
            undo(work, layer, changed, hole, avoid, rough=self.overlay is None)
        return work, changed | hole, Marks(hole, avoid=avoid)


def shown(picture: Picture) -> np.ndarray:
    """As 8-bit RGB."""
    if picture.colour not in ("grey", "rgb"):
        what = "is CMYK" if picture.colour == "cmyk" else "holds other data"
        raise UnholeError(f"A blend can be undone only in a grey or RGB picture; this one {what}.")
    return as_rgb(picture)
