"""Run a job on an image in memory, or from file to file."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from PIL import Image

from unhole import images
from unhole.errors import UnholeError
from unhole.images import Picture
from unhole.jobs import Job
from unhole.jobs.marks import PathLike, Source

AnyImage = TypeVar("AnyImage", np.ndarray, Image.Image)


def on_image(
    name: str, image: AnyImage, job: Job, mask: Source | None = None, max_pixels: int = images.MAX_PIXELS
) -> AnyImage:
    """The result as the same kind of image. `name` is the public call's."""
    if isinstance(image, str | os.PathLike):
        raise UnholeError(f"{name} takes an array or a Pillow image; for a file, call {name}_file.")
    edit = job(picture_of(image), mask, max_pixels)
    if isinstance(image, Image.Image):
        return images.to_pillow(image, edit)
    pixels = edit.pixels[..., 0] if np.ndim(image) == 2 and edit.pixels.shape[2] == 1 else edit.pixels
    return pixels.astype(np.asarray(image).dtype, copy=False)


def on_file(
    source: PathLike,
    mask: Source | None,
    destination: PathLike,
    make: Callable[[], Job],
    overwrite: bool,
    max_pixels: int,
) -> None:
    """What would stop the result from being written stops the job before it starts."""
    images.check_destination(None, destination, overwrite=overwrite)
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(make)  # its networks load while the file is decoded
        picture = images.read_picture(source, max_pixels=max_pixels)
    if not job.result().makes_mask:
        images.check_destination(picture, destination, overwrite=overwrite)
    edit = job.result()(picture, mask, max_pixels)
    images.write_picture(edit.picture, edit.pixels, edit.changed, destination, overwrite=overwrite)


def picture_of(image: Source) -> Picture:
    if isinstance(image, str | os.PathLike):
        return images.read_picture(image)
    return images.from_pillow(image) if isinstance(image, Image.Image) else images.from_array(image)
