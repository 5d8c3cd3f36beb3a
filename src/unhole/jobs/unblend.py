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
from unhole.overlays.layers import Layer
from unhole.overlays.locating import locate
from unhole.overlays.repeats import repeated
from unhole.overlays.undoing import undo
from unhole.parameters import Unblending


@dataclass(frozen=True, kw_only=True)
class Unblend(Unblending, Job):
    overlay: np.ndarray | None = None  # a matte; without one, each picture is searched for a tiled mark

    def __call__(self, picture: Picture, mask: Any = None, max_pixels: int = MAX_PIXELS) -> Edit:
        layers = self.layers(shown(picture))
        if not layers:
            what = "No shared or tiled mark was" if self.overlay is None else "The overlay was not"
            warn(f"{what} found, so the picture is unchanged.")
        return self.undone(picture, layers, max_pixels)

    def layers(self, rgb: np.ndarray) -> list[Layer]:
        if self.overlay is None:
            return [layer for _, layers in repeated(rgb) for layer in layers]
        return [Layer.of(self.overlay, place, rgb.shape) for place in locate(self.overlay, rgb)]

    def undone(self, picture: Picture, layers: Sequence[Layer], max_pixels: int = MAX_PIXELS) -> Edit:
        avoid = read_mark(self.avoid, "avoid mask", picture, max_pixels)
        work = dataclasses.replace(picture, pixels=picture.pixels.copy())
        changed, hole = np.zeros((2, *picture.pixels.shape[:2]), bool)
        for layer in layers:
            undo(work, layer, changed, hole, avoid, rough=self.overlay is None)
        if hole.any():
            Remove(Find(avoid=avoid, invert_mask=False), seed=self.seed).in_place(work, hole)
        if layers and picture.palette is not None and not picture.palette.is_ramp(8):  # it lacks the new tones
            return Edit(picture, work.pixels, np.ones_like(hole), Reshape(colours=COLOUR_CHANNELS[picture.colour]))
        return Edit(picture, work.pixels, changed | hole)


def shown(picture: Picture) -> np.ndarray:
    """As 8-bit RGB."""
    if picture.colour not in ("grey", "rgb"):
        what = "is CMYK" if picture.colour == "cmyk" else "holds other data"
        raise UnholeError(f"A blend can be undone only in a grey or RGB picture; this one {what}.")
    return as_rgb(picture)
