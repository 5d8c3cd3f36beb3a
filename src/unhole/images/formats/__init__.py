"""The file formats, and what each can hold.

The module of a format is imported when it is first met. It has `read(data, max_pixels)`, which gives a picture, and
`write(picture, samples, changed)`, which takes arrays in the stored layout and gives the file in pieces.
"""

import importlib
import importlib.util
import re
from dataclasses import dataclass
from types import ModuleType

from unhole.errors import UnholeError


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    signature: bytes  # a pattern for the start of the file
    depths: tuple[int, ...] = (8,)  # of the unsigned samples that a new file can have
    palettes: tuple[int, ...] = ()  # the depths of its indices
    alpha: bool = True
    cmyk: bool = False
    cicp: bool = False
    largest: int = 2**31 - 1  # side

    @property
    def writable(self) -> bool:
        """Whether its encoder is installed."""
        return self is not HEIC or importlib.util.find_spec("pillow_heif") is not None

    def load(self) -> ModuleType:
        return importlib.import_module(f"{__name__}.{self.name.lower()}")


BRAND = rb"....ftyp(?:%b|m[is]f1(?:....){1,12}?%b)"
JPEG = Format("JPEG", (".jpg", ".jpeg", ".jpe", ".jfif"), rb"\xff\xd8\xff", alpha=False, cmyk=True, largest=65500)
PNG = Format("PNG", (".png",), rb"\x89PNG\r\n\x1a\n", (8, 16), (1, 2, 4, 8), cicp=True)
TIFF = Format("TIFF", (".tif", ".tiff"), rb"II[*+]\0|MM\0[*+]", (8, 16), (1, 4, 8), cmyk=True)
WEBP = Format("WebP", (".webp",), rb"RIFF....WEBP", largest=16383)
AVIF = Format("AVIF", (".avif",), BRAND % ((b"avi[fs]",) * 2), (8, 10, 12), cicp=True, largest=32768)
HEIC = Format(
    "HEIC", (".heic", ".heif", ".hif"), BRAND % ((b"he[iv][cxms]",) * 2), (8, 10, 12), cicp=True, largest=16384
)
BMP = Format("BMP", (".bmp",), rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0", palettes=(1, 4, 8))
FORMATS = (JPEG, PNG, TIFF, WEBP, AVIF, HEIC, BMP)
SUFFIXES = tuple(suffix for kind in FORMATS for suffix in kind.suffixes)


def by_content(head: bytes) -> Format:
    for candidate in FORMATS:
        if re.match(candidate.signature, head, re.DOTALL):
            return candidate
    names = ", ".join(candidate.name for candidate in FORMATS)
    raise UnholeError(f"it is not a picture in a supported format ({names})" if head else "it is empty")


def result_format(name: str | None) -> Format:
    """What a picture of this format is saved as by default: the same, or JPEG for lack of an encoder."""
    own = next((kind for kind in FORMATS if kind.name == name), PNG)
    return own if own.writable else JPEG


def result_suffix(suffix: str) -> str:
    """The same for a file's suffix."""
    return JPEG.suffixes[0] if suffix.lower() in HEIC.suffixes and not HEIC.writable else suffix


def by_suffix(suffix: str) -> Format:
    for candidate in FORMATS:
        if suffix.lower() in candidate.suffixes:
            return candidate
    raise UnholeError(f"its name must end in one of {', '.join(candidate.suffixes[0] for candidate in FORMATS)}")
