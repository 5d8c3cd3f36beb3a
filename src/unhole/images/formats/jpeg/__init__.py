"""JPEG files. Only the blocks at the hole are coded again."""

import contextvars
import struct
from concurrent.futures import ThreadPoolExecutor

import imagecodecs
import numpy as np

from unhole.errors import UnholeError
from unhole.images.codings import Coding, Flipped, Widened
from unhole.images.formats.jpeg import extras
from unhole.images.formats.jpeg.segments import (
    APP0,
    APP1,
    APP2,
    APP13,
    APP14,
    COM,
    EOI,
    PROGRESSIVE,
    ROOM,
    XMP,
    XMP_EXTENSION,
    Segment,
    bodies,
    read_frame,
    split,
    stream_at,
)
from unhole.images.metadata import Metadata
from unhole.images.metadata.exif import PREFIX, read_exif
from unhole.images.metadata.photoshop import read_resources, write_resources
from unhole.images.metadata.text import safe_texts
from unhole.images.metadata.xmp import clean_xmp, split_xmp
from unhole.images.picture import Picture, check_header

JFIF, ICC, PHOTOSHOP = b"JFIF\0", b"ICC_PROFILE\0", b"Photoshop 3.0\0"
QUALITY = 95  # for a picture that comes from another format


def read(data: bytes, max_pixels: int) -> Picture:
    segments, end = stream_at(data, 0)
    frame = read_frame(segments)
    check_header(frame.width, frame.height, max_pixels, extras.count_views(segments))
    verdicts = iter(safe_texts([("Comment", body) for body in bodies(segments, COM)]))
    segments = [segment for segment in segments if segment.marker != COM or next(verdicts)]
    if frame.marker > PROGRESSIVE and segments[-1].marker != EOI:
        raise UnholeError("it is cut short")
    shown = {"YCbCr": "RGB", "YCCK": "CMYK"}.get(frame.space, frame.space)
    with ThreadPoolExecutor(1) as pool:
        decoding = pool.submit(
            contextvars.copy_context().run, imagecodecs.jpeg8_decode, data, colorspace=frame.space, outcolorspace=shown
        )
        from unhole.images.formats.jpeg.blocks import Blocks  # Numba loads meanwhile

        blocks = Blocks.read(frame, segments) if frame.marker <= PROGRESSIVE else None
    samples = decoding.result()
    codings: list[Coding] = [Widened(frame.bits)] if 8 < frame.bits < 16 else []
    if shown == "CMYK":  # Adobe stores the lack of ink, and everyone follows
        codings.append(Flipped(~np.zeros(1, samples.dtype)))
    packet = next(iter(bodies(segments, APP1, XMP)), b"")
    pieces = sorted(body for body in bodies(segments, APP1, XMP_EXTENSION) if body[:32] in packet)
    packets = [packet, b"".join(body[40:] for body in pieces)]
    picture = Picture.of(
        samples,
        *codings,
        channels=("cmyk", None) if shown == "CMYK" else None,
        bits=frame.bits,
        metadata=_read_metadata(segments, packets),
        lossless=frame.marker == 0xC3,
        details=blocks,
    )
    picture.maps = extras.read_extras(data, end, segments, frame, packets)
    return picture


def write(picture: Picture, samples: np.ndarray, changed: np.ndarray) -> list[bytes]:
    metadata = picture.metadata
    if picture.details:
        segments = picture.details.rewrite(samples, changed)
    else:
        ink = "CMYK" if picture.colour == "cmyk" else None
        samples = np.ascontiguousarray(~samples if ink else samples)
        fresh = imagecodecs.jpeg8_encode(
            samples, QUALITY, colorspace=ink, outcolorspace=ink, subsampling="444", optimize=True
        )
        segments = split(bytes(fresh))
        segments[:0] = [part for text in metadata.comments for part in _spread(COM, b"", text.encode())]
        if metadata.resolution:
            density = (min(max(round(value), 1), 65535) for value in metadata.resolution)
            segments.insert(0, Segment(APP0, JFIF + struct.pack(">3B2H", 1, 1, 1, *density)))
    streams, packet, notices = extras.attached(picture.maps, extras.with_inline_maps(metadata.xmp, picture.maps))
    head = [
        Segment(APP0, JFIF + body[:7] + bytes(2) + b"AMPF" * bool(streams and body[9:] == b"AMPF"))  # Apple's mark
        for body in bodies(segments, APP0, JFIF)[:1]  # without its thumbnail
    ]
    head += _metadata_segments(metadata, packet) + notices
    return extras.indexed(head, [segment for segment in segments if _is_kept(segment)], streams)


def _is_kept(segment: Segment) -> bool:
    """Coded data, comments and Adobe's two small notes. Any other application's segment may hold a picture."""
    marker, body, _ = segment
    is_note = (marker, body[:5]) in ((APP14, b"Adobe"), (0xEC, b"Ducky")) and len(body) <= 1024
    return marker < APP0 or marker == COM or is_note


def _read_metadata(segments: list[Segment], packets: list[bytes]) -> Metadata:
    dpi = None
    for body in bodies(segments, APP0, JFIF)[:1]:
        unit, x, y = struct.unpack_from(">2xBHH", body.ljust(7, b"\0"))
        if unit in (1, 2) and x and y:
            dpi = (x, y) if unit == 1 else (x * 2.54, y * 2.54)
    comments = [body.rstrip(b"\0") for body in bodies(segments, COM)]
    return Metadata(
        exif=read_exif(b"".join(bodies(segments, APP1, PREFIX))),
        icc=b"".join(body[2:] for body in sorted(bodies(segments, APP2, ICC), key=lambda body: body[:1])),
        xmp=clean_xmp(*packets),
        photoshop=read_resources(b"".join(bodies(segments, APP13, PHOTOSHOP))),
        dpi=dpi,
        text=[("Comment", comment.decode(errors="replace")) for comment in comments],
    )


def _metadata_segments(metadata: Metadata, xmp: bytes) -> list[Segment]:
    packet, extension, digest = split_xmp(xmp, ROOM - len(XMP))
    segments = _spread(APP1, PREFIX, metadata.exif.serialise() if metadata.exif else b"") + _spread(APP1, XMP, packet)
    for start in range(0, len(extension), 65000):
        place = struct.pack(">II", len(extension), start)
        segments.append(Segment(APP1, XMP_EXTENSION + digest + place + extension[start : start + 65000]))
    starts = range(0, len(metadata.icc), 65000)
    for number, start in enumerate(starts, 1):
        segments.append(Segment(APP2, ICC + bytes([number, len(starts)]) + metadata.icc[start : start + 65000]))
    return segments + _spread(APP13, PHOTOSHOP, write_resources(metadata.photoshop))


def _spread(marker: int, heading: bytes, data: bytes) -> list[Segment]:
    room = ROOM - len(heading)
    return [Segment(marker, heading + data[start : start + room]) for start in range(0, len(data), room)]
