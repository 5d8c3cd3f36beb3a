"""Keep what EXIF and TIFF tags say, and none of what they show."""

import re
import struct

from unhole.images.metadata.directory import (
    ASCII,
    EXIF,
    MAKER_NOTE,
    UNDEFINED,
    Directory,
    Field,
    entries,
    read_directory,
)
from unhole.images.metadata.photoshop import clean_iptc
from unhole.images.metadata.previews import JPEG_TABLE, holds_picture

PREFIX = b"Exif\0\0"
MAKE, IPTC_TAG, UNUSED = 271, 33723, 0xFFFE
SMALL, SMALL_NOTE = 1024, 4096  # bytes of unknown meaning that are kept; an uncompressed thumbnail needs more
TEXT = {37510, *range(40091, 40096)}  # the user comment, and what Windows writes
LONG_NUMBERS = {291, 301, 320, 33922, 34735, 34736}  # curves, the palette, GeoTIFF
DROPPED = {
    *(273, 279, 288, 289, 324, 325, 330, 400, *range(513, 522)),  # pointers to image data and other directories
    *(700, 34377, 34675),  # XMP, Photoshop and ICC, which have their own place in the metadata
    *(37724, 50740, 50784, 50827, 50828, 52545, 59932),  # layers, raw originals, C2PA, padding
    *range(0x5012, 0x503C),  # the Windows thumbnail
}
IMAGEJ = {50838, 50839}  # the sizes of some values, and the values
OLYMPUS = {0x81, 0x88, 0x89, 0x100, 0x280, 0x1035, 0x1036, 0x1037}
PENTAX = {2, 3, 4, 5, 0x2000}
# How a maker note starts (or its camera's make, where it has no heading): where its directory is, what its offsets
# count from (None for the start of the EXIF block), and the tags that hold or locate a preview.
MAKERS: dict[bytes, tuple[int, int | None, set[int]]] = {
    b"Apple iOS\0": (14, 0, {2}),  # the exposure meter's coarse picture
    b"Nikon\0\x02": (18, 10, {0x11, 0xE01}),
    b"FUJIFILM": (12, 0, set()),
    b"Panasonic\0": (12, None, set()),
    b"SONY ": (12, None, {0x2001}),
    b"OLYMPUS\0": (12, 0, OLYMPUS),
    b"OM SYSTEM\0": (16, 0, OLYMPUS),
    b"OLYMP\0": (8, None, OLYMPUS),
    b"EPSON\0": (8, None, OLYMPUS),
    b"SANYO\0": (8, None, OLYMPUS),
    b"AOC\0": (6, None, PENTAX),
    b"QVC\0": (6, None, PENTAX),
    b"PENTAX \0": (10, 0, PENTAX),
    b"LEICA\0\0\0": (8, None, set()),
    b"SIGMA\0": (10, None, {0x1A, 0x1B, 0x1C, 0x1D}),
}
MAKES: dict[bytes, tuple[int, int | None, set[int]]] = {
    b"CANON": (0, None, {0xB6}),
    b"NIKON": (0, None, {0x11}),
    b"SONY": (0, None, {0x2001}),
    b"SAMSUNG": (0, 0, {0x35}),
    b"DJI": (0, None, set()),
    b"KONICA MINOLTA": (0, None, OLYMPUS),
    b"MINOLTA": (0, None, OLYMPUS),
}


def read_exif(block: bytes) -> Directory:
    """The safe tags of an EXIF block. Its second directory, the thumbnail's, is never read."""
    block = block.removeprefix(PREFIX)
    return clean_tags(read_directory(block), block)


