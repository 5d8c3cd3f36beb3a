"""Keep what EXIF and TIFF tags say, and none of what they show."""

import re
import struct

from unhole.images.metadata.directory import ASCII, EXIF, MAKER_NOTE, Directory, Field, entries, read_directory
from unhole.images.metadata.previews import JPEG_TABLE, holds_picture

PREFIX = b"Exif\0\0"
SMALL = 1024  # bytes: an unknown value up to this size has no room for a useful picture
TEXT = {37510, *range(40091, 40096)}  # the user comment, and what Windows writes
LONG_NUMBERS = {291, 301, 320, 33922, 34735, 34736}  # curves, the palette, GeoTIFF
DROPPED = {
    *(273, 279, 288, 289, 324, 325, 330, 400, *range(513, 522)),  # pointers to image data and other directories
    *(700, 33723, 34377, 34675),  # XMP, IPTC, Photoshop and ICC, which are cleaned on their own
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
    b"SIGMA\0": (10, None, {0x1A, 0x1B, 0x1C, 0x1D}),
}
MAKES: dict[bytes, tuple[int, int | None, set[int]]] = {
    b"CANON": (0, None, {0xB6}),
    b"NIKON": (0, None, {0x11}),
    b"SONY": (0, None, {0x2001}),
    b"KONICA MINOLTA": (0, None, OLYMPUS),
    b"MINOLTA": (0, None, OLYMPUS),
}


def read_exif(block: bytes) -> Directory:
    """The safe tags of an EXIF block. Its second directory, the thumbnail's, is never read."""
    return clean_tags(read_directory(block.removeprefix(PREFIX)))


def clean_tags(directory: Directory) -> Directory:
    """A directory with only text, small values and known tables."""
    fields = {tag: item for tag, item in directory.fields.items() if _is_safe(tag, item)}
    if not fields.keys() >= IMAGEJ:
        fields = {tag: item for tag, item in fields.items() if tag not in IMAGEJ}
    children = {tag: clean_tags(child) for tag, child in directory.children.items()}
    if note := directory.children.get(EXIF, Directory()).fields.get(MAKER_NOTE):
        make = directory.fields.get(271, Field(ASCII, b"")).value.upper()
        if cleaned := _clean_note(note, make, directory.order):
            children[EXIF].fields[MAKER_NOTE] = note._replace(value=cleaned)
    return Directory(directory.order, fields, {tag: child for tag, child in children.items() if child})


def _is_safe(tag: int, item: Field) -> bool:
    if tag in DROPPED or item.kind in (13, 18):
        return False
    is_text = tag in TEXT or (item.kind in (ASCII, 129) and b"\0" not in item.value.rstrip(b"\0"))
    return tag in LONG_NUMBERS or ((is_text or len(item.value) <= SMALL) and not holds_picture(item.value))


def _clean_note(note: Field, make: bytes, order: str) -> bytes | None:
    """A known maker's note with its previews blanked. Everything else stays in place, so offsets hold."""
    layouts = [layout for start, layout in MAKERS.items() if note.value.startswith(start)]
    layouts += [layout for start, layout in MAKES.items() if make.startswith(start)]
    if not layouts or len(note.value) < 20:
        return None
    start, base, previews = layouts[0]
    data = bytearray(note.value)
    if data[start : start + 2].count(0) == 1:  # a note has its own byte order, and fewer than 256 entries
        order = "<" if data[start] else ">"
    shift = -note.offset if base is None else base
    found = list(entries(data, start, order))
    if not found or len(found) < struct.unpack_from(order + "H", data, start)[0] / 2:
        return None
    for tag, kind, offset, size in found:
        if tag in previews and size > 4 and offset + shift > start:
            _blank(data, offset + shift, offset + shift + size)
        if tag == 0x2020 and previews is OLYMPUS:  # camera settings: a directory that locates the large preview
            inner = struct.unpack_from(order + "I", data, offset)[0] if kind in (4, 13) and size == 4 else offset
            _remove_entries(data, inner + shift, order, {0x100, 0x101, 0x102})
    _remove_entries(data, start, order, previews)
    while table := re.search(JPEG_TABLE, data):
        head = data.rfind(b"\xd8\xff", max(0, table.start() - 64), table.start() + 1)
        tail = data.find(b"\xff\xd9", data.find(b"\xff\xda", table.end()))
        _blank(data, max(0, head - 1) if head >= 0 else table.start(), tail + 2 if tail >= 0 else len(data))
    return None if holds_picture(bytes(data)) else bytes(data)


def _remove_entries(data: bytearray, start: int, order: str, tags: set[int]) -> None:
    if not 0 <= start <= len(data) - 2:
        return
    end = start + 2 + 12 * struct.unpack_from(order + "H", data, start)[0]
    if end <= len(data):
        rows = [data[at : at + 12] for at in range(start + 2, end, 12)]
        kept = [row for row in rows if struct.unpack_from(order + "H", row)[0] not in tags]
        data[start:end] = (struct.pack(order + "H", len(kept)) + b"".join(kept)).ljust(end - start, b"\0")


def _blank(data: bytearray, start: int, end: int) -> None:
    data[start:end] = bytes(len(data[start:end]))
