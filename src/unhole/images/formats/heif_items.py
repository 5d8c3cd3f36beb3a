"""The items that AVIF and HEIC hold beside the primary picture, and how any item is turned."""

import struct

import numpy as np

from unhole.images import losses
from unhole.images.formats.boxes import Box, Container, Item
from unhole.images.maps import Map, as_iso, name_of
from unhole.images.metadata.xmp import clean_xmp
from unhole.images.picture import Picture, as_displayed

PICTURES = b"av01", b"hvc1", b"grid"
XMP = b"application/rdf+xml"
# The quarter turns to the left, then the mirror, that make each EXIF orientation.
TURNS = {1: (0, None), 2: (0, 1), 3: (2, None), 4: (0, 0), 5: (1, 0), 6: (3, None), 7: (3, 0), 8: (1, None)}
MAX_MAPS, PQ = 16, 16


def orientation_of(item: Item) -> int:
    shown = probe = np.arange(6).reshape(2, 3)
    for name, body in item.properties:
        if name in (b"irot", b"imir"):
            shown = np.rot90(shown, body[0] & 3) if name == b"irot" else np.flip(shown, body[0] & 1)
    return next(value for value in TURNS if np.array_equal(as_displayed(probe, value), shown))


def turning(orientation: int) -> list[Box]:
    """The properties that give an item this orientation."""
    turns, mirror = TURNS[orientation]
    return ([(b"irot", bytes([turns]))] if turns else []) + ([] if mirror is None else [(b"imir", bytes([mirror]))])


def read_maps(container: Container) -> tuple[Map, ...]:
    """The primary picture's. Any other item but its alpha, its previews and its metadata is noted as lost."""
    items, primary, maps = container.items, container.primary, list[Map]()
    # A tone-mapped item is made of the picture and a gain map, and holds the description of the gain.
    toned = {
        parts[1]: item
        for number, item in items.items()
        if item.kind == b"tmap" and len(parts := container.linked(number, b"dimg")) == 2 and parts[0] == primary
    }
    for number, item in items.items():
        role = dict(item.properties).get(b"auxC", b"")[4:] if primary in container.linked(number, b"auxl") else b""
        urn, tone = role.partition(b"\0")[0], toned.get(number)
        name = losses.GAIN if tone else name_of(role)
        if name and (len(maps) == MAX_MAPS or not _lies_on(item, items[primary]) or not _is_understood(tone, role)):
            losses.note(name)
        elif name:
            with losses.collected():
                packet = clean_xmp(container.describing(b"mime", XMP, number), of_map=True)
            rendition = tuple(box for box in tone.properties if box[0] in (b"colr", b"pixi", b"clli")) if tone else ()
            turned = orientation_of(item) == orientation_of(items[primary])
            maps.append(
                Map(name, _alone(container, number), packet, tone.data[1:] if tone else b"", role, rendition, turned)
            )
        elif urn and not urn.endswith((b"alpha", b"auxid:1", b"thumbnail")):
            losses.note_part("auxiliary picture", urn.rpartition(b":")[2])
        elif item.kind in (b"uri ", b"mime") and XMP not in item.label and len(item.data) > losses.SMALL:
            losses.note_part("item", item.label.rstrip(b"\0").rpartition(b"\0")[2])
    return tuple(maps)


def add_maps(container: Container, picture: Picture) -> None:
    """Its maps are files of the container's format."""
    is_heic, primary = b"hei" in container.brands, container.items[container.primary]
    for item in picture.maps:
        own = Container.read(item.data)
        number = container.adopt(own, own.primary)
        added = container.items[number]
        added.flags = 1  # hidden
        added.properties += [box for box in primary.properties if box[0] == b"pasp"]
        added.properties += turning(picture.metadata.orientation) if item.turned or not is_heic else []
        if item.role and (is_heic or item.name != losses.GAIN):
            added.properties.append((b"auxC", bytes(4) + item.role))
            added.references.append((b"auxl", [container.primary]))
            if item.xmp:
                container.describe(b"mime", b"\0" + XMP + b"\0", item.xmp, number)
        if iso := item.iso or (as_iso(item.xmp) if item.is_adobes else b""):
            # libavif gives this item's size as stored, and Apple and libheif as displayed.
            height, width = (picture.pixels if is_heic else picture.samples).shape[:2]
            colours = b"colr", b"nclx" + struct.pack(">3HB", (picture.metadata.cicp or (2,))[0], PQ, 2, 0x80)
            properties = [(b"ispe", struct.pack(">4xII", width, height)), *(item.rendition or [colours])]
            links = [(b"dimg", [container.primary, number])]
            container.items[max(container.items) + 1] = Item(b"tmap", b"\0", 0, b"\0" + iso, properties, links)
            container.alternatives = [max(container.items), container.primary]
            container.brands += b"tmap"


def _is_understood(tone: Item | None, role: bytes) -> bool:
    """Whether what describes a map is small and, for a gain, of the first version, so that it can be passed on."""
    return len(role) <= losses.SMALL and (not tone or (tone.data[:3] == bytes(3) and len(tone.data) <= losses.SMALL))


def _lies_on(item: Item, picture: Item) -> bool:
    """Whether a map is stored the same way up as its picture, and shows the same part of the scene."""
    own = dict(picture.properties)
    if b"clap" in own and b"clap" not in dict(item.properties):
        numbers, stored = struct.unpack_from(">4I", own[b"clap"]), struct.unpack(">4xII", own[b"ispe"])
        if any((side - 2) * over > size for side, size, over in zip(stored, numbers[::2], numbers[1::2], strict=True)):
            return False
    return item.kind in PICTURES and orientation_of(item) in (1, orientation_of(picture))


def _alone(container: Container, number: int) -> bytes:
    """A file whose picture is this item, as it is stored."""
    alone = Container(container.brands.replace(b"tmap", b"mif1"), 1, {})
    item = alone.items[alone.adopt(container, number)]
    item.flags, item.properties = 0, [box for box in item.properties if box[0] not in (b"auxC", b"irot", b"imir")]
    return b"".join(alone.serialise())