def clean_tags(directory: Directory, block: bytes) -> Directory:
    """A directory, read from `block`, with only text, small values and known tables."""
    fields = {tag: item for tag, item in directory.fields.items() if _is_safe(tag, item)}
    if not fields.keys() >= IMAGEJ:
        fields = {tag: item for tag, item in fields.items() if tag not in IMAGEJ}
    if IPTC_TAG in directory.fields and (records := clean_iptc(directory.fields[IPTC_TAG].value)):
        fields[IPTC_TAG] = Field(UNDEFINED, records)
    children = {tag: clean_tags(child, block) for tag, child in directory.children.items()}
    if note := directory.children.get(EXIF, Directory()).fields.get(MAKER_NOTE):
        make = directory.fields.get(MAKE, Field(ASCII, b"")).value.upper()
        if cleaned := _clean_note(note, block, make, directory.order):
            children[EXIF].fields[MAKER_NOTE] = Field(UNDEFINED, cleaned, note.offset)
    return Directory(directory.order, fields, {tag: child for tag, child in children.items() if child})


def _is_safe(tag: int, item: Field) -> bool:
    if tag in DROPPED or tag == IPTC_TAG or item.kind in (13, 18):
        return False
    is_text = tag in TEXT or (item.kind in (ASCII, 129) and b"\0" not in item.value.rstrip(b"\0"))
    is_small = len(item.value) <= (SMALL_NOTE if tag == MAKER_NOTE else SMALL)
    return tag in LONG_NUMBERS or ((is_text or is_small) and not holds_picture(item.value))


def _clean_note(note: Field, block: bytes, make: bytes, order: str) -> bytes | None:
    """A known maker's note with its previews blanked. Everything else stays in place, so offsets hold."""
    layouts = [layout for start, layout in MAKERS.items() if note.value.startswith(start)]
    layouts += [layout for start, layout in MAKES.items() if make.startswith(start)]
    if not layouts or len(note.value) < 20:
        return None
    start, base, previews = layouts[0]
    if note.value[start : start + 2].count(0) == 1:  # a note has its own byte order, and fewer than 256 entries
        order = "<" if note.value[start] else ">"
    shift = -note.offset if base is None else base
    found = list(entries(note.value, start, order))
    if not found or len(found) < struct.unpack_from(order + "H", note.value, start)[0] / 2:
        return None
    # Some cameras give the note's length a little short.
    ends = [offset + shift + size for _, _, offset, size in found if size > 4]
    length = max([len(note.value), *(end for end in ends if end <= len(note.value) + 128)])
    data = bytearray(block[note.offset : note.offset + length])
    for tag, kind, offset, size in found:
        if tag in previews and size > 4 and offset + shift > start:
            _blank(data, offset + shift, offset + shift + size)
        if tag == 0x2020 and previews is OLYMPUS:  # camera settings: a directory that locates the large preview
            inner = struct.unpack_from(order + "I", data, offset)[0] if kind in (4, 13) and size == 4 else offset
            _retire(data, inner + shift, order, {0x100, 0x101, 0x102})
    _retire(data, start, order, previews)
    while table := re.search(JPEG_TABLE, data):
        head = data.rfind(b"\xd8\xff", max(0, table.start() - 64), table.start() + 1)
        tail = data.find(b"\xff\xd9", data.find(b"\xff\xda", table.end()))
        _blank(
            data,
            max(0, head - 1) if head >= 0 else table.start(),
            max(tail + 2, table.end()) if tail >= 0 else len(data),
        )
    return None if holds_picture(bytes(data)) else bytes(data)


def _retire(data: bytearray, start: int, order: str, tags: set[int]) -> None:
    """Give entries a number that means nothing. Taking them out would mislead readers that guess the offsets' base."""
    if 0 <= start <= len(data) - 2:
        end = start + 2 + 12 * struct.unpack_from(order + "H", data, start)[0]
        for at in range(start + 2, min(end, len(data) - 11), 12):
            if struct.unpack_from(order + "H", data, at)[0] in tags:
                struct.pack_into(order + "H", data, at, UNUSED)


def _blank(data: bytearray, start: int, end: int) -> None:
    data[start:end] = bytes(len(data[start:end]))
