"""Masks by name, or from a folder."""

import functools
import math
from collections.abc import Callable, Mapping
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from unhole import images
from unhole.data import shapes
from unhole.data.pictures import decode, unreadable
from unhole.data.sources import Source, find_pictures, skipped
from unhole.errors import UnholeError
from unhole.pixels import resize

Shape = tuple[int, int]
Maker = Callable[[Shape, Generator], np.ndarray]

MARGIN = 50 / 512  # of a side: what NVIDIA's border constraint keeps clear
SHAPES: dict[str, shapes.Draw] = {
    "centre": shapes.centre,
    "boxes": shapes.boxes,
    "free-form": shapes.free_form,
    "brush": shapes.brush,
    "objects": shapes.objects,
    "figures": shapes.figures,
    "scratches": shapes.scratches,
    "streaks": shapes.streaks,
    "text": shapes.text,
    "borders": shapes.borders,
}
MIXED = {  # each kind's share of `mixed`
    "boxes": 0.15,
    "free-form": 0.05,
    "brush": 0.2,
    "objects": 0.27,
    "scratches": 0.06,
    "streaks": 0.17,
    "text": 0.05,
    "borders": 0.05,
}
BANDS = [f"{low}-{low + 10}" for low in range(0, 60, 10)]


def band_of(hole: np.ndarray) -> str:
    """The tenth of the picture that the hole reaches into, such as "20-30" for over 20% and up to 30%."""
    low = 10 * ((10 * np.count_nonzero(hole) - 1) // hole.size)
    return f"{low}-{low + 10}"


class Masks:
    """Kinds of mask, or the files in a folder. A number chooses among them, so that a count of each is even."""

    def __init__(self, wanted: str, mixture: Mapping[str, float] = MIXED) -> None:
        kinds: dict[str, list[Maker]] = {"mixed": [functools.partial(_mixed, mixture)], **KINDS}
        names = [name.strip() for name in wanted.split(",")]
        self.files: list[Source] = []
        self.makers: list[Maker] = []
        if all(name in kinds for name in names):
            self.makers = [maker for name in names for maker in kinds[name]]
        elif Path(wanted).exists():
            self.files = find_pictures(wanted)
        else:
            known = ", ".join(name for name in kinds if not name[0].isdigit())
            raise UnholeError(f"{wanted} is neither a folder nor a kind of mask: {known}, or one band such as 10-20.")

    def __len__(self) -> int:
        return len(self.makers or self.files)

    def make(self, number: int, shape: Shape, rng: Generator) -> np.ndarray:
        """A hole that is neither empty nor everything. A file that gives none is named, and the next one taken."""
        if self.makers:
            return self.makers[number % len(self)](shape, rng)
        for ahead in range(len(self)):
            source = self.files[(number + ahead) % len(self)]
            if (hole := load_mask(source)) is not None and usable(hole := nearest(hole, shape), source):
                return hole
        raise UnholeError("None of the masks can be used.")


def load_mask(source: Source, shape: Shape | None = None) -> np.ndarray | None:
    """A file's mask, by the rules of `unhole fill`. One that cannot be read is named, and gives None."""
    try:
        picture = decode(source)
        return images.mask_of(picture, shape or picture.pixels.shape[:2])
    except UnholeError as error:
        unreadable(source, error)
        return None


def nearest(hole: np.ndarray, shape: Shape) -> np.ndarray:
    """Resized so that it keeps its share of the picture."""
    return resize(hole.astype(np.uint8), shape, cv2.INTER_NEAREST_EXACT) > 0


def usable(hole: np.ndarray, source: Source) -> bool:
    if not (partly := bool(hole.any() and not hole.all())):
        skipped(source.place, "at this size it marks nothing, or everything")
    return partly


def _drawn(draw: shapes.Draw, shape: Shape, rng: Generator) -> np.ndarray:
    while True:
        draw(canvas := np.zeros(shape, np.uint8), rng)
        if 0.01 < np.count_nonzero(canvas) / canvas.size < 0.7:
            return canvas.view(bool)


def _mixed(mixture: Mapping[str, float], shape: Shape, rng: Generator) -> np.ndarray:
    return _drawn(SHAPES[rng.choice(list(mixture), p=list(mixture.values()))], shape, rng)


def _banded(band: int, inner: bool, shape: Shape, rng: Generator) -> np.ndarray:
    """Flecks, heaped to a random share within the band. Unless `inner`, some reach the border."""
    top, left = (math.ceil(MARGIN * side) * inner for side in shape)
    area, canvas = math.prod(shape), np.zeros((shape[0] - 2 * top, shape[1] - 2 * left), np.uint8)
    least = rng.uniform(max(band / 10, 0.01), band / 10 + 0.09) * area
    least, most = min(least, canvas.size - 1), (band + 1) * area // 10
    if not inner:
        np.rot90(canvas, int(rng.integers(4)))[: math.ceil(min(shape) / 64), rng.integers(min(shape)) :][:, :4] = 1
    while np.count_nonzero(canvas) <= least:
        shapes.fleck(more := canvas.copy(), rng)
        canvas = more if np.count_nonzero(more) <= most else canvas
    return np.pad(canvas, ((top, top), (left, left))).view(bool)


KINDS: dict[str, list[Maker]] = {name: [functools.partial(_drawn, draw)] for name, draw in SHAPES.items()}
for _suffix, _sides in (("", (False, True)), ("-border", (False,)), ("-inner", (True,))):
    KINDS["bands" + _suffix] = [functools.partial(_banded, band, inner) for inner in _sides for band in range(6)]
    KINDS |= {name + _suffix: KINDS["bands" + _suffix][band::6] for band, name in enumerate(BANDS)}
