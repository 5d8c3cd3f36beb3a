"""Recognise a picture hidden in other data."""

import re

JPEG_TABLE = rb"\xff\xdb(?:\x00[\x43\x83\x84\xc5]|\x01[\x04\x06])[\x00\x10]"  # even where a camera spoils the start
SIGNATURES = (
    *(JPEG_TABLE, rb"\xff\xd8\xff[\xdb\xe0\xe1]", rb"\x89PNG\r\n", rb"GIF8[79]a", rb"WEBPVP8", rb"ftyp[ahim]"),
    *(rb"/9j/[247]", rb"iVBORw0KGg", rb"R0lGOD[dl]", rb"UklGR", rb"SUkqA", rb"TU0AK"),  # in base64
    *(rb"data(?::|%3A)image", rb"ffd8ff[de]", rb"FFD8FF[DE]", rb"89504[eE]470"),  # in a URL, in hexadecimal
)


def holds_picture(data: bytes) -> bool:
    """Whether an encoded picture or video starts anywhere in `data`."""
    return any(re.search(signature, data) for signature in SIGNATURES)


def without_jpegs(data: bytes) -> bytes:
    """With zeros in place of each JPEG stream. One without an end runs to the end of the data."""
    blanked, at = bytearray(data), 0
    while table := re.compile(JPEG_TABLE).search(data, at):
        head = data.rfind(b"\xd8\xff", max(0, table.start() - 64), table.start() + 1)
        tail = data.find(b"\xff\xd9", scan) if (scan := data.find(b"\xff\xda", table.end())) >= 0 else -1
        start, at = max(0, head - 1) if head >= 0 else table.start(), tail + 2 if tail >= 0 else len(data)
        blanked[start:at] = bytes(at - start)
    return bytes(blanked)
