"""WebP files."""

import io
import struct

import imagecodecs
import numpy as np

from unhole.errors import UnholeError
from unhole.images.metadata import Metadata
from unhole.images.metadata.exif import read_exif
from unhole.images.metadata.xmp import clean_xmp
from unhole.images.picture import Picture, check_header

QUALITY = 95


def read(data: bytes, max_pixels: int) -> Picture:
    chunks, frames, at, end = dict[bytes, bytes](), 0, 12, 8 + int.from_bytes(data[4:8], "little")
    if end > len(data):
        raise UnholeError("it is cut short")
    while at + 8 <= end:
        name, size = struct.unpack_from("<4sI", data, at)
        chunks.setdefault(name, data[at + 8 : at + 8 + size])
        frames += name == b"ANMF"
        at += 24 if name == b"ANMF" else 8 + size + size % 2  # a frame holds chunks of its own
    if canvas := chunks.get(b"VP8X"):
        width, height = (1 + int.from_bytes(canvas[start : start + 3], "little") for start in (4, 7))
    elif b"VP8L" in chunks:
        width, height = (1 + (int.from_bytes(chunks[b"VP8L"][1:5], "little") >> shift & 0x3FFF) for shift in (0, 14))
    else:
        width, height = (side & 0x3FFF for side in struct.unpack_from("<HH", chunks[b"VP8 "], 6))
    check_header(width, height, max_pixels, frames)
    metadata = Metadata(
        exif=read_exif(chunks.get(b"EXIF", b"")), icc=chunks.get(b"ICCP", b""), xmp=clean_xmp(chunks.get(b"XMP ", b""))
    )
    return Picture.of(imagecodecs.webp_decode(data), metadata=metadata, lossless=b"VP8L" in chunks)


def write(picture: Picture, samples: np.ndarray, changed: np.ndarray) -> list[bytes]:
    from PIL import Image

    tags, out = picture.metadata.as_tags(), io.BytesIO()
    Image.fromarray(samples[..., 0] if samples.shape[2] == 1 else samples).save(
        out,
        "WEBP",
        lossless=picture.lossless,
        quality=50 if picture.lossless else QUALITY,  # effort, if lossless
        exact=True,  # keep the colour under transparent pixels
        icc_profile=picture.metadata.icc,
        exif=tags.serialise() if tags else b"",
        xmp=picture.metadata.xmp,
    )
    return [out.getvalue()]
