"""The calls that fill a hole in moving pictures."""

import collections
import contextvars
import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from unhole import checks, errors
from unhole.api.docstrings import documented
from unhole.api.running import AnyImage, as_given, picture_of, public
from unhole.detect.finders import Rectangle
from unhole.errors import UnholeError
from unhole.images import MAX_PIXELS, Edit, Picture
from unhole.images.masks import Labels
from unhole.jobs.marks import PathLike, Source
from unhole.jobs.remove import Remove
from unhole.video import Writing


@public
@documented
def inpaint_frames(
    frames: Iterable[AnyImage],
    masks: Source | Iterable[Source | None] | None = None,
    method: PathLike = "auto",
    *,
    find: str | Sequence[str] = (),
    boxes: Sequence[Rectangle] = (),
    within: Rectangle | None = None,
    shadows: bool = False,
    grow: int = 0,
    wrap: str | None = None,
    invert_mask: bool | None = None,
    label: Labels = (),
    avoid: Source | None = None,
    track: bool = False,
    seed: int = 0,
    **options: Any,
) -> Iterator[AnyImage]:
    """Fill a hole in each frame of a video, steadily, from what the other frames saw.

    Parameters
    ----------
    frames : iterable of arrays or of PIL.Image.Image
        Each as for `inpaint`, and all of one shape and type. About 60 are read ahead, so there may be any number.
    {masks}
    {method}
    {finding}
    {reading}
    {avoid}
    {track}
    {seed}
    {options}

    Yields
    ------
    filled : array or PIL.Image.Image
        A new frame for each one given, in order. Only its hole differs.

    See Also
    --------
    inpaint_video

    Notes
    -----
    The method fills only what no frame nearby saw, and that fill is carried along with the scene.

    Examples
    --------
    >>> import numpy as np
    >>> import unhole
    >>> scene = np.random.default_rng(0).integers(0, 256, (48, 64), np.uint8)
    >>> masks = np.zeros((3, 48, 64), bool)
    >>> masks[1, 20:30, 20:30] = True
    >>> filled = list(unhole.inpaint_frames([scene * ~mask for mask in masks], masks))
    >>> np.array_equal(filled[1], scene)
    True
    """
    if isinstance(frames, str | os.PathLike):
        raise UnholeError("inpaint_frames takes arrays or Pillow images; for a file, call inpaint_video.")
    if not isinstance(frames, Iterable) or (isinstance(frames, np.ndarray) and frames.ndim < 3):
        raise UnholeError("frames must be a sequence of frames; for one picture, call inpaint.")
    job = _job(locals(), masks is not None, track)
    return _as_called(_frames(iter(frames), masks, job, track), contextvars.copy_context())


@public
@documented
def inpaint_video(
    source: PathLike,
    masks: Source | Iterable[Source | None] | None,
    destination: PathLike,
    method: PathLike = "auto",
    *,
    find: str | Sequence[str] = (),
    boxes: Sequence[Rectangle] = (),
    within: Rectangle | None = None,
    shadows: bool = False,
    grow: int = 0,
    wrap: str | None = None,
    invert_mask: bool | None = None,
    label: Labels = (),
    avoid: Source | None = None,
    track: bool = False,
    seed: int = 0,
    start: float | str | None = None,
    end: float | str | None = None,
    crf: int | None = None,
    lossless: bool = False,
    overwrite: bool = False,
    max_pixels: int = MAX_PIXELS,
    progress: bool = False,
    **options: Any,
) -> None:
    """`inpaint_frames` from file to file, keeping sound, subtitles, times and colours.

    Parameters
    ----------
    source : path
        A video, which needs the video extra; or an animated GIF, WebP or PNG. Masks match it as it is displayed.
    destination : path
        Its suffix chooses the format. It is written whole or not at all.
    {masks}
    {method}
    {finding}
    {reading}
    {avoid}
    {track}
    {seed}
    start, end : float or str, optional
        Change only the frames from `start` until before `end`: seconds, or a time such as ``"1:02.5"``.
    crf : int, optional
        The encoder's quality, from 0 to 51; lower is finer. By default it suits the source.
    lossless : bool, optional
        Encode without loss.
    overwrite : bool, optional
        Replace the destination if it exists.
    max_pixels : int, optional
        The limit on pictures. That on frames is 50 megapixels, and rises with it.
    progress : bool, optional
        Show a progress bar, if standard error is a terminal.
    {options}

    Examples
    --------
    >>> import unhole
    >>> unhole.inpaint_video("clip.gif", "mask.png", "clean.gif", grow=2)
    """
    settings = Writing(start, end, crf, lossless, overwrite, max_pixels, progress)
    on_video(_job(locals(), masks is not None, track), source, masks, destination, settings, track=track)


def on_video(
    job: Remove, source: PathLike, masks: Any, destination: PathLike, settings: Writing, *, track: bool
) -> None:
    from unhole.video import files, filling, holes

    job.check(masked=masks is not None)
    film = files.prepared(source, destination, settings)
    masks, whole = holes.as_masks(masks, None, settings.max_pixels), settings.end is None
    if isinstance(masks, holes.Series) and masks.total and whole and film.exact and not track:
        holes.check_count(masks.total, film.count)

    def change(pictures: Iterator[Picture], skipped: int) -> Iterator[Edit]:
        frames = holes.marked(pictures, masks, job.hole, settings.max_pixels, track=track, skipped=skipped, whole=whole)
        return filling.filled(frames, job)

    files.write(film, destination, change, settings)


def _job(given: dict[str, Any], masked: bool, track: bool) -> Remove:
    checks.flag("track", track)
    job = Remove.of(**{name: given[name] for name in [*Remove.parameters(), "options"] if name in given})
    job.check(masked=masked)
    return job


def _frames(frames: Iterator[AnyImage], masks: Any, job: Remove, track: bool) -> Iterator[AnyImage]:
    from unhole.video import filling, holes

    waiting: collections.deque[AnyImage] = collections.deque()

    def pictures() -> Iterator[Picture]:
        for frame in frames:
            if isinstance(frame, str | os.PathLike):
                raise UnholeError("A frame must be an array or a Pillow image, not a path.")
            waiting.append(frame.copy() if hasattr(frame, "copy") else frame)  # a reader may use its buffer again
            yield picture_of(waiting[-1])

    if (first := next(stream := pictures(), None)) is not None:
        masks = holes.as_masks(masks, first.pixels.shape[:2], MAX_PIXELS)
        marked = holes.marked(itertools.chain([first], stream), masks, job.hole, MAX_PIXELS, track=track)
        for edit in filling.filled(marked, job):
            yield as_given(waiting.popleft(), edit, -1)


def _as_called(frames: Iterator[AnyImage], context: contextvars.Context) -> Iterator[AnyImage]:
    """The work is done after the call has returned, but warns and fails as a part of it."""
    with errors.enough_memory():
        while (frame := context.run(next, frames, None)) is not None:
            yield frame
