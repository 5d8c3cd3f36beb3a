"""WebP files."""

import io
import struct
from collections.abc import Iterator

import imagecodecs
import numpy as np

from unhole.errors import UnholeError
from unhole.images import losses
from unhole.images.formats.lossy import matched
from unhole.images.metadata import Metadata
from unhole.images.metadata.exif import read_exif
from unhole.images.metadata.xmp import clean_xmp
from unhole.images.picture import Picture, check_header

QUALITY = 95
KNOWN = b"VP8 ", b"VP8L", b"ALPH", b"ICCP", b"EXIF", b"XMP "


def read(data: bytes, max_pixels: int) -> Picture:
    if (end := 8 + int.from_bytes(data[4:8], "little")) > len(data):
        raise UnholeError("it is cut short")
    found = list(_chunks(data[:end]))
    chunks, frames = dict(reversed(found)), sum(name == b"ANMF" for name, _ in found)
    if canvas := chunks.get(b"VP8X"):
        width, height = (1 + int.from_bytes(canvas[start : start + 3], "little") for start in (4, 7))
    elif b"VP8L" in chunks:
        width, height = (1 + (int.from_bytes(chunks[b"VP8L"][1:5], "little") >> shift & 0x3FFF) for shift in (0, 14))
    else:
        width, height = (side & 0x3FFF for side in struct.unpack_from("<HH", chunks[b"VP8 "], 6))
    check_header(width, height, max_pixels, frames)
    for name, body in chunks.items():
        if name == b"C2PA":
            losses.note(losses.CREDENTIALS)
        elif name not in KNOWN and len(body) > losses.SMALL:
            losses.note_part("chunk", name)
    losses.note_trailer(data[end:])
    metadata = Metadata(
        exif=read_exif(chunks.get(b"EXIF", b"")), icc=chunks.get(b"ICCP", b""), xmp=clean_xmp(chunks.get(b"XMP ", b""))
    )
    picture = Picture.of(imagecodecs.webp_decode(data), metadata=metadata, lossless=b"VP8L" in chunks)
    picture.rate = len(chunks.get(b"VP8 ", b"")) / (width * height)
    return picture


def write(picture: Picture, samples: np.ndarray, changed: np.ndarray) -> list[bytes]:
    from PIL import Image

    tags = picture.metadata.as_tags()

    def encode(pixels: np.ndarray, quality: int) -> bytes:
        Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels).save(
            out := io.BytesIO(),
            "WEBP",
            lossless=picture.lossless,
            quality=50 if picture.lossless else quality,  # effort, if lossless
            exact=True,  # keep the colour under transparent pixels
            icc_profile=picture.metadata.icc,
            exif=tags.serialise() if tags else b"",
            xmp=picture.metadata.xmp,
        )
        return out.getvalue()

    return [matched(encode, lambda data: len(dict(_chunks(data))[b"VP8 "]), samples, picture.rate, QUALITY)]


def _chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    at = 12
    while at + 8 <= len(data):
        name, size = struct.unpack_from("<4sI", data, at)
        yield name, b"" if name == b"ANMF" else data[at + 8 : at + 8 + size]
        at += 24 if name == b"ANMF" else 8 + size + size % 2  # a frame holds chunks of its own
