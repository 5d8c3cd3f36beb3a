"""Run a job on every page of a file."""

import dataclasses
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from unhole.errors import TooLarge, UnholeError
from unhole.images.convert import prepared
from unhole.images.files import UNREADABLE, explained, read_picture
from unhole.images.formats import TIFF
from unhole.images.picture import Picture
from unhole.images.reshape import Edit


def each_page(job: Callable[[Picture, Any, int], Edit], picture: Picture, mask: Any, max_pixels: int) -> Edit:
    """`job(picture, mask, max_pixels)`, on every page if the picture was read with `page="all"`.

    The result is written like any other. It is the last page's edit, and carries the others already compressed, so
    that only one is in memory at a time. One mask serves all pages, unless it is a TIFF with as many.
    """
    if not (pages := picture.pages):
        return job(picture, mask, max_pixels)
    if isinstance(mask, str | os.PathLike) and Path(mask).suffix.lower() in TIFF.suffixes:
        mask = read_picture(mask, max_pixels=max_pixels, page="all")
    masks, count = mask.pages if isinstance(mask, Picture) else None, len(pages.stored)
    if masks and len(masks.stored) != count:
        raise UnholeError(f"The mask has {len(masks.stored)} pages, but the picture has {count}.")

    def edited(number: int) -> Edit:
        try:
            marks = _turned_to(mask, number, max_pixels) if masks else mask
            return job(_turned_to(picture, number, max_pixels), marks, max_pixels)
        except TooLarge as error:
            raise TooLarge(f"Page {number}: {error}", error.pixels) from error
        except UnholeError as error:
            raise UnholeError(f"Page {number}: {error}") from error

    if not pages.every:
        return edited(pages.number)
    stored, changed = list(pages.stored), False
    for number in range(1, count):
        edit = edited(number)
        with explained(f"Cannot write page {number}", "the TIFF encoder failed"):
            stored[number - 1] = TIFF.load().compressed(*prepared(edit.picture, edit.pixels, edit.changed, TIFF))
        changed = changed or bool(edit.changed.any())
        del edit
    last = edited(count)
    done = pages._replace(number=count, stored=stored, changed=changed)
    return last._replace(source=dataclasses.replace(last.source, pages=done))


def _turned_to(picture: Picture, number: int, max_pixels: int) -> Picture:
    if not picture.pages or number == picture.pages.number:
        return picture
    with explained("Cannot read it", UNREADABLE):
        page = TIFF.load().read_page(picture.data, picture.pages.stored[number - 1], max_pixels)
    file: dict[str, Any] = {name: getattr(picture, name) for name in ("format", "data", "lost", "path")}
    return dataclasses.replace(page, **file, pages=picture.pages._replace(number=number))
