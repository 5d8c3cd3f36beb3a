"""Pass the frames of a video or an animation through a job, and write the result whole or not at all."""

import collections
import contextlib
import itertools
import os
from collections.abc import Callable, Generator, Iterator
from pathlib import Path

from tqdm import tqdm

from unhole.atomic import publishing
from unhole.errors import UnholeError, needs, warn
from unhole.images import MAX_PIXELS, Edit, Picture, losses
from unhole.images.files import check_place, explained
from unhole.video import ANIMATIONS, CONTAINERS, Writing, animations, is_video
from unhole.video.frames import Film, Frame

Change = Callable[[Iterator[Picture]], Iterator[Edit]]
PathLike = str | os.PathLike[str]


def opened(path: PathLike, max_pixels: int = MAX_PIXELS, *, for_video: bool = False) -> Film:
    with explained(f"Cannot read {path}", "it is damaged, or of an unsupported kind"):
        if not (for_video or is_video(path)):
            return animations.Animation(Path(path), max_pixels)
        try:
            from unhole.video.decoding import Video
        except ModuleNotFoundError as error:
            raise UnholeError(f"video {needs('video')}") from error
        return Video(Path(path), max_pixels)


def read(film: Film) -> Generator[Frame, None, None]:
    frames = film.frames()
    while True:
        with explained(f"Cannot read {film.path}", "it is damaged"):
            frame = next(frames, None)
        if frame is None:
            return
        yield frame


def sample(path: PathLike, count: int, max_pixels: int = MAX_PIXELS, settings: Writing | None = None) -> list[Picture]:
    """At most `count` frames, evenly spread over the file, or over the times that the settings change."""
    start, end = (settings or Writing()).span
    kept: list[Frame] = []
    step = 1
    frames = itertools.takewhile(lambda frame: frame.time < end, read(opened(path, max_pixels)))
    for number, frame in enumerate(frame for frame in frames if frame.time >= start):
        if number % step == 0:
            kept.append(frame)
        if len(kept) >= 2 * count:
            kept, step = kept[::2], 2 * step
    count = min(count, len(kept))
    return [kept[place * len(kept) // count].picture() for place in range(count)]


def rewrite(source: PathLike, destination: PathLike, change: Change, settings: Writing | None = None) -> None:
    """`change` gives one edit for each picture, in order. It may read ahead."""
    settings = settings or Writing()
    write(prepared(source, destination, settings), destination, lambda pictures, _: change(pictures), settings)


def prepared(source: PathLike, destination: PathLike, settings: Writing) -> Film:
    """The source, once nothing is known that would stop its result from being written."""
    path = Path(destination)
    with explained(f"Cannot write {destination}"):
        if not path.is_dir() and path.suffix.lower() not in CONTAINERS | ANIMATIONS:
            raise UnholeError(f"for moving pictures its name must end in one of {', '.join(CONTAINERS | ANIMATIONS)}")
        check_place(path, overwrite=settings.overwrite)
        if settings.crf is not None and not is_video(path):
            raise UnholeError("only a video has a crf")
    return opened(source, settings.max_pixels, for_video=is_video(path))


def write(
    film: Film, destination: PathLike, change: Callable[[Iterator[Picture], int], Iterator[Edit]], settings: Writing
) -> None:
    """`change` is also told how many frames come before the first that it gets."""
    path, failure = Path(destination), f"Cannot write {destination}"
    with contextlib.ExitStack() as stack:
        with explained(failure, "the encoder failed"):
            file = stack.enter_context(publishing(path.resolve(), overwrite=settings.overwrite))
            if is_video(path):
                from unhole.video.encoding import writer
            else:
                from unhole.video.animations import writer
            add = stack.enter_context(writer(film, file, path.suffix.lower(), settings))
            if film.lost and path.exists() and path.samefile(film.path):
                lost = losses.listed(film.lost)
                raise UnholeError(f"it is the source, and would lose {lost} for good; choose another name")
        frames = stack.enter_context(contextlib.closing(read(film)))
        hidden = None if settings.progress else True  # None: shown on a terminal
        bar = stack.enter_context(tqdm(total=film.count, unit="frame", disable=hidden, delay=1))
        for frame in _changed(frames, change, *settings.span):
            with explained(failure, "the encoder failed"):
                add(frame)
            bar.update()
        with explained(failure, "the encoder failed"):
            stack.close()
    if film.lost:
        warn(f"Left out of the result: {losses.listed(film.lost)}.")


def _changed(
    frames: Iterator[Frame], change: Callable[[Iterator[Picture], int], Iterator[Edit]], start: float, end: float
) -> Iterator[Frame]:
    start, end, skipped, last = start - 1e-6, end - 1e-6, 0, 0.0
    for first in frames:
        if first.time >= start:
            break
        skipped, last = skipped + 1, first.time
        yield first
    else:
        raise UnholeError(f"There is no frame to change: the last one is at {last:.3f} seconds.")
    waiting: collections.deque[Frame] = collections.deque()

    def pictures() -> Iterator[Picture]:
        for frame in itertools.chain([first], frames):
            waiting.append(frame)
            if frame.time >= end:
                return
            yield frame.picture()

    if first.time >= end:
        raise UnholeError(f"There is no frame between those times: the next one is at {first.time:.3f} seconds.")
    for edit in change(pictures(), skipped):
        waiting[0].change(edit)
        yield waiting.popleft()
    yield from waiting
    yield from frames
