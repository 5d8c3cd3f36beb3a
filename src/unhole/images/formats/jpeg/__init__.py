"""JPEG files. Only the blocks at the hole are coded again."""

import struct
import warnings

import imagecodecs
import numpy as np

from unhole.errors import UnholeError, UnholeWarning
from unhole.images.codings import Coding, Flipped, Widened
from unhole.images.formats.jpeg.blocks import Blocks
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
    Frame,
    Segment,
    bodies,
    join,
    read_frame,
    split,
)
from unhole.images.metadata import Metadata
from unhole.images.metadata.directory import read_directory
from unhole.images.metadata.exif import PREFIX, read_exif
from unhole.images.metadata.photoshop import read_resources, write_resources
from unhole.images.metadata.previews import holds_picture
from unhole.images.metadata.xmp import clean_xmp, split_xmp
from unhole.images.picture import Picture, check_header

JFIF, ICC, PHOTOSHOP, MPF = b"JFIF\0", b"ICC_PROFILE\0", b"Photoshop 3.0\0", b"MPF\0"
XMP, XMP_EXTENSION = b"http://ns.adobe.com/xap/1.0/\0", b"http://ns.adobe.com/xmp/extension/\0"
QUALITY = 95  # for a picture that comes from another format


def read(data: bytes, max_pixels: int) -> Picture:
    segments = split(data)
    frame = read_frame(segments)
    check_header(frame.width, frame.height, max_pixels, _count_frames(data, segments, frame))
    blocks = Blocks.read(frame, segments) if frame.marker <= PROGRESSIVE else None
    if blocks is None and segments[-1].marker != EOI:
        raise UnholeError("it is cut short")
    shown = {"YCbCr": "RGB", "YCCK": "CMYK"}.get(frame.space, frame.space)
    samples = imagecodecs.jpeg8_decode(data, colorspace=frame.space, outcolorspace=shown)
    codings: list[Coding] = [Widened(frame.bits)] if 8 < frame.bits < 16 else []
    if shown == "CMYK":  # Adobe stores the lack of ink, and everyone follows
        codings.append(Flipped(~np.zeros(1, samples.dtype)))
    return Picture.of(
        samples,
        *codings,
        channels=("cmyk", None) if shown == "CMYK" else None,
        bits=frame.bits,
        metadata=_read_metadata(segments),
        lossless=frame.marker == 0xC3,
        details=blocks,
    )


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
    heading = [Segment(APP0, JFIF + body[:7] + bytes(2)) for body in bodies(segments, APP0, JFIF)[:1]]  # no thumbnail
    return [join(heading + _metadata_segments(metadata) + [segment for segment in segments if _is_kept(segment)])]


def _is_kept(segment: Segment) -> bool:
    """Coded data, comments and Adobe's two small notes. Any other application's segment may hold a picture."""
    marker, body, _ = segment
    if marker == COM:
        return not holds_picture(body) and b"\0" not in body.rstrip(b"\0")[1024:]
    return marker < APP0 or ((marker, body[:5]) in ((APP14, b"Adobe"), (0xEC, b"Ducky")) and len(body) <= 1024)


def _read_metadata(segments: list[Segment]) -> Metadata:
    dpi = None
    for body in bodies(segments, APP0, JFIF)[:1]:
        unit, x, y = struct.unpack_from(">2xBHH", body.ljust(7, b"\0"))
        if unit in (1, 2) and x and y:
            dpi = (x, y) if unit == 1 else (x * 2.54, y * 2.54)
    packet = next(iter(bodies(segments, APP1, XMP)), b"")
    pieces = sorted(body for body in bodies(segments, APP1, XMP_EXTENSION) if body[:32] in packet)
    comments = [item.body.rstrip(b"\0") for item in segments if item.marker == COM and _is_kept(item)]
    return Metadata(
        exif=read_exif(b"".join(bodies(segments, APP1, PREFIX))),
        icc=b"".join(body[2:] for body in sorted(bodies(segments, APP2, ICC), key=lambda body: body[:1])),
        xmp=clean_xmp(packet, b"".join(body[40:] for body in pieces)),
        photoshop=read_resources(b"".join(bodies(segments, APP13, PHOTOSHOP))),
        dpi=dpi,
        text=[("Comment", comment.decode(errors="replace")) for comment in comments],
    )


def _metadata_segments(metadata: Metadata) -> list[Segment]:
    packet, extension, digest = split_xmp(metadata.xmp, ROOM - len(XMP))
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


def _count_frames(data: bytes, segments: list[Segment], frame: Frame) -> int:
    """The views of a stereo or panorama set. Previews, gain maps and depth maps are not frames."""
    for body in bodies(segments, APP2, MPF)[:1]:
        index = read_directory(body)
        table = index.fields[0xB002].value if 0xB002 in index.fields else b""
        others = list(struct.iter_unpack(index.order + "III4x", table[16 : len(table) // 16 * 16]))[:64]
        if any(kind >> 16 & 0xFF == 2 for kind, _, _ in others):
            return 1 + len(others)
        base = data.find(MPF + body) + len(MPF)
        shape = struct.pack(">BHHB", frame.bits, frame.height, frame.width, len(frame.components))
        heads = [data[base + start : base + start + min(size, 2**17)] for kind, size, start in others if not kind]
        if any(shape in head and not any(map(head.__contains__, (b"hdrgm", b"21496", b"apdi"))) for head in heads):
            message = "The JPEG holds a second picture of the same size. Only the first is filled and kept."
            warnings.warn(message, UnholeWarning, stacklevel=4)
    return 1
