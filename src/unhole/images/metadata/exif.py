"""Keep what EXIF and TIFF tags say, and none of what they show."""

from unhole.images import losses
from unhole.images.metadata.directory import ASCII, MAKER_NOTE, UNDEFINED, Directory, Field, read_directory
from unhole.images.metadata.notes import clean_note
from unhole.images.metadata.photoshop import clean_iptc
from unhole.images.metadata.text import are_plain
from unhole.images.previews import holds_picture

PREFIX = b"Exif\0\0"
MAKE, IPTC_TAG, USER_COMMENT, UTF8 = 271, 33723, 37510, 129
WINDOWS_TEXT = range(40091, 40096)
LONG_NUMBERS = {291, 301, 320, 33922, 34735, 34736}  # curves, the palette, GeoTIFF
DROPPED = {
    *(273, 279, 288, 289, 324, 325, 330, 400, *range(513, 522)),  # pointers to image data and other directories
    *(700, 34377, 34675),  # XMP, Photoshop and ICC, which have their own place in the metadata
    *(37724, 50740, 50784, 50827, 50828, 52545, 59932),  # layers, raw originals, C2PA, padding
    *range(0x5012, 0x503C),  # the Windows thumbnail
}
IMAGEJ = {50838, 50839}  # the sizes of some values, and the values
IMAGEJ_SAFE = {b"info", b"labl", b"rang", b"luts", b"prop"}  # an overlay may be a picture
LOST = {37724: losses.LAYERS, 50784: losses.LAYERS, 50828: losses.SECOND, 52545: losses.CREDENTIALS}


def read_exif(block: bytes) -> Directory:
    """The safe tags of an EXIF block. Its second directory, the thumbnail's, is never read."""
    block = block.removeprefix(PREFIX)
    return clean_tags(read_directory(block), block)


def clean_tags(directory: Directory, block: bytes, make: bytes = b"") -> Directory:
    """A directory, read from `block`, with only plain text, small values and known tables."""
    skipped = {*DROPPED, IPTC_TAG, MAKER_NOTE}
    fields = {tag: item for tag, item in directory.fields.items() if tag not in skipped and item.kind not in (13, 18)}
    texts = {tag: text for tag, item in fields.items() if (text := _text(tag, item)) is not None}
    verdicts = dict(zip(texts, are_plain(list(texts.values())), strict=True))
    if fields.keys() >= IMAGEJ and (header := directory.numbers(min(IMAGEJ))[:1]):
        heading = fields[max(IMAGEJ)].value[: header[0]]
        kinds = {heading[at : at + 4][:: -1 if directory.order == "<" else 1] for at in range(4, len(heading), 8)}
        verdicts |= dict.fromkeys(IMAGEJ, True) if kinds and kinds <= IMAGEJ_SAFE else {}
    for tag, item in list(fields.items()):
        if not verdicts.get(tag, tag in LONG_NUMBERS or _is_small(item.value)):
            del fields[tag]
            if item.value.strip(b"\0"):
                losses.note(f"the data in tag {tag}")
    for tag in sorted(LOST.keys() & directory.fields.keys()):
        losses.note(LOST[tag])
    if not fields.keys() >= IMAGEJ:
        fields = {tag: item for tag, item in fields.items() if tag not in IMAGEJ}
    if IPTC_TAG in directory.fields and (records := clean_iptc(directory.fields[IPTC_TAG].value)):
        fields[IPTC_TAG] = Field(UNDEFINED, records)
    make = directory.fields[MAKE].value if MAKE in directory.fields else make
    children = {tag: clean_tags(child, block, make) for tag, child in directory.children.items()}
    if note := directory.fields.get(MAKER_NOTE):
        if cleaned := clean_note(note, block, make):
            fields[MAKER_NOTE] = cleaned
        else:
            losses.note("the camera's maker note")
    return Directory(directory.order, fields, {tag: child for tag, child in children.items() if child})


def _is_small(value: bytes) -> bool:
    return len(value) <= losses.SMALL and not holds_picture(value)


def _text(tag: int, item: Field) -> str | bytes | None:
    """What a tag of text says."""
    value = item.value
    if tag in WINDOWS_TEXT:
        return value.decode("utf-16-le", errors="replace").rstrip("\0")
    if tag == USER_COMMENT and value.startswith(b"UNICODE\0"):  # writers disagree on the byte order
        is_big = len(set(value[8::2])) < len(set(value[9::2]))  # the high bytes vary less
        return value[8:].decode("utf-16-be" if is_big else "utf-16-le", errors="replace").rstrip("\0")
    return value.replace(b"\0", b" ") if tag == USER_COMMENT or item.kind in (ASCII, UTF8) else None
