"""Read picture files, and write them whole or not at all."""

import contextlib
import contextvars
import logging
import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np

from unhole.atomic import EXISTS, publish
from unhole.errors import TooLarge, UnholeError, UnholeWarning
from unhole.images.convert import check_conversion, convert
from unhole.images.formats import Format, by_content, by_suffix
from unhole.images.picture import MAX_PIXELS, Picture, as_stored

UNREADABLE = "it is damaged, or of an unsupported kind"
REENCODED = (
    "These margins do not fit the JPEG's blocks, so all of it was encoded again. "
    "To keep the original exactly, add multiples of 16 pixels, or write a PNG or TIFF."
)

# Codecs log remarks on odd files, which would reach stderr. While we call them, an error says all that matters.
_quiet = contextvars.ContextVar("quiet", default=False)
for _codec in ("imagecodecs", "tifffile"):
    logging.getLogger(_codec).addFilter(lambda record: not _quiet.get())


def read_picture(path: str | os.PathLike[str], *, max_pixels: int = MAX_PIXELS) -> Picture:
    """The picture in a file, as displayed. The content tells the format, and the header whether it is too large."""
    with _explained(f"Cannot read {path}", UNREADABLE), Path(path).open("rb") as file:
        return _decoded(by_content(file.peek(64)), file.read(), max_pixels)


def decode_picture(file: IO[bytes], name: str, *, max_pixels: int = MAX_PIXELS) -> Picture:
    """`read_picture` for a file that is open at its start, such as an upload. Errors call it `name`."""
    with _explained(f"Cannot read {name}", UNREADABLE):
        kind = by_content(file.read(64))
        file.seek(0)
        return _decoded(kind, file.read(), max_pixels)


def _decoded(kind: Format, data: bytes, max_pixels: int) -> Picture:
    picture = kind.load().read(data, max_pixels)
    picture.format, picture.data = kind.name, data
    return picture


def check_destination(picture: Picture | None, destination: str | os.PathLike[str], *, overwrite: bool) -> None:
    """Raise now what `write_picture` would raise later."""
    path = Path(destination)
    with _explained(f"Cannot write {destination}"):
        if path.is_dir():
            raise UnholeError("it is a folder")
        target = by_suffix(path.suffix)
        if os.path.lexists(path) and not overwrite:
            raise UnholeError(EXISTS)
        if not path.parent.is_dir():
            raise UnholeError(f"the folder {path.parent} does not exist")
        if not os.access(path.resolve().parent, os.W_OK):
            raise UnholeError("its folder cannot be written to")
    check_format(picture, target, str(destination))


def check_format(picture: Picture | None, target: Format, name: str) -> None:
    """Raise now what `encode_picture` would raise later."""
    with _explained(f"Cannot write {name}"):
        if picture is not None:
            check_conversion(picture, target)
        if target.name == "HEIC":
            target.load()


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
    pieces = encode_picture(picture, filled, changed, by_suffix(Path(destination).suffix), str(destination))
    with _explained(f"Cannot write {destination}"):
        publish(pieces, Path(destination).resolve(), overwrite=overwrite)


def encode_picture(picture: Picture, filled: np.ndarray, changed: np.ndarray, target: Format, name: str) -> list[bytes]:
    """The file that `write_picture` writes, in pieces. Errors call it `name`."""
    check_format(picture, target, name)
    with _explained(f"Cannot write {name}", f"the {target.name} encoder failed"):
        if picture.format == target.name and not changed.any():
            return [picture.data]
        samples = picture.store(filled, changed)
        if picture.rebuilt and picture.format == target.name == "JPEG" and not changed.all():
            warnings.warn(REENCODED, UnholeWarning, stacklevel=4)
        if picture.rebuilt or picture.format != target.name or (target.name == "TIFF" and picture.details is None):
            picture = convert(picture, samples, target)
            samples = picture.samples
        return target.load().write(picture, samples, as_stored(changed, picture.metadata.orientation))


@contextlib.contextmanager
def _explained(failure: str, cause: str = "the path is not valid") -> Iterator[None]:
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
