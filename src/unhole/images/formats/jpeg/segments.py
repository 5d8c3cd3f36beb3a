"""The segments of a JPEG stream, and what its frame header says."""

import re
import struct
from typing import NamedTuple

from unhole.errors import UnholeError

DHT, SOI, EOI, SOS, DQT, DRI, APP0, APP1, APP2, APP13, APP14, COM = b"\xc4\xd8\xd9\xda\xdb\xdd\xe0\xe1\xe2\xed\xee\xfe"
FRAMES = set(range(0xC0, 0xD0)) - {DHT, 0xC8, 0xCC}
PROGRESSIVE = 0xC2
MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd7\xff]")
XMP, XMP_EXTENSION = b"http://ns.adobe.com/xap/1.0/\0", b"http://ns.adobe.com/xmp/extension/\0"
MAX_SCANS = 500  # encoders write about ten, and each costs a pass over the picture
ROOM = 65533  # for the body of one segment


class Segment(NamedTuple):
    marker: int
    body: bytes = b""
    scan: bytes = b""  # the coded data that follows a scan header


class Frame(NamedTuple):
    marker: int
    bits: int
    height: int
    width: int
    components: list[tuple[int, int, int, int]]  # identifier, horizontal and vertical sampling, quantisation table
    space: str  # as libjpeg names it


def split(data: bytes) -> list[Segment]:
    """The segments of the first picture, to its end marker if it has one. What follows is left behind."""
    return stream_at(data, 0)[0]


def stream_at(data: bytes, start: int) -> tuple[list[Segment], int]:
    """The segments of the picture that starts here, and where it ends."""
    segments, at = list[Segment](), start + 2
    while found := MARKER.search(data, at):
        marker, start = found[0][1], found.end()
        if marker == EOI:
            return [*segments, Segment(EOI)], start
        if marker == SOI:
            break
        at = start + max(2, int.from_bytes(data[start : start + 2]))
        if at > len(data):
            raise UnholeError("it is cut short")
        body, scan = data[start + 2 : at], b""
        if marker == SOS:
            following = MARKER.search(data, at)
            scan = data[at : following.start() if following else None]
        segments.append(Segment(marker, body, scan))
        at += len(scan)
    return segments, at


def join(segments: list[Segment]) -> bytes:
    parts = [b"\xff\xd8"]
    for marker, body, scan in segments:
        if marker != EOI:
            parts += [struct.pack(">BBH", 0xFF, marker, len(body) + 2), body, scan]
    return b"".join([*parts, b"\xff\xd9"])


def bodies(segments: list[Segment], marker: int, heading: bytes = b"") -> list[bytes]:
    """What follows `heading` in each segment of one kind."""
    return [item.body[len(heading) :] for item in segments if item.marker == marker and item.body.startswith(heading)]


def read_frame(segments: list[Segment]) -> Frame:
    headers = [segment for segment in segments if segment.marker in FRAMES]
    if len(headers) != 1 or not bodies(segments, SOS):
        raise UnholeError("it is cut short, or holds no picture")
    if len(bodies(segments, SOS)) > MAX_SCANS:
        raise UnholeError(f"it has more than {MAX_SCANS} scans")
    marker, body, _ = headers[0]
    bits, height, width, count = struct.unpack_from(">BHHB", body)
    components = [(name, both >> 4, both & 15, table) for name, both, table in struct.iter_unpack("3B", body[6:])]
    if count != len(components) or count not in (1, 3, 4) or not all(0 < s <= 4 for c in components for s in c[1:3]):
        raise UnholeError("its JPEG header is damaged")
    transform = next((adobe[6:7] for adobe in bodies(segments, APP14, b"Adobe")), None)
    if count == 3:
        plain = transform == b"\0" if transform else body[6::3] == b"RGB" or marker == 0xC3
        space = "RGB" if plain and not bodies(segments, APP0, b"JFIF\0") else "YCbCr"
    else:
        space = "GRAYSCALE" if count == 1 else "CMYK" if transform in (None, b"\0") else "YCCK"
    return Frame(marker, bits, height, width, components, space)
