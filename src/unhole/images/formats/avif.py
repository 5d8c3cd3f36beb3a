"""AVIF files."""

import struct

import imagecodecs
import numpy as np

from unhole import threads
from unhole.images.formats.heif import colour_codes, read_header, with_metadata
from unhole.images.picture import Picture

QUALITY, SPEED = 92, 8


def read(data: bytes, max_pixels: int) -> Picture:
    header = read_header(data, max_pixels)
    properties = dict(header.properties)
    samples = imagecodecs.avif_decode(data, numthreads=threads.count())
    if b"clap" in properties:  # a size, and the offset of its centre, as fractions
        numbers = struct.unpack(">8i", properties[b"clap"])
        width, height, x, y = (a / b for a, b in zip(numbers[::2], numbers[1::2], strict=True))
        top, left = round(y + (samples.shape[0] - height) / 2), round(x + (samples.shape[1] - width) / 2)
        if top >= 0 <= left and width >= 1 <= height:
            samples = samples[top : top + round(height), left : left + round(width)]
    flags = properties[b"av1C"][2]
    return header.picture(samples, 12 if flags & 0x20 else 10 if flags & 0x40 else 8)


def write(picture: Picture, samples: np.ndarray, changed: np.ndarray) -> list[bytes]:
    primaries, transfer, matrix = colour_codes(picture)
    encoded = imagecodecs.avif_encode(
        np.ascontiguousarray(samples),
        100 if picture.lossless or picture.colour == "grey" else QUALITY,  # grey does not say whether it was lossless
        speed=SPEED,
        bitspersample=picture.bits,
        pixelformat=imagecodecs.AVIF.PIXEL_FORMAT.YUV444 if picture.colour == "rgb" else None,
        primaries=primaries,
        transfer=transfer,
        matrix=matrix,
        numthreads=threads.count(),
    )
    return with_metadata(bytes(encoded), picture)
