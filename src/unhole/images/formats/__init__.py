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
    floats: bool = False  # of 16 and 32 bits
    tags: bool = True  # whether it holds EXIF and XMP
    turns: bool = False  # whether viewers apply its orientation
    largest: int = 2**31 - 1  # side

    @property
    def writable(self) -> bool:
        """Whether its encoder is installed."""
        return self is not HEIC or importlib.util.find_spec("pillow_heif") is not None

    @property
    def media_type(self) -> str:
        return "image/" + {"EXR": "x-exr", "J2K": "j2c"}.get(self.name, self.name.lower())

    def load(self) -> ModuleType:
        return importlib.import_module(f"{__name__}.{self.name.lower()}")


BRAND = rb"....ftyp(?:%b|m[is]f1(?:....){1,12}?%b)"
JPEG = Format(
    "JPEG", (".jpg", ".jpeg", ".jpe", ".jfif"), rb"\xff\xd8\xff", alpha=False, cmyk=True, turns=True, largest=65500
)
PNG = Format("PNG", (".png",), rb"\x89PNG\r\n\x1a\n", (8, 16), (1, 2, 4, 8), cicp=True)
TIFF = Format("TIFF", (".tif", ".tiff"), rb"II[*+]\0|MM\0[*+]", (8, 16), (1, 4, 8), cmyk=True, turns=True)
WEBP = Format("WebP", (".webp",), rb"RIFF....WEBP", largest=16383)
AVIF = Format("AVIF", (".avif",), BRAND % ((b"avi[fs]",) * 2), (8, 10, 12), cicp=True, turns=True, largest=32768)
HEIC = Format(
    "HEIC",
    (".heic", ".heif", ".hif"),
    BRAND % ((b"he[iv][cxms]",) * 2),
    (8, 10, 12),
    cicp=True,
    turns=True,
    largest=16384,
)
BMP = Format("BMP", (".bmp",), rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0", palettes=(1, 4, 8), tags=False)
GIF = Format("GIF", (".gif",), rb"GIF8[79]a", palettes=(1, 2, 4, 8), tags=False, largest=65535)
JXL = Format("JXL", (".jxl",), rb"\xff\x0a|\0\0\0\x0cJXL ", (8, 10, 12, 16), cicp=True, floats=True, largest=2**30)
JP2 = Format("JP2", (".jp2", ".jpx", ".jpf"), rb"\0\0\0\x0cjP  ", (8, 10, 12, 16), cmyk=True)
J2K = Format("J2K", (".j2k", ".j2c"), rb"\xff\x4f\xff\x51", (8, 10, 12, 16), tags=False)
EXR = Format("EXR", (".exr",), rb"v/1\x01", (8, 16), floats=True, tags=False)
FORMATS = (JPEG, PNG, TIFF, WEBP, AVIF, HEIC, BMP, GIF, JXL, JP2, J2K, EXR)
RAW = "it is a camera's raw file; develop it first"
# Canon's three, Fujifilm, Panasonic, Olympus, Minolta, Sigma and Phase One. The others' are TIFF files.
RAW_SIGNATURE = rb"II\*\0....CR\x02|....ftypcrx |II....HEAPCCDR|FUJIFILMCCD-RAW"
RAW_SIGNATURE += rb"|IIU\0|IIR[OS]|MMOR|\0MRM|FOVb|.{8}(?:IIII.waR|MMMMRaw)"
SUFFIXES = tuple(suffix for kind in FORMATS for suffix in kind.suffixes)


def by_content(head: bytes) -> Format:
    if re.match(RAW_SIGNATURE, head, re.DOTALL):
        raise UnholeError(RAW)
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
