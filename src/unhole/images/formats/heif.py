"""What AVIF and HEIC have in common. A new file holds one picture and its metadata, and no other item."""

import struct
from typing import NamedTuple

import numpy as np

from unhole.images.codings import Widened
from unhole.images.formats.boxes import Box, Container
from unhole.images.metadata import Metadata
from unhole.images.metadata.exif import read_exif
from unhole.images.metadata.xmp import clean_xmp
from unhole.images.picture import Picture, as_displayed, check_header

KEPT = (b"pasp", b"clli", b"mdcv", b"amve", b"ndwt")  # the shape of a pixel, and light levels
# The quarter turns to the left, then the mirror, that make each EXIF orientation.
TURNS = {1: (0, None), 2: (0, 1), 3: (2, None), 4: (0, 0), 5: (1, 0), 6: (3, None), 7: (3, 0), 8: (1, None)}
XMP = b"application/rdf+xml"


class Header(NamedTuple):
    metadata: Metadata
    properties: list[Box]  # of the primary picture, and of its first tile
    lossless: bool

    def picture(self, samples: np.ndarray, bits: int) -> Picture:
        return Picture.of(
            samples,
            *([Widened(bits)] if 8 < bits < 16 else []),
            bits=bits,
            metadata=self.metadata,
            lossless=self.lossless,
            details=dict(self.properties),
        )


def read_header(data: bytes, max_pixels: int) -> Header:
    if data[8:12] in (b"avis", b"msf1", b"hevc"):
        check_header(1, 1, max_pixels, frames=2)
    container = Container.read(data)
    items, primary = container.items, container.items[container.primary]
    tiles = dict(primary.references).get(b"dimg", [])
    parts = {
        number for item in items.values() for name, numbers in item.references for number in numbers if name == b"dimg"
    }
    frames = sum(
        item.kind in (b"av01", b"hvc1", b"grid")
        and not (item.flags & 1 or number in parts or dict(item.references).keys() & {b"thmb", b"auxl"})
        for number, item in items.items()
        if number != container.primary
    )
    width, height = struct.unpack(">4xII", dict(primary.properties)[b"ispe"])
    check_header(width, height, max_pixels, 1 + frames)

    properties = [box for number in tiles[:1] for box in items[number].properties] + primary.properties
    colours = {body[:4]: body[4:] for name, body in properties if name == b"colr"}
    primaries, transfer, matrix = struct.unpack_from(">3H", colours.get(b"nclx", b"\0\2" * 3))
    exif = container.describing(b"Exif")
    metadata = Metadata(
        exif=read_exif(exif[4 + int.from_bytes(exif[:4]) :]),
        icc=colours.get(b"prof") or colours.get(b"rICC", b""),
        xmp=clean_xmp(container.describing(b"mime", XMP)),
        cicp=None if primaries == transfer == 2 else (primaries & 255, transfer & 255),
    )
    # The container turns the picture; an EXIF orientation only repeats it.
    shown = probe = np.arange(6).reshape(2, 3)
    for name, body in primary.properties:
        if name in (b"irot", b"imir"):
            shown = np.rot90(shown, body[0] & 3) if name == b"irot" else np.flip(shown, body[0] & 1)
    metadata.orientation = next(value for value in TURNS if np.array_equal(as_displayed(probe, value), shown))
    return Header(metadata, properties, lossless=matrix == 0)  # only lossless encoders store plain RGB


def with_metadata(encoded: bytes, picture: Picture) -> list[bytes]:
    """An encoder's bare file with the picture's profile, orientation, EXIF and XMP."""
    container, metadata = Container.read(encoded), picture.metadata
    turns, mirror = TURNS[metadata.orientation]
    primary = container.items[container.primary]
    primary.properties += [box for box in (picture.details or {}).items() if box[0] in KEPT]
    primary.properties += [(b"colr", b"prof" + metadata.icc)] if metadata.icc else []
    for item in container.items.values():
        if item is primary or (b"auxl", [container.primary]) in item.references:  # alpha turns with its picture
            item.properties += [(b"irot", bytes([turns]))] if turns else []
            item.properties += [] if mirror is None else [(b"imir", bytes([mirror]))]
        item.properties.sort(key=lambda box: box[0] in (b"clap", b"irot", b"imir"))  # descriptions come first
    if tags := metadata.as_tags():
        container.describe(b"Exif", b"\0", bytes(4) + tags.serialise())
    if metadata.xmp:
        container.describe(b"mime", b"\0" + XMP + b"\0", metadata.xmp)
    return container.serialise()


def colour_codes(picture: Picture) -> tuple[int, int, int]:
    """The primaries, transfer function and matrix to encode with."""
    primaries, transfer = picture.metadata.cicp or ((2, 2) if picture.metadata.icc else (1, 13))
    return primaries, transfer, 0 if picture.lossless and picture.colour == "rgb" else 9 if primaries == 9 else 6
