"""Take the previews out of a camera's maker note.

Readers find a note's values by its place, its length and its entries, and guess from these whether an editor has moved
it without mending its offsets. So all three stay as they are, and only bytes are blanked.
"""

import struct
from collections.abc import Iterator

from unhole.images.losses import SMALL
from unhole.images.metadata.directory import ASCII, UNDEFINED, Field, entries
from unhole.images.previews import holds_picture, without_jpegs

UNUSED = 0xFFFE
SMALL_NOTE = 4096  # bytes of unknown meaning that are kept; an uncompressed thumbnail needs more
BEYOND = 8192  # how far past its stated end a note's values are followed
OLYMPUS = {0x81, 0x88, 0x89, 0x100, 0x280, 0x1035, 0x1036, 0x1037}
MINOLTA = {0x81, 0x88, 0x89}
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
    b"EASTMAN KODAK": (8, 0, set()),
    b"KONICA MINOLTA": (0, None, MINOLTA),
    b"MINOLTA": (0, None, MINOLTA),
}


def clean_note(note: Field, block: bytes, make: bytes) -> Field | None:
    """A note, found in the EXIF `block`, that can show nothing; or None if too little of it is understood."""
    layouts = [layout for start, layout in MAKERS.items() if note.value.startswith(start)]
    layouts += [layout for start, layout in MAKES.items() if make.upper().startswith(start)]
    data, length = bytearray(block[note.offset : note.offset + len(note.value) + BEYOND]), len(note.value)
    known = next((layout for layout in layouts[:1] if _order(data, layout[0])), None)
    start, base, previews = known or (next((at for at in range(0, 33, 2) if _order(data, at)), -1), None, set())
    spans = []
    if own := _order(data, start):
        stated = -note.offset if base is None else base
        shift = _shift(data, start, own, length, stated)
        _blank_previews(data, start, own, shift, previews)
        spans = list(_values(data, start, own, shift, BEYOND if known else SMALL))
        if shift != stated:  # readers that take the offsets as they are find the same as before
            spans += [span for span in _values(data, start, own, stated, SMALL) if span[1] <= length + SMALL]
    data = bytearray(without_jpegs(bytes(data)))
    if not known and length - data.count(0, 0, length) > SMALL_NOTE:
        if not spans:
            return None
        length = start  # of what is kept whole
    kept = data[:length].ljust(max([len(note.value), *(end for _, end in spans)]), b"\0")
    for first, end in spans:
        kept[first:end] = data[first:end]
    value, tail = bytes(kept[: len(note.value)]), bytes(kept[len(note.value) :])
    return None if holds_picture(value + tail) else Field(note.kind, value, note.offset, tail)


def _order(data: bytearray, start: int) -> str:
    """The byte order of the directory at `start`, or nothing if none is there. It has fewer than 256 entries."""
    if start < 0 or len(head := data[start : start + 14]) < 14 or head[:2].count(0) != 1:
        return ""
    order = "<" if head[0] else ">"
    found = [size for *_, size in entries(data, start, order) if size < 2**24]
    return order if len(found) > max(head[:2]) / 2 else ""


def _shift(data: bytearray, start: int, order: str, length: int, usual: int) -> int:
    """What turns the note's offsets into places in it. Values follow the directory, wherever the offsets count from."""
    end = start + 2 + 12 * max(data[start : start + 2])
    spans = sorted((at, at + size) for _, _, at, size in entries(data, start, order) if size > 4 and at >= 8)
    if not spans or (end <= spans[0][0] + usual <= end + 28):
        return usual

    def inside(shift: int) -> int:
        return sum(end <= first + shift and last + shift <= length for first, last in spans)

    return max((usual, end + 4 - spans[0][0], end - spans[0][0]), key=inside)


def _values(
    data: bytearray, start: int, order: str, shift: int, most: int, depth: int = 2
) -> Iterator[tuple[int, int]]:
    """Where a directory, its values of up to `most` bytes and those of the directories under it lie."""
    yield start, min(len(data), start + 6 + 12 * max(data[start : start + 2]))
    inner = []
    for _, kind, at, size in entries(data, start, order):
        if size == 4 and kind in (4, 13):
            inner.append(struct.unpack_from(order + "I", data, at)[0] + shift)
        elif 4 < size <= most and 0 <= at + shift <= len(data) - size:
            yield at + shift, at + shift + size
    for at in [at for at in inner if depth and at > start and _order(data, at) == order][:16]:
        yield from _values(data, at, order, shift, most, depth - 1)


def _blank_previews(data: bytearray, start: int, order: str, shift: int, tags: set[int]) -> None:
    """Their entries get a number that means nothing, since readers would miss them if they were gone."""
    end = start + 2 + 12 * max(data[start : start + 2])
    for tag, kind, at, size in list(entries(data, start, order)):
        if tag in tags and size > 4 and end <= at + shift:
            data[at + shift : at + shift + size] = bytes(len(data[at + shift : at + shift + size]))
        if tag == 0x2020 and tags is OLYMPUS:  # camera settings: a directory that locates the large preview
            inner = shift + (struct.unpack_from(order + "I", data, at)[0] if kind in (4, 13) and size == 4 else at)
            if _order(data, inner):
                _blank_previews(data, inner, order, shift, {0x100, 0x101, 0x102})
    for at in range(start + 2, min(end, len(data) - 11), 12):
        tag, kind, count, place = struct.unpack_from(order + "HHII", data, at)
        if tag in tags and not (kind in (ASCII, UNDEFINED) and count == 4):  # some models keep a version there
            is_beyond = count > 4 and place + shift + count > len(data)
            struct.pack_into(order + "HHI", data, at, UNUSED, kind, 0 if is_beyond else count)
