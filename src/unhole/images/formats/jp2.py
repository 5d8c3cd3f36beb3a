"""JPEG 2000 files: a codestream, and boxes that describe it."""

import struct

import numpy as np

from unhole.images import losses
from unhole.images.formats import TIFF, j2k
from unhole.images.formats.boxes import Box, join_boxes, split_boxes
from unhole.images.metadata import Metadata
from unhole.images.metadata.directory import Directory
from unhole.images.metadata.exif import read_exif
from unhole.images.metadata.text import is_plain
from unhole.images.metadata.xmp import clean_xmp
from unhole.images.picture import COLOUR_CHANNELS, Picture

EXIF, XMP = b"JpgTiffExif->JP2", bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
GEO = bytes.fromhex("b14bf8bd083d4b43a5ae8cd7d5a6ce03")  # a GeoTIFF of one pixel
GEO_TAGS = {33550, 33922, 34264, 34735, 34736, 34737, 42112, 42113}
SPACES = {"cmyk": 12, "rgb": 16, "grey": 17}
STRUCTURE = b"jP  ", b"ftyp", b"rreq", b"jp2h", b"jp2c", b"free"


def read(data: bytes, max_pixels: int) -> Picture:
    boxes = split_boxes(data)
    top, named = dict(reversed(boxes)), {body[:16]: body[16:] for name, body in boxes if name == b"uuid"}
    header = dict(reversed(split_boxes(top[b"jp2h"])))
    colour, tags, geo = header.get(b"colr", b""), read_exif(named.get(EXIF, b"")), read_exif(named.get(GEO, b""))
    if geo:
        tags = tags if tags.order == geo.order else Directory(geo.order)
        tags.fields |= {tag: item for tag, item in geo.fields.items() if tag in GEO_TAGS}
    metadata = Metadata(tags, colour[3:] if colour[:1] in (b"\2", b"\3") else b"", clean_xmp(named.get(XMP, b"")))
    metadata.orientation = 1  # viewers do not turn it
    for _, body in split_boxes(header.get(b"res ", b"")):
        over_y, under_y, over_x, under_x, power_y, power_x = struct.unpack(">4H2b", body)
        if over_x and over_y and under_x and under_y:
            metadata.dpi = 0.0254 * over_x / under_x * 10**power_x, 0.0254 * over_y / under_y * 10**power_y

    picture = j2k.decoded(data, top[b"jp2c"], max_pixels, metadata)
    if colour == _colour_box("cmyk") and picture.samples.shape[2] >= 4:
        picture.colour, picture.alpha = "cmyk", None
    kinds = [kind for _, kind, _ in struct.iter_unpack(">3H", header.get(b"cdef", b"")[2:])]
    if picture.colour == "rgb" and kinds and 1 not in kinds:  # a fourth band, such as infrared
        picture.alpha = None
    picture.details = []
    for name, body in boxes:
        if name in (b"xml ", b"asoc") and is_plain(body):
            picture.details.append((name, body))
        elif name not in STRUCTURE and body[:16] not in (EXIF, XMP, GEO) and len(body) > losses.SMALL:
            losses.note_part("box", name)
    if sum(name == b"jp2c" for name, _ in boxes) > 1:
        losses.note(losses.SECOND)
    return picture


def write(picture: Picture, samples: np.ndarray, changed: np.ndarray) -> list[bytes]:
    metadata, (height, width, count) = picture.metadata, samples.shape
    depth, colours = picture.bits - 1 | (samples.dtype.kind == "i") << 7, COLOUR_CHANNELS.get(picture.colour, 1)
    header = [(b"ihdr", struct.pack(">IIHBB2x", height, width, count, depth, 7))]
    header.append((b"colr", b"\2\0\0" + metadata.icc if metadata.icc else _colour_box(picture.colour)))
    if count > colours:  # each channel, its kind, and the colour that it is or belongs to
        roles = [
            (n, 0, n + 1) if n < colours else (n, 1, 0) if n == picture.alpha else (n, 65535, 65535)
            for n in range(count)
        ]
        header.append((b"cdef", count.to_bytes(2) + np.array(roles, ">u2").tobytes()))
    if metadata.resolution:
        x, y = (min(max(round(10 * value), 1), 65535) for value in metadata.resolution)
        header.append((b"res ", join_boxes([(b"resc", struct.pack(">4H2b", y, 254, x, 254, 3, 3))])))
    boxes: list[Box] = [(b"jP  ", b"\r\n\x87\n"), (b"ftyp", b"jp2 \0\0\0\0jp2 "), (b"jp2h", join_boxes(header))]
    tags = metadata.as_tags()
    if places := {tag: item for tag, item in tags.fields.items() if tag in GEO_TAGS}:
        dot = Picture.of(np.zeros((1, 1), np.uint8), metadata=Metadata(Directory(tags.order, places)))
        boxes.append((b"uuid", GEO + b"".join(TIFF.load().write(dot, dot.samples, np.ones((1, 1), bool)))))
    if tags := tags.without(GEO_TAGS):
        boxes.append((b"uuid", EXIF + tags.serialise()))
    if metadata.xmp:
        boxes.append((b"uuid", XMP + metadata.xmp))
    return [join_boxes([*boxes, *(picture.details or []), (b"jp2c", j2k.write(picture, samples, changed)[0])])]


def _colour_box(colour: str) -> bytes:
    return b"\1\0\0" + SPACES.get(colour, SPACES["grey"]).to_bytes(4)
