"""Read picture files, and write them whole or not at all."""

import contextlib
import contextvars
import dataclasses
import logging
import numbers
import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Literal

import numpy as np

from unhole.atomic import EXISTS, publish
from unhole.errors import TooLarge, UnholeError, UnholeWarning, needs, warn
from unhole.images import losses
from unhole.images.convert import check_conversion, prepared
from unhole.images.formats import TIFF, Format, by_content, by_suffix
from unhole.images.picture import MAX_PIXELS, Picture, check_page

PageChoice = int | Literal["all"] | None
UNREADABLE = "it is damaged, or of an unsupported kind"
REENCODED = (
    "These margins do not fit the JPEG's blocks, so all of it was encoded again. "
    "To keep the original exactly, add multiples of 16 pixels, or write a PNG or TIFF."
)

# Codecs log remarks on odd files, which would reach stderr. While we call them, an error says all that matters.
_quiet = contextvars.ContextVar("quiet", default=False)
for _codec in ("imagecodecs", "tifffile"):
    logging.getLogger(_codec).addFilter(lambda record: not _quiet.get())


def read_picture(path: str | os.PathLike[str], *, max_pixels: int = MAX_PIXELS, page: PageChoice = None) -> Picture:
    """The picture in a file, as displayed. The content tells the format, and the header whether it is too large.

    A TIFF of several pages is refused, unless `page` is a number from 1, or "all" for `each_page` to go through them.
    """
    with explained(f"Cannot read {path}", UNREADABLE), Path(path).open("rb") as file:
        picture = _decoded(by_content(file.peek(64)), file.read(), max_pixels, page)
        picture.path = Path(path).absolute()
        return picture


def decode_picture(file: IO[bytes], name: str, *, max_pixels: int = MAX_PIXELS, page: PageChoice = None) -> Picture:
    """`read_picture` for a file that is open at its start, such as an upload. Errors call it `name`."""
    with explained(f"Cannot read {name}", UNREADABLE):
        kind = by_content(file.read(64))
        file.seek(0)
        return _decoded(kind, file.read(), max_pixels, page)


def _decoded(kind: Format, data: bytes, max_pixels: int, page: PageChoice) -> Picture:
    number = 1 if page is None or page == "all" else page
    if not isinstance(number, numbers.Integral) or number < 1:
        raise UnholeError(f"pages are counted from 1, so there is no page {page!r}")
    with losses.collected() as lost:
        if kind is TIFF and page is not None:
            picture = TIFF.load().read(data, max_pixels, number)
            picture.pages = picture.pages and picture.pages._replace(every=page == "all")
        else:
            check_page(number, 1)
            picture = kind.load().read(data, max_pixels)
    picture.format, picture.data, picture.lost = kind.name, data, tuple(dict.fromkeys(lost))
    return picture


def check_destination(picture: Picture | None, destination: str | os.PathLike[str], *, overwrite: bool) -> None:
    """Raise now what `write_picture` would raise later."""
    path = Path(destination)
    with explained(f"Cannot write {destination}"):
        check_place(path, overwrite=overwrite)
        target = by_suffix(path.suffix)
    check_format(picture, target, str(destination))
    if picture is not None:
        _spare_source(picture, _left_out(picture, target), destination)


def check_place(path: Path, *, overwrite: bool) -> None:
    """Whether a file of any kind can be written there. The error is the end of a sentence, for `explained`."""
    if path.is_dir():
        raise UnholeError("it is a folder")
    if os.path.lexists(path) and not overwrite:
        raise UnholeError(EXISTS)
    if not path.parent.is_dir():
        raise UnholeError(f"the folder {path.parent} does not exist")
    if not os.access(path.resolve().parent, os.W_OK):
        raise UnholeError("its folder cannot be written to")


def check_format(picture: Picture | None, target: Format, name: str) -> None:
    """Raise now what `encode_picture` would raise later."""
    with explained(f"Cannot write {name}"):
        if not target.writable:
            raise UnholeError(f"use .jpg, since writing HEIC {needs('heif')}")
        if picture is not None:
            check_conversion(picture, target)


