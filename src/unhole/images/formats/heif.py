"""What AVIF and HEIC have in common. A new file holds one picture, its metadata and its maps, and no other item."""

import struct
from typing import NamedTuple

import numpy as np

from unhole.images import losses
from unhole.images.codings import Widened
from unhole.images.formats.boxes import Box, Container
from unhole.images.formats.heif_items import PICTURES, XMP, add_maps, orientation_of, read_maps, turning
from unhole.images.maps import Map, announced
from unhole.images.metadata import Metadata
from unhole.images.metadata.exif import read_exif
from unhole.images.metadata.xmp import clean_xmp
from unhole.images.picture import Picture, check_header

KEPT = (b"pasp", b"clli", b"mdcv", b"amve", b"ndwt")  # the shape of a pixel, and light levels


class Header(NamedTuple):
    metadata: Metadata
    properties: list[Box]  # of the primary picture, and of its first tile
    lossless: bool
    sizes: tuple[int, int]  # of the coded colour and alpha
    maps: tuple[Map, ...]

    def picture(self, samples: np.ndarray, bits: int) -> Picture:
        picture = Picture.of(
            samples,
            *([Widened(bits)] if 8 < bits < 16 else []),
            bits=bits,
            metadata=self.metadata,
            lossless=self.lossless,
            details=dict(self.properties),
        )
        picture.rate, picture.alpha_rate = (
            0 if self.lossless else size / (len(samples) * samples.shape[1]) for size in self.sizes
        )
        picture.maps = self.maps
        return picture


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
        item.kind in PICTURES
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
    metadata.orientation = orientation_of(primary)
    _note_other_boxes(data)
    alphas = [number for number, item in items.items() if b"alpha" in dict(item.properties).get(b"auxC", b"")]
    sizes = _coded_size(container, container.primary), sum(_coded_size(container, number) for number in alphas)
    return Header(metadata, properties, matrix == 0, sizes, read_maps(container))  # only lossless encoders store RGB


def coded_size(data: bytes) -> int:
    """The bytes that a file's colour takes."""
    container = Container.read(data)
    return _coded_size(container, container.primary)


def _coded_size(container: Container, number: int) -> int:
    return sum(len(container.items[part].data) for part in container.linked(number, b"dimg") or [number])


def _note_other_boxes(data: bytes) -> None:
    at = 0
    while (name := data[at + 4 : at + 8]) in (b"ftyp", b"meta", b"mdat", b"free", b"skip", b"uuid"):
        size = int.from_bytes(data[at : at + 4])
        size = int.from_bytes(data[at + 8 : at + 16]) if size == 1 else size or len(data)
        if name == b"uuid" and b"c2pa" in data[at : at + 128]:
            losses.note(losses.CREDENTIALS)
        at += max(size, 8)
    if name == b"moov":
        losses.note(losses.VIDEO)
    else:
        losses.note_trailer(data[at:])


def with_metadata(encoded: bytes, picture: Picture) -> list[bytes]:
    """An encoder's bare file with the picture's profile, orientation, EXIF and XMP."""
    container, metadata = Container.read(encoded), picture.metadata
    primary = container.items[container.primary]
    primary.properties += [box for box in (picture.details or {}).items() if box[0] in KEPT]
    primary.properties += [(b"colr", b"prof" + metadata.icc)] if metadata.icc else []
    for item in container.items.values():
        if item is primary or (b"auxl", [container.primary]) in item.references:  # alpha turns with its picture
            item.properties += turning(metadata.orientation)
    add_maps(container, picture)
    for item in container.items.values():
        item.properties.sort(key=lambda box: box[0] in (b"clap", b"irot", b"imir"))  # descriptions come first
    if tags := metadata.as_tags():
        container.describe(b"Exif", b"\0", bytes(4) + tags.serialise())
    is_announced = b"hei" in container.brands and any(item.role and item.is_adobes for item in picture.maps)  # Samsung
    if packet := announced(metadata.xmp, "image/heic", 0) if is_announced else metadata.xmp:
        container.describe(b"mime", b"\0" + XMP + b"\0", packet)
    return container.serialise()


def colour_codes(picture: Picture) -> tuple[int, int, int]:
    """The primaries, transfer function and matrix to encode with."""
    primaries, transfer = picture.metadata.cicp or ((2, 2) if picture.metadata.icc else (1, 13))
    return primaries, transfer, 0 if picture.lossless and picture.colour == "rgb" else 9 if primaries == 9 else 6
