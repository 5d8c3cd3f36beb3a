"""Pair pictures with masks, the same way for the same seed."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from unhole.data.masks import Masks, load_mask, nearest, usable
from unhole.data.pictures import centre_square, load_rgb, resized
from unhole.data.sources import Source, skipped
from unhole.errors import UnholeError

PAPERS_SIZE, SMALLEST = 256, 32


class Case(NamedTuple):
    name: str
    truth: np.ndarray  # RGB uint8
    hole: np.ndarray


class Cases:
    """With a size, each picture gives its central square, resized; with a size of 0, it stays as it is."""

    def __init__(self, pictures: list[Source], masks: Masks, size: int | None, count: int | None, seed: int) -> None:
        self.masks, self.seed, self.own = masks, seed, _own_masks(pictures, masks.files)
        self.size = (0 if self.own else PAPERS_SIZE) if size is None else size
        if self.size and self.size < SMALLEST:
            raise UnholeError(f"The size must be {SMALLEST} or more, or 0 for each picture's own.")
        self.pictures = [pictures[index] for index in np.random.default_rng(seed).permutation(len(pictures))[:count]]

    def __len__(self) -> int:
        return len(self.pictures)

    def __iter__(self) -> Iterator[Case]:
        for index, source in enumerate(self.pictures):
            if (truth := load_rgb(source)) is None:
                continue
            shape, square = truth.shape[:2], centre_square(truth.shape).slices
            if self.size:
                truth = resized(truth[square], self.size)
            if min(truth.shape[:2]) < SMALLEST:
                skipped(source.place, f"it is under {SMALLEST} pixels a side")
            elif not self.own:
                # Files are taken evenly from the whole folder, since NVIDIA's are sorted by band.
                number = index * max(len(self.masks.files), len(self)) // len(self)
                rng = np.random.default_rng([self.seed, index])
                yield Case(source.name, truth, self.masks.make(number, truth.shape[:2], rng))
            elif (hole := load_mask(self.own[source], shape)) is not None:
                hole = nearest(hole[square], truth.shape[:2]) if self.size else hole
                if usable(hole, self.own[source]):
                    yield Case(source.name, truth, hole)


def _own_masks(pictures: list[Source], masks: list[Source]) -> dict[Source, Source]:
    """Each picture's mask, if they are named alike, with or without `_mask`. Otherwise the masks are a pool."""
    by_path: dict[str, Source] = {}
    by_stem: dict[str, list[Source]] = {}
    for mask in masks:
        by_path[_bare(mask).removesuffix("_mask")] = mask
        by_stem.setdefault(mask.stem.removesuffix("_mask"), []).append(mask)
    found = {
        picture: by_path.get(_bare(picture)) or by_stem[picture.stem][0]
        for picture in pictures
        if _bare(picture) in by_path or len(by_stem.get(picture.stem, ())) == 1
    }
    if len(found) == len(pictures):
        return found
    if 2 * len(found) >= len(pictures):
        missing = next(picture for picture in pictures if picture not in found)
        raise UnholeError(
            f"{len(found)} of {len(pictures)} pictures have a mask of their name, but not {missing.place}."
        )
    return {}


def _bare(source: Source) -> str:
    return str(PurePosixPath(source.name).with_suffix(""))
