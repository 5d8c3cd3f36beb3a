"""Bare JPEG 2000 codestreams."""

import struct

import imagecodecs
import numpy as np

from unhole import threads
from unhole.errors import TooLarge, UnholeError
from unhole.images.codings import Widened
from unhole.images.formats.lossy import matched, was_lossless
from unhole.images.metadata import Metadata
from unhole.images.picture import Colour, Picture, check_header

SIZE, STYLE, TILE = 0xFF51, 0xFF52, 0xFF90  # markers
QUALITY = 65  # for a lossy picture that comes from another format: 46 dB at 8 bits


def read(data: bytes, max_pixels: int) -> Picture:
    return decoded(data, data, max_pixels, Metadata())


def decoded(data: bytes, stream: bytes, max_pixels: int, metadata: Metadata) -> Picture:
    """The picture in a file, of which `stream` is the codestream."""
    markers, at = {}, 2
    while (head := struct.unpack_from(">HH", stream, at))[0] != TILE:
        markers[head[0]], at = stream[at + 4 : at + 2 + head[1]], at + 2 + head[1]
    right, bottom, left, top, count = struct.unpack_from(">2x4I16xH", markers[SIZE])
    check_header(right - left, bottom - top, max_pixels)
    if (values := (right - left) * (bottom - top) * count) > 8 * max_pixels:
        raise TooLarge(f"its {count} channels go over the limit of {max_pixels:,}", values // 8 + 1)
    if not stream.rstrip(b"\0").endswith(b"\xff\xd9"):
        raise UnholeError("it is cut short")
    samples = imagecodecs.jpeg2k_decode(data, planar=False, numthreads=threads.count())
    bits = (markers[SIZE][36] & 0x7F) + 1
    if len(set(markers[SIZE][36::3])) > 1 or bits < 8 or bits > 16:
        raise UnholeError("JPEG 2000 is supported where all channels have one depth of 8 to 16 bits")
    codings = [Widened(bits)] if samples.dtype.kind == "u" and 8 < bits < 16 else []
    channels: tuple[Colour, None] | None = (
        ("grey" if count == 1 else "data", None) if samples.dtype.kind == "i" else None
    )
    is_reversible = markers[STYLE][9] == 1  # it may still have been cut down to a size
    picture = Picture.of(samples, *codings, channels=channels, bits=bits, metadata=metadata, lossless=is_reversible)
    picture.rate = len(stream) / (len(samples) * samples.shape[1])
    return picture


def write(picture: Picture, samples: np.ndarray, changed: np.ndarray) -> list[bytes]:
    def encode(pixels: np.ndarray, quality: int) -> bytes:
        encoded = imagecodecs.jpeg2k_encode(
            np.ascontiguousarray(pixels),
            0 if quality == 100 else 20 + quality * picture.bits // 20,  # decibels
            codecformat="j2k",
            planar=False,
            bitspersample=picture.bits,
            reversible=quality == 100,
            mct=picture.colour == "rgb",
            numthreads=threads.count(),
        )
        return bytes(encoded)

    if picture.lossless and was_lossless(encode, len, picture.samples, picture.rate):
        return [encode(samples, 100)]
    return [matched(encode, len, samples, picture.rate, 99 if picture.rate else QUALITY)]
