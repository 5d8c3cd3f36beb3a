"""Make one result, in a worker process. Its networks stay loaded from one picture to the next."""

import errno
import io
import os
import time
import warnings
from pathlib import Path
from typing import NamedTuple

from unhole import images
from unhole.batch.listing import MARKER, Item, Layout
from unhole.batch.places import Place, explained
from unhole.errors import TooLarge, UnholeError, UnholeWarning
from unhole.images.formats import PNG, by_content
from unhole.jobs import Job


class Order(NamedTuple):
    job: Job
    layout: Layout
    item: Item
    max_pixels: int  # as many as memory has been set aside for
    overwrite: bool


class Outcome(NamedTuple):
    status: str  # done, skipped, ignored or failed
    message: str = ""
    warnings: tuple[str, ...] = ()
    seconds: float = 0.0
    pixels: int = 0  # of a picture that was larger than its order allowed
    fatal: bool = False  # no other file would fare better


def settle_in(threads: int, folder: str) -> None:
    """Relative paths among a job's arguments start from `folder`."""
    os.environ["UNHOLE_THREADS"] = str(threads)
    import cv2

    cv2.setNumThreads(threads)
    if Path(folder).is_dir():
        os.chdir(folder)


def process(order: Order) -> Outcome:
    began = time.perf_counter()
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always", UnholeWarning)
        try:
            outcome = _made(order)
        except TooLarge as error:
            outcome = Outcome("failed", str(error), pixels=error.pixels)
        except UnholeError as error:
            full = getattr(error.__cause__, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
            outcome = Outcome("failed", str(error), fatal=full)
        except Exception as error:  # one file must not end the run, even through a fault of ours
            outcome = Outcome("failed", f"{type(error).__name__}: {error}")
    said = tuple(str(warning.message) for warning in heard if warning.category is UnholeWarning)
    return outcome._replace(warnings=said, seconds=time.perf_counter() - began)


def _made(order: Order) -> Outcome:
    job, layout, item, max_pixels, overwrite = order
    if not layout.destination.system.exists((layout.destination / ("" if layout.only else MARKER)).path):
        return Outcome("failed", f"A worker cannot see {layout.destination.path}; it must be shared.", fatal=True)
    picture, mask = _read(layout.source / item.name, item.name, max_pixels), None
    if layout.masks and item.mask is not None:
        mask = _read(layout.masks / item.mask, f"the mask {item.mask or layout.masks.name}", max_pixels)
    edit = job(picture, mask, max_pixels)
    target = PNG if layout.makes_masks else by_content(picture.data[:64])  # whatever its suffix says
    pieces = images.encode_picture(edit.picture, edit.pixels, edit.changed, target, item.output)
    with explained(f"Cannot write {item.output}"):
        (layout.destination / item.output).write(pieces, overwrite=overwrite)
    return Outcome("done")


def _read(place: Place, name: str, max_pixels: int) -> images.Picture:
    with explained(f"Cannot read {name}"):
        if place.is_local and not place.system.isfile(place.path):  # to open a pipe would be to wait for ever
            raise UnholeError(f"Cannot read {name}: it is not an ordinary file, or its link is broken.")
        data = place.read()
    return images.decode_picture(io.BytesIO(data), name, max_pixels=max_pixels)
