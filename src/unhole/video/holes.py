"""Each frame's hole, from one mask or one a frame, with what is boxed and found."""

import dataclasses
import itertools
import os
import pkgutil
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from unhole.errors import UnholeError, needs, warn
from unhole.images import Picture
from unhole.images.formats import SUFFIXES
from unhole.images.masks import AnyMask
from unhole.jobs.find import Find
from unhole.jobs.marks import read_mark
from unhole.pipeline.marks import Marks
from unhole.video import files, is_moving, lettering


class Series(NamedTuple):
    """One mask a frame."""

    masks: Iterable[AnyMask]
    total: int | None = None  # if that is known


def as_masks(given: Any, shape: tuple[int, ...] | None, max_pixels: int) -> AnyMask | Series | None:
    """Tell one mask from many. An array of three axes is one mask if the first two are the frames' `shape`."""
    if isinstance(given, str | os.PathLike):
        if Path(given).is_dir():
            return _folder(Path(given))
        if is_moving(given):
            film = files.opened(given, max_pixels)
            return Series((frame.picture() for frame in files.read(film)), film.count)
    elif isinstance(given, np.ndarray):
        if given.ndim == 4 or (given.ndim == 3 and given.shape[:2] != shape and given.shape[2] > 4):
            return Series(given, len(given))
    elif isinstance(given, Iterable) and not isinstance(given, Image.Image):
        return Series(given, len(given) if isinstance(given, list | tuple) else None)
    return given


def _folder(folder: Path) -> Series:
    def order(path: Path) -> list[Any]:  # 2 before 10
        return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"(\d+)", path.name.lower()))]

    paths = [path for path in folder.iterdir() if path.suffix.lower() in (*SUFFIXES, ".json") and path.name[0] != "."]
    if not paths:
        raise UnholeError(f"There are no masks in {folder}.")
    return Series(sorted(paths, key=order), len(paths))


def check_count(masks: int, frames: int | str) -> None:
    if masks != frames:
        raise UnholeError(f"There are {masks} masks for {frames} frames. Give one mask, or one for each frame.")


def marked(
    pictures: Iterator[Picture],
    masks: AnyMask | Series | None,
    job: Find,
    max_pixels: int,
    *,
    track: bool = False,
    skipped: int = 0,
    whole: bool = True,
) -> Iterator[tuple[Picture, Marks]]:
    """`skipped` frames came before these; unless they go on to the end of the `whole`, masks may be left over."""
    if (first := next(pictures, None)) is None:
        return
    pictures = itertools.chain([first], pictures)
    job = dataclasses.replace(job, avoid=read_mark(job.avoid, "avoid mask", first, max_pixels))
    if track and isinstance(masks, Series):
        raise UnholeError("Tracking starts from one mask, of the first frame, not from one for each frame.")
    kinds = [job.find] if isinstance(job.find, str) else list(job.find)
    texts = [kind for kind in kinds if kind.partition(":")[0] == "text"]
    if track:
        frames = _tracked(pictures, first, masks, job, max_pixels)
    else:
        others = [kind for kind in kinds if kind not in texts]
        rest = dataclasses.replace(job, find=others, within=job.within if others else None)
        frames = _plain(pictures, masks, rest, max_pixels, skipped, whole)
        if texts:
            finder = Find(find=texts, within=job.within, grow=job.grow, avoid=job.avoid, wrap=job.wrap)
            frames = lettering.steadied(frames, lambda picture: finder.marks(picture).hole)
    empty = True
    for picture, marks in frames:
        empty = empty and not marks.hole.any()
        yield picture, marks
    if empty:
        warn(f"{'Nothing was found' if masks is None else 'The mask is empty'}, so the frames are unchanged.")


def _plain(
    pictures: Iterator[Picture], masks: Any, job: Find, max_pixels: int, skipped: int, whole: bool
) -> Iterator[tuple[Picture, Marks]]:
    if isinstance(masks, Series):
        count, ended = 0, object()
        series = itertools.islice(masks.masks, skipped, None)
        for count, picture in enumerate(pictures, 1):
            if (mask := next(series, ended)) is ended:
                check_count(masks.total or skipped + count - 1, "more")
            yield picture, job.marks(picture, _or_empty(mask, picture), max_pixels)
        if whole and next(series, ended) is not ended:
            raise UnholeError(f"There are more masks than the {skipped + count} frames. Give one, or one for each.")
        return
    marks = None
    for picture in pictures:
        if marks is None or job.find or job.shadows:
            given = masks if job.find or len(job.boxes) else _or_empty(masks, picture)
            marks = job.marks(picture, given, max_pixels)
        yield picture, marks


def _or_empty(mask: Any, picture: Picture) -> AnyMask:
    return np.zeros(picture.pixels.shape[:2], bool) if mask is None else mask


def _tracked(
    pictures: Iterator[Picture], first: Picture, mask: Any, job: Find, max_pixels: int
) -> Iterator[tuple[Picture, Marks]]:
    """What the job marks in the first frame is followed, and widened in each."""
    start = dataclasses.replace(job, grow=0, shadows=False).marks(first, mask, max_pixels).hole
    if not start.any():
        raise UnholeError("Nothing is marked in the first frame, so there is nothing to track.")
    try:
        follower = pkgutil.resolve_name("unhole.detect.tracking:Tracker")  # only this needs PyTorch
    except ModuleNotFoundError as error:
        raise UnholeError(f"Tracking {needs('select')}.") from error
    tracker, widen = follower(start), Find(grow=job.grow, shadows=job.shadows, avoid=job.avoid, wrap=job.wrap)
    for picture in pictures:
        found = tracker.follow(picture)
        found = found if job.avoid is None else found & ~np.asarray(job.avoid)
        yield picture, widen.marks(picture, found | start if picture is first else found)
