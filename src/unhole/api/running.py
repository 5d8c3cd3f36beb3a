"""Run a job on an image in memory, or from file to file."""

import contextvars
import functools
import inspect
import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numpy as np
from PIL import Image

from unhole import checks, errors, images
from unhole.errors import UnholeError
from unhole.images import MAX_PIXELS, Edit, Picture
from unhole.images.masks import AnyMask, for_picture
from unhole.jobs import Job
from unhole.jobs.marks import PathLike, Source

AnyImage = TypeVar("AnyImage", np.ndarray, Image.Image)
Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


def public(call: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """A call that users make. It names the keyword that a mistyped one is nearest to, and warns at their line."""
    parameters = inspect.signature(call).parameters
    keywords = [name for name, one in parameters.items() if one.kind is not one.VAR_KEYWORD]

    @functools.wraps(call)
    def checked(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        if len(keywords) == len(parameters):
            checks.names(call.__name__, kwargs, keywords)
        here = inspect.currentframe()
        token = errors.caller.set(errors.caller.get() or (here and here.f_back))
        del here  # or else this frame, and the images in it, would wait for the garbage collector
        try:
            with errors.enough_memory():
                return call(*args, **kwargs)
        except checks.UnknownName as error:
            raise error.among(keywords) from None
        finally:
            errors.caller.reset(token)

    return checked


def arguments_for(job: type[Job], given: Mapping[str, Any]) -> dict[str, Any]:
    """Of a public call's `locals()`, those that its job takes. The call must take each of the job's parameters."""
    return {name: given[name] for name in [*job.parameters(), *given.keys() & {"options"}]}


def on_image(
    name: str, job: Job, image: AnyImage, mask: AnyMask | None, channel_axis: int | None, max_pixels: int = MAX_PIXELS
) -> AnyImage:
    """The result as the same kind of image. `name` is the public call's."""
    if isinstance(image, str | os.PathLike):
        raise UnholeError(f"{name} takes an array or a Pillow image; for a file, call {name}_file.")
    picture = picture_of(image, channel_axis)
    return as_given(image, job(picture, mask_for(mask, image, channel_axis, max_pixels), max_pixels), channel_axis)


def as_given(image: AnyImage, edit: Edit, channel_axis: int | None) -> AnyImage:
    """An edit of an image, as the same kind of image."""
    if isinstance(image, Image.Image):
        return images.to_pillow(image, edit)
    pixels = edit.pixels.astype(np.asarray(image).dtype, copy=False)
    if np.ndim(image) == 2 and pixels.shape[2] == 1:
        return pixels[..., 0]
    return pixels if channel_axis in (None, -1, 2) else np.ascontiguousarray(np.moveaxis(pixels, -1, channel_axis or 0))


def on_file(
    kind: type[Job],
    arguments: dict[str, Any],
    source: PathLike,
    mask: AnyMask | None,
    destination: PathLike,
    *,
    page: int | None,
    overwrite: bool,
    max_pixels: int,
) -> None:
    """What would stop the result from being written stops the job before it starts."""
    images.check_destination(None, destination, overwrite=overwrite)
    with ThreadPoolExecutor(2) as pool:  # the networks load, and the mask is decoded, while the picture is
        made = pool.submit(kind.of, **arguments)
        marks = pool.submit(contextvars.copy_context().run, mask_for, mask, source, -1, max_pixels)
        picture = images.read_picture(source, max_pixels=max_pixels, page="all" if page is None else page)
    job = made.result().saved_as(Path(destination).suffix)
    if not job.makes_mask:
        images.check_destination(picture, destination, overwrite=overwrite)
    edit = images.each_page(job, picture, marks.result(), max_pixels)
    images.write_picture(edit.picture, edit.pixels, edit.changed, destination, overwrite=overwrite)


def picture_of(image: Source, channel_axis: int | None = -1) -> Picture:
    if channel_axis is not None:
        checks.whole("channel_axis", channel_axis, -3, 2)
    if isinstance(image, str | os.PathLike):
        return images.read_picture(image)
    if isinstance(image, Image.Image):
        return images.from_pillow(image)
    picture = images.from_array(image)
    if np.ndim(image) == 2 or channel_axis in (-1, 2):
        return picture
    if channel_axis is None:
        raise UnholeError(f"With channel_axis=None the picture must have the shape H×W; it has {np.shape(image)}.")
    return images.from_array(np.ascontiguousarray(np.moveaxis(picture.pixels, channel_axis, -1)))


def mask_for(mask: Any, image: Source, channel_axis: int | None, max_pixels: int) -> Any:
    """With its channels last, if it has any; and of a file about many pictures, the part about this one."""
    if isinstance(mask, np.ndarray) and mask.ndim == 3 and channel_axis is not None:
        return np.moveaxis(mask, channel_axis, -1)
    path = image if isinstance(image, str | os.PathLike) else getattr(image, "filename", None)
    return for_picture(mask, Path(os.fsdecode(path)).absolute(), max_pixels) if mask is not None and path else mask