def write_picture(
    picture: Picture,
    filled: np.ndarray,
    changed: np.ndarray,
    destination: str | os.PathLike[str],
    *,
    overwrite: bool = False,
) -> None:
    """Write `filled`, which differs from the picture only where `changed`, in the format that the suffix names."""
    check_destination(picture, destination, overwrite=overwrite)
    pieces, lost = _encoded(picture, filled, changed, by_suffix(Path(destination).suffix), str(destination))
    _spare_source(picture, lost, destination)
    _tell(lost)
    with explained(f"Cannot write {destination}"):
        publish(pieces, Path(destination).resolve(), overwrite=overwrite)


def encode_picture(picture: Picture, filled: np.ndarray, changed: np.ndarray, target: Format, name: str) -> list[bytes]:
    """The file that `write_picture` writes, in pieces. Errors call it `name`."""
    check_format(picture, target, name)
    pieces, lost = _encoded(picture, filled, changed, target, name)
    _tell(lost)
    return pieces


def _encoded(
    picture: Picture, filled: np.ndarray, changed: np.ndarray, target: Format, name: str
) -> tuple[list[bytes], list[str]]:
    """The file, and the names of what it lacks."""
    with explained(f"Cannot write {name}", f"the {target.name} encoder failed"), losses.collected() as lost:
        if picture.format == target.name and not changed.any() and not (picture.pages and picture.pages.changed):
            return [picture.data], []
        if picture.rebuilt and picture.format == target.name == "JPEG" and not changed.all():
            warn(REENCODED)
        ready, samples, where = prepared(picture, filled, changed, target)
        if picture.maps:
            from unhole.images.maps.refill import refilled  # it needs OpenCV and SciPy

            ready = dataclasses.replace(ready, maps=refilled(picture, filled, changed, target))
        pieces = target.load().write(ready, samples, where)
    return pieces, [*_left_out(picture, target), *lost]


def _left_out(picture: Picture, target: Format) -> list[str]:
    """What is sure to be missing from a result in this format."""
    maps = [item.name for item in picture.maps if not item.fits(picture.format, target.name)]
    return [*picture.lost, *maps, *(["the other pages"] if picture.pages and target is not TIFF else [])]


def _tell(lost: list[str]) -> None:
    if lost:
        warn(f"Left out of the result: {losses.listed(lost)}.")


def _spare_source(picture: Picture, lost: list[str], destination: str | os.PathLike[str]) -> None:
    """Refuse to replace a picture's own file with one that lacks some of it."""
    path, lost = Path(destination), losses.for_good(lost)
    with explained(f"Cannot write {destination}"):
        if not (lost and path.is_file()):
            return
        if picture.path and picture.path.exists():
            is_source = path.samefile(picture.path)
        else:  # an upload or a copy may have come from there
            is_source = path.stat().st_size == len(picture.data) and path.read_bytes() == picture.data
        if is_source:
            raise UnholeError(f"it is the source, and would lose {losses.listed(lost)} for good; choose another name")


@contextlib.contextmanager
def explained(failure: str, cause: str = "the path is not valid") -> Iterator[None]:
    """Turn whatever a codec or the system raises into one sentence that names the file."""
    token = _quiet.set(True)
    try:
        yield
    except (UnholeWarning, ImportError):
        raise
    except TooLarge as error:
        raise TooLarge(f"{failure}: {error}.", error.pixels) from error
    except UnholeError as error:
        raise UnholeError(f"{failure}: {error}.") from error
    except MemoryError as error:
        raise UnholeError(f"{failure}: there is not enough memory.") from error
    except Exception as error:
        reason = getattr(error, "strerror", None) or f"{cause} ({error})"
        raise UnholeError(f"{failure}: {reason}.") from error
    finally:
        _quiet.reset(token)
