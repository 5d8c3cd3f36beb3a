"""JPEG XL files. One that holds a JPEG's coefficients is changed as that JPEG, block by block."""

import dataclasses

import imagecodecs
import numpy as np

from unhole import threads
from unhole.errors import UnholeError
from unhole.images import losses
from unhole.images.codings import Coding, Premultiplied, Widened
from unhole.images.formats import JPEG
from unhole.images.formats.boxes import Box, join_boxes, split_boxes
from unhole.images.formats.jxl_header import colour_bits, read_header, relabelled
from unhole.images.formats.lossy import matched
from unhole.images.metadata import Metadata
from unhole.images.metadata.exif import read_exif
from unhole.images.metadata.profiles import is_srgb, light, to_srgb
from unhole.images.metadata.xmp import clean_xmp
from unhole.images.picture import Picture, check_header

BARE = b"\xff\x0a"
QUALITY, EFFORT = 97, 5
LOST = {b"jhgm": losses.GAIN, b"jumb": losses.CREDENTIALS}
KNOWN = b"JXL ", b"ftyp", b"jxll", b"jxli", b"jxlc", b"jxlp", b"jbrd", b"Exif", b"xml "
PROFILE = "JPEG XL with an ICC profile of its own is not supported; convert it to PNG first"


def read(data: bytes, max_pixels: int) -> Picture:
    boxes, stream = _parts(data)
    header, found = read_header(stream), dict(reversed(boxes))
    check_header(header.width, header.height, max_pixels, 1 + header.animated)
    if b"jbrd" in found:
        picture = JPEG.load().read(bytes(imagecodecs.jpegxl_decode_jpeg(data, numthreads=threads.count())), max_pixels)
        for item in picture.maps:  # the encoder keeps them, but no viewer looks for them there
            losses.note(item.name)
        return dataclasses.replace(picture, maps=())
    if header.icc is None:
        raise UnholeError(PROFILE)
    for name, body in boxes:
        name = body[:4] if name == b"brob" else name
        if name in LOST:
            losses.note(LOST[name])
        elif name not in KNOWN and len(body) > losses.SMALL:
            losses.note_part("box", name)
    exif, samples = _box(boxes, b"Exif"), np.atleast_3d(imagecodecs.jpegxl_decode(data, numthreads=threads.count()))
    tags = read_exif(exif[4 + int.from_bytes(exif[:4]) :])
    metadata = Metadata(tags, header.icc, clean_xmp(_box(boxes, b"xml ")), cicp=header.cicp).upright()
    metadata.cicp = metadata.cicp or ((1, 13) if samples.dtype.kind == "f" else None)  # other floats are linear
    bits = 8 * samples.itemsize if samples.dtype.kind == "f" else max(header.bits, 8)
    if header.bits < 8:
        samples = np.rint(samples * np.float32(255 / (2**header.bits - 1))).astype(np.uint8)
    codings: list[Coding] = [Widened(bits)] if 8 < bits < 16 else []
    if header.premultiplied:  # it is written with straight alpha
        colours = samples.shape[2] - 1
        straight = Picture.of(samples, *codings, Premultiplied(colours, colours)).pixels
        samples = codings[0].store(straight) if codings else straight
    colours_said = header.colours if header.icc else None
    picture = Picture.of(
        samples, *codings, bits=bits, metadata=metadata, lossless=not header.lossy, details=colours_said
    )
    picture.rate = header.lossy * len(stream) / (header.width * header.height)
    return picture


def write(picture: Picture, samples: np.ndarray, changed: np.ndarray) -> list[bytes]:
    metadata, own = picture.metadata, picture.details if isinstance(picture.details, str) else ""
    if (picture.details and not own) or (not own and not is_srgb(metadata.icc)):  # only a JPEG brings a profile along
        jpeg = b"".join(JPEG.load().write(picture, samples, changed))
        return [bytes(imagecodecs.jpegxl_encode_jpeg(jpeg, numthreads=threads.count()))]

    def encode(pixels: np.ndarray, quality: int) -> bytes:
        encoded = imagecodecs.jpegxl_encode(
            np.ascontiguousarray(pixels),
            distance=None if quality == 100 else 0.1 + (100 - quality) * 0.09,  # as libjxl maps them
            lossless=quality == 100,
            effort=EFFORT,
            bitspersample=None if pixels.dtype.kind == "f" else picture.bits,
            planar=False,
            numthreads=threads.count(),
        )
        return bytes(encoded)

    cicp = metadata.cicp or (1, 8 if samples.dtype.kind == "f" else 13)
    if not (colours := own or colour_bits(cicp, grey=picture.colour == "grey")):
        raise UnholeError("JPEG XL cannot hold its colour space; use .tif or the picture's own format")
    # The encoder takes 8 bits for sRGB and all else for linear sRGB. A lossy file holds the colours themselves, and its
    # header only asks for a space to show them in. A lossless one holds samples, which the header gives a meaning.
    if picture.lossless or own or cicp[1] not in (8, 13):
        boxes, stream = _parts(encode(samples, 100))
    else:
        given = samples if (cicp, picture.bits) == ((1, 13), 8) else _linear_srgb(picture, samples, cicp)
        boxes, stream = _parts(matched(encode, len, given, picture.rate, QUALITY))
    stream = relabelled(stream, None if samples.dtype.kind == "f" else picture.bits, colours)
    boxes = [(b"JXL ", b"\r\n\x87\n"), (b"ftyp", b"jxl \0\0\0\0jxl "), *(box for box in boxes if box[0] == b"jxll")]
    boxes += [(b"Exif", bytes(4) + tags.serialise())] if (tags := metadata.as_tags()) else []
    boxes += [(b"xml ", metadata.xmp)] if metadata.xmp else []
    return [join_boxes([*boxes, (b"jxlc", stream)])]


def _linear_srgb(picture: Picture, samples: np.ndarray, cicp: tuple[int, int]) -> np.ndarray:
    """As floats, which go below zero for colours that sRGB lacks."""
    values = samples.astype(np.float32) / (1 if samples.dtype.kind == "f" else 2**picture.bits - 1)
    colours = values[..., : picture.alpha]
    colours[...] = np.sign(colours) * light(abs(colours), cicp[1])
    if picture.colour == "rgb" and cicp[0] > 2:
        colours[...] = colours @ to_srgb(cicp[0]).T.astype(np.float32)
    return values


def _parts(data: bytes) -> tuple[list[Box], bytes]:
    """The boxes, if there are any, and the codestream."""
    boxes = [(b"jxlc", data)] if data.startswith(BARE) else split_boxes(data)
    return boxes, b"".join(body[4 * (name == b"jxlp") :] for name, body in boxes if name in (b"jxlc", b"jxlp"))


def _box(boxes: list[Box], wanted: bytes) -> bytes:
    for name, body in boxes:
        if name == wanted:
            return body
        if name == b"brob" and body.startswith(wanted):
            return bytes(imagecodecs.brotli_decode(body[4:], out=2**24))
    return b""
