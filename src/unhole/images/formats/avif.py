"""AVIF files."""

import struct

import imagecodecs
import numpy as np

from unhole import threads
from unhole.images.formats.boxes import Container
from unhole.images.formats.heif import coded_size, colour_codes, read_header, with_metadata
from unhole.images.formats.lossy import matched, was_lossless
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
    halved = picture.details[b"av1C"][2] >> 2 & 3 if picture.details and not picture.lossless else 0  # across, down

    def encode(pixels: np.ndarray, quality: int) -> bytes:
        layout = ("yuv444", "yuv444", "yuv422", "yuv420")[halved] if pixels.shape[2] > 2 else None
        if not layout and quality < 100:  # given one channel, the library is always lossless
            pixels, layout = pixels[..., [0, 0, *range(pixels.shape[2])]], "yuv400"
        encoded = imagecodecs.avif_encode(
            np.ascontiguousarray(pixels),
            quality,
            speed=SPEED,
            bitspersample=picture.bits,
            pixelformat=layout,
            primaries=primaries,
            transfer=transfer,
            matrix=matrix,
            numthreads=threads.count(),
        )
        return bytes(encoded)

    # Grey and alpha do not say whether they were lossless.
    if picture.lossless or (
        picture.colour == "grey" and was_lossless(encode, coded_size, picture.samples, picture.rate)
    ):
        return with_metadata(encode(samples, 100), picture)
    encoded = matched(encode, coded_size, samples, picture.rate, QUALITY)
    if picture.alpha and not was_lossless(encode, coded_size, picture.samples[..., -1:], picture.alpha_rate):
        encoded = _with_alpha(encoded, matched(encode, coded_size, samples[..., -1:], picture.alpha_rate, 99))
    return with_metadata(encoded, picture)


def _with_alpha(encoded: bytes, grey: bytes) -> bytes:
    """With a grey picture in place of the alpha, which the library makes only losslessly."""
    container, other = Container.read(encoded), Container.read(grey)
    for number, item in container.items.items():
        if container.linked(number, b"auxl"):
            item.data, new = other.items[other.primary].data, dict(other.items[other.primary].properties)
            item.properties = [(name, new[name] if name == b"av1C" else body) for name, body in item.properties]
    return b"".join(container.serialise())
