"""Repair an old photograph: fill its damage, reduce its noise, and correct its fading, in that order."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from unhole.detect.finders import Search
from unhole.errors import UnholeError
from unhole.geometry import dilate
from unhole.images import MAX_PIXELS, Edit, Picture, Reshape, read_mask
from unhole.images.masks import AnyMask
from unhole.images.picture import COLOUR_CHANNELS
from unhole.jobs import Job
from unhole.jobs.fading import correct_fading
from unhole.jobs.find import Find
from unhole.jobs.marks import check_unmasked, read_mark, sparing, without
from unhole.jobs.noise import reduce_noise
from unhole.jobs.remove import Remove
from unhole.parameters import Restoring

HALO = 1  # pixels round what is found that go with it: a scanner's blur and sharpening spread a mark


@dataclass(frozen=True)
class Restore(Restoring, Job):
    def __post_init__(self) -> None:
        super().__post_init__()
        if self.sensitivity != "normal" and str(self.find).partition(":")[0] != "scratches":
            raise UnholeError(f"sensitivity is for finding scratches, not {self.find}.")
        Search.of(self.find if self.damage else ())

    def check(self, *, masked: bool) -> None:
        if masked and not self.damage:
            raise UnholeError("A mask marks the damage to fill, but filling damage is turned off.")
        if not masked:
            check_unmasked(self)

    def __call__(self, picture: Picture, mask: AnyMask | None = None, max_pixels: int = MAX_PIXELS) -> Edit:
        self.check(masked=mask is not None)
        if picture.colour == "data":
            raise UnholeError("Only a grey or colour photograph can be restored; this holds other data.")
        avoid = read_mark(self.avoid, "avoid mask", picture, max_pixels)
        hole = without(self._damage(picture, mask, max_pixels), avoid)
        work = dataclasses.replace(picture, pixels=(pixels := picture.pixels.copy()))
        if hole.any():
            Remove(Find(avoid=avoid), seed=self.seed).in_place(work, hole)
        if not any([self.denoise and reduce_noise(work), self.fading and correct_fading(work)]):
            return Edit(picture, pixels, hole, filled=hole)
        plain = picture.palette is not None and not picture.palette.is_ramp(8)  # a palette lacks the new tones
        reshape = Reshape(colours=plain * COLOUR_CHANNELS[picture.colour])
        return sparing(Edit(picture, pixels, np.ones_like(hole), reshape, hole), avoid)

    def _damage(self, picture: Picture, mask: AnyMask | None, max_pixels: int) -> np.ndarray:
        shape = picture.pixels.shape[:2]
        if mask is not None:
            return read_mask(mask, shape, invert=self.invert_mask, labels=self.label, max_pixels=max_pixels)
        if not self.damage:
            return np.zeros(shape, bool)
        find = self.find
        if self.sensitivity != "normal":
            find = find.replace("scratches", f"scratches:{self.sensitivity}", 1)
        return dilate(Search.of(find).mask(picture), HALO)
