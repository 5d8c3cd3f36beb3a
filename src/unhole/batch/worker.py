"""Make one result, in a worker process. Its networks stay loaded from one picture to the next."""

import dataclasses
import errno
import functools
import io
import os
import time
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from unhole import images
from unhole.batch.listing import MARKER, SAVED_MASKS, Item, Layout
from unhole.batch.memory import Size
from unhole.batch.places import Place, checksum, explained
from unhole.errors import TooLarge, UnholeError, UnholeWarning, enough_memory, warn
from unhole.images.formats import PNG, result_format
from unhole.images.masks import AnyMask, decode_mask, for_picture
from unhole.jobs import Job
from unhole.jobs.find import Find, as_mask
from unhole.jobs.remove import Remove


class Order(NamedTuple):
    job: Job
    layout: Layout
    item: Item
    max_pixels: int  # as many as memory has been set aside for
    overwrite: bool
    memory: int = 0  # bytes that have been set aside
    shared: str = ""  # the checksum of a mask that serves all


class Outcome(NamedTuple):
    status: str  # done, skipped, ignored or failed
    message: str = ""
    warnings: tuple[str, ...] = ()
    seconds: float = 0.0
    size: Size | None = None  # of a picture that is handed back, as larger than its order allowed
    fatal: bool = False  # no other file would fare better
    checksums: Mapping[str, str] = {}  # of the picture and mask, as they were read
    marked: float | None = None  # the share of the picture that was filled, or that its mask marks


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
            with enough_memory():
                outcome = _made(order)
        except TooLarge as error:
            size = Size(error.pixels, 0, order.item.size) if error.pixels > order.max_pixels else None
            outcome = Outcome("failed", str(error), size=size)
        except UnholeError as error:
            full = getattr(error.__cause__, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
            outcome = Outcome("failed", str(error), fatal=full)
        except Exception as error:  # one file must not end the run, even through a fault of ours
            outcome = Outcome("failed", f"{type(error).__name__}: {error}")
    said = tuple({str(warning.message): None for warning in heard if warning.category is UnholeWarning})
    return outcome._replace(warnings=said, seconds=time.perf_counter() - began)


def _made(order: Order) -> Outcome:
    job, layout, item, max_pixels, overwrite, memory, shared = order
    results = layout.destination
    sign = results if layout.only else results / MARKER
    if (results.has_folders or not layout.only) and not results.system.exists(sign.path):
        return Outcome("failed", f"A worker cannot see {results.path}; it must be shared.", fatal=True)
    inputs, mask = layout.inputs(item), None
    with explained(f"Cannot read {item.name}"):
        data = inputs["picture"].read()
    checksums = {"picture": checksum(data)}
    picture = images.decode_picture(io.BytesIO(data), item.name, max_pixels=max_pixels, page=layout.page or "all")
    if item.mask:
        mask, checksums["mask"] = read_mask(inputs["mask"], f"the mask {item.mask}", max_pixels)
    elif layout.masks:
        mask = _shared_mask(layout.masks, shared, max_pixels)
    mask = None if mask is None else for_picture(mask, inputs["picture"].path, max_pixels)
    pixels = picture.pixels[..., 0].size
    if not layout.makes_masks and Size(pixels, pixels, item.size).likely > memory:
        size = Size(pixels, _hole(job, picture, mask, max_pixels), item.size)
        if size.likely > memory:
            return Outcome("failed", size=size)
    edit = images.each_page(job, picture, mask, max_pixels)
    target = PNG if layout.makes_masks else result_format(picture.format)  # whatever its suffix says
    pieces = images.encode_picture(edit.picture, edit.pixels, edit.changed, target, item.output)
    hole = _marked(job, edit)
    if layout.saves_masks:
        _save_mask(hole, results / SAVED_MASKS / f"{item.output}.png", overwrite)
    with explained(f"Cannot write {item.output}"):
        (results / item.output).write(pieces, overwrite=overwrite)
    share = None if hole is None else float(f"{np.count_nonzero(hole) / hole.size:.3g}")
    return Outcome("done", checksums=checksums, marked=share)


def _marked(job: Job, edit: images.Edit) -> np.ndarray | None:
    """None if the job has no hole, or one for each of several pages."""
    if edit.source.pages and edit.source.pages.every:
        return None
    if job.makes_mask:
        return edit.pixels[..., 0]
    return edit.changed if isinstance(job, Remove) else edit.filled


def _save_mask(hole: np.ndarray | None, place: Place, overwrite: bool) -> None:
    if hole is None:
        warn("No mask is saved, since each page has its own. Choose a page.")
        return
    mask = as_mask(hole)
    pieces = images.encode_picture(mask.picture, mask.pixels, mask.changed, PNG, place.name)
    with explained(f"Cannot write {place.path}"):
        place.parent.make_folder()
        if overwrite or not place.system.exists(place.path):
            place.write(pieces, overwrite=overwrite)
        elif place.read() != b"".join(pieces):  # the user may have corrected it
            warn(f"{place.path} exists and is kept, though it is not the mask of this result.")


def read_mask(place: Place, name: str, max_pixels: int) -> tuple[AnyMask, str]:
    """With its file's checksum."""
    with explained(f"Cannot read {name}"):
        data = place.read()
    return decode_mask(io.BytesIO(data), name, max_pixels=max_pixels), checksum(data)


@functools.lru_cache(maxsize=1)
def _shared_mask(place: Place, content: str, max_pixels: int) -> AnyMask:
    """Read once for all pictures: a COCO file grows with their number."""
    return read_mask(place, f"the mask {place.name}", max_pixels)[0]


def _hole(job: Job, picture: images.Picture, mask: AnyMask | None, max_pixels: int) -> int:
    """The pixels that the mask and boxes mark. To count what is found would be to find it twice."""
    drawn = dataclasses.replace(job.hole, find=(), within=None) if isinstance(job, Remove) else Find()
    if mask is None and not len(drawn.boxes):
        return 0
    return int(np.count_nonzero(drawn.marks(picture, mask, max_pixels).hole))
