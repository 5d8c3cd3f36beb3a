"""The calls that undo see-through marks."""

import contextlib
import dataclasses
import io
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from PIL import Image

from unhole import images
from unhole.api.docstrings import documented
from unhole.api.running import AnyImage, on_image, picture_of, public
from unhole.errors import UnholeError, warn
from unhole.jobs.marks import PathLike, Source
from unhole.jobs.unblend import Unblend, shown
from unhole.overlays import files
from unhole.overlays.locating import locate
from unhole.overlays.repeats import repeated
from unhole.overlays.sharing import MOST, estimate

if TYPE_CHECKING:
    from unhole.batch.listing import Layout
    from unhole.video import Writing

Thing = TypeVar("Thing")
Pictures = Callable[[], Iterable[np.ndarray]]


@public
@documented
def unblend(
    images: Iterable[AnyImage],
    overlay: Source | None = None,
    *,
    save_overlay: PathLike | None = None,
    avoid: Source | None = None,
    seed: int = 0,
    channel_axis: int | None = -1,
    overwrite: bool = False,
) -> list[AnyImage]:
    """Undo the see-through logo that pictures share, or that is tiled across one. Its opaque parts are filled.

    It is for pictures that you have the right to change. One in which nothing is found is unchanged, with a warning.

    Parameters
    ----------
    images : iterable of arrays or PIL.Image.Image
        Grey or RGB pictures of different scenes, of any sizes. A dozen or more give a good estimate.
    overlay : array, PIL.Image.Image or path-like, optional
        The mark, with alpha and its channels last: a saved overlay, or the logo itself. Its place, scale and opacity
        are found in each picture. By default it is estimated.
    save_overlay : path-like, optional
        A PNG or TIFF file in which to keep the estimate.
    {avoid}
    {seed}
    {channel_axis}
    overwrite : bool, default False
        Replace `save_overlay` if it exists.

    Returns
    -------
    results : list
        New images, each of the same kind, shape and type as its original.

    References
    ----------
    .. [1] T. Dekel, M. Rubinstein, C. Liu and W. T. Freeman, "On the Effectiveness of Visible Watermarks", CVPR 2017.

    Examples
    --------
    >>> import unhole
    >>> from PIL import Image, ImageDraw
    >>> logo, picture = Image.new("RGBA", (90, 40)), Image.new("RGB", (200, 120), (40, 90, 140))
    >>> ImageDraw.Draw(logo).text((5, 5), "Studio", (255, 255, 255, 90), font_size=26)
    >>> picture.paste(logo, (70, 50), logo)
    >>> picture.getextrema()[0], unhole.unblend([picture], logo)[0].getextrema()[0]
    ((40, 116), (39, 41))
    """
    if isinstance(images, str | os.PathLike | Image.Image) or (isinstance(images, np.ndarray) and images.ndim < 4):
        raise UnholeError("unblend takes a list of pictures; put a single one in a list.")
    given = list(images)
    if any(isinstance(image, str | os.PathLike) for image in given):
        raise UnholeError("unblend takes arrays or Pillow images; for files, run 'unhole unblend'.")

    def pictures() -> Iterator[np.ndarray]:
        return (shown(picture_of(image, channel_axis)) for image in _spread(given))

    job = prepared(Unblend(avoid=avoid, seed=seed), pictures, overlay, save_overlay, overwrite=overwrite)
    return [on_image("unblend", job, image, None, channel_axis) for image in given]


def unblend_one(
    source: PathLike,
    destination: PathLike,
    overlay: Source | None,
    save_overlay: PathLike | None,
    *,
    page: int | None,
    overwrite: bool,
    max_pixels: int,
    **arguments: Any,
) -> None:
    """From file to file."""
    images.check_destination(None, destination, overwrite=overwrite)
    picture = images.read_picture(source, max_pixels=max_pixels, page="all" if page is None else page)
    images.check_destination(picture, destination, overwrite=overwrite)
    job = prepared(Unblend(**arguments), lambda: [shown(picture)], overlay, save_overlay, overwrite=overwrite)
    edit = images.each_page(job, picture, None, max_pixels)
    images.write_picture(edit.picture, edit.pixels, edit.changed, destination, overwrite=overwrite)


def unblend_video(
    source: PathLike,
    destination: PathLike,
    settings: "Writing",
    overlay: Source | None,
    save_overlay: PathLike | None,
    **arguments: Any,
) -> None:
    from unhole.video import files as films
    from unhole.video.unblending import unblended

    film, limit = films.prepared(source, destination, settings), settings.max_pixels
    samples = [shown(picture) for picture in films.sample(source, MOST, limit, settings)]
    job = prepared(Unblend(**arguments), lambda: samples, overlay, save_overlay, overwrite=settings.overwrite)
    samples = samples[:: len(samples) // 12 + 1]
    films.write(film, destination, lambda pictures, _: unblended(pictures, job, samples, limit), settings)


def sampled(layout: "Layout", max_pixels: int) -> Pictures:
    """Of a folder."""
    from unhole.batch.places import explained

    names = _spread([item.name for item in layout.items() if not item.verdict])

    def pictures() -> Iterator[np.ndarray]:
        for name in names:
            with contextlib.suppress(UnholeError):  # the run will report it
                with explained(f"Cannot read {name}"):
                    file = io.BytesIO((layout.source / name).read())
                yield shown(images.decode_picture(file, name, max_pixels=max_pixels, page=layout.page or 1))

    return pictures


def prepared(
    job: Unblend, pictures: Pictures, overlay: Source | None = None, save: PathLike | None = None, *, overwrite: bool
) -> Unblend:
    """The job with the given overlay, or else with the one that the pictures share."""
    if overlay is not None and save is not None:
        raise UnholeError("An overlay was given, so there is no estimate to save.")
    if overlay is not None:
        return dataclasses.replace(job, overlay=files.matte_in(picture_of(overlay)))
    if save is not None:
        files.check_destination(save, overwrite=overwrite)
    matte = estimate(pictures)
    kept = None if matte is None else files.as_picture(matte)
    if save is not None:
        tiled = (files.as_picture(one) for rgb in pictures() for one, _ in repeated(rgb))
        if saved := kept or next(tiled, None):
            files.save(saved, save, overwrite=overwrite)
        else:
            warn("No overlay was found, so none is saved.")
    if kept is None:
        return job
    matte = files.matte_in(kept)  # as the file will give it
    usual = [(place, rgb.shape) for rgb in itertools.islice(pictures(), 3) for place in locate(matte, rgb)[:1]]
    return dataclasses.replace(job, overlay=matte, usual=tuple(usual))


def _spread(things: Sequence[Thing]) -> list[Thing]:
    """As many as an estimate takes, from first to last."""
    return [things[index] for index in np.linspace(0, len(things) - 1, min(MOST, len(things))).round().astype(int)]
