"""The tag directories that TIFF files and EXIF blocks are made of."""

import math
import struct
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

BYTE, ASCII, SHORT, LONG, RATIONAL, UNDEFINED, LONG8 = 1, 2, 3, 4, 5, 7, 16
SIZES = {1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 13: 4, 16: 8, 17: 8, 18: 8, 129: 1}
CODES = {BYTE: "B", SHORT: "H", LONG: "I", RATIONAL: "I", 13: "I", LONG8: "Q", 18: "Q"}
EXIF, GPS, INTEROPERABILITY, MAKER_NOTE = 34665, 34853, 40965, 37500
CHILDREN = {0: (EXIF, GPS), EXIF: (INTEROPERABILITY,)}


class Field(NamedTuple):
    kind: int
    value: bytes  # in the directory's byte order
    offset: int = 0  # where the value was found
    tail: bytes = b""  # what a maker note points to past its stated end


@dataclass
class Directory:
    order: str = "<"
    fields: dict[int, Field] = field(default_factory=dict)
    children: dict[int, "Directory"] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.fields or self.children)

    def numbers(self, tag: int) -> tuple[int, ...]:
        """The unsigned integers of a tag, two for each rational; none if it is missing or of another type."""
        kind, value, *_ = self.fields.get(tag, Field(0, b""))
        if kind not in CODES:
            return ()
        return struct.unpack(f"{self.order}{len(value) // struct.calcsize('<' + CODES[kind])}{CODES[kind]}", value)

    def put(self, tag: int, kind: int, value: bytes | Sequence[int]) -> None:
        raw = value if isinstance(value, bytes) else struct.pack(f"{self.order}{len(value)}{CODES[kind]}", *value)
        self.fields[tag] = Field(kind, raw)

    def without(self, tags: Collection[int] = ()) -> "Directory":
        """A copy, which shares its children."""
        return Directory(self.order, {t: f for t, f in self.fields.items() if t not in tags}, self.children)

    def serialise(self, *following: "Directory", big: bool = False) -> bytes:
        """A TIFF header and a chain of directories. A maker note stays where it was, as it may point into itself."""
        word = "Q" if big else "I"
        width = struct.calcsize(self.order + word)
        out = bytearray(b"II" if self.order == "<" else b"MM")
        out += struct.pack(self.order + "HHHQ", 43, 8, 0, 0) if big else struct.pack(self.order + "HI", 42, 0)
        note = self.children.get(EXIF, Directory()).fields.get(MAKER_NOTE)
        pinned = note if note and len(out) <= note.offset < 2**20 and len(note.value) > width else None

        def pin(before: float) -> None:
            if pinned and len(out) <= pinned.offset < before:
                out.extend(bytes(pinned.offset - len(out)) + pinned.value + pinned.tail + bytes(8))

        def place(value: bytes) -> bytes:
            pin(before=len(out) + len(value) + 1)
            out.extend(bytes(len(out) % 2) + value)
            return struct.pack(self.order + word, len(out) - len(value))

        def write(directory: Directory) -> bytes:
            pointers = {tag: Field(LONG8 if big else LONG, write(child)) for tag, child in directory.children.items()}
            fields = sorted((directory.fields | pointers).items())
            table = [struct.pack(self.order + ("Q" if big else "H"), len(fields))]
            for tag, item in fields:
                table.append(struct.pack(f"{self.order}HH{word}", tag, item.kind, len(item.value) // SIZES[item.kind]))
                if item is pinned:
                    table.append(struct.pack(self.order + word, item.offset))
                else:
                    table.append(item.value.ljust(width, b"\0") if len(item.value) <= width else place(item.value))
            return place(b"".join(table) + bytes(width))

        link = width
        for directory in (self, *following):
            out[link : link + width] = write(directory)
            link = len(out) - width
        pin(before=math.inf)
        return bytes(out)


def read_directory(data: bytes, at: int = 0) -> Directory:
    """A directory of TIFF data, by default the first, with its EXIF and GPS children. What is damaged is left out."""
    order = {b"II": "<", b"MM": ">"}.get(data[:2])
    if order is None or len(data) < 16:
        return Directory()
    big = b"+" in data[2:4]

    def read(offset: int, parent: int) -> Directory:
        directory, budget = Directory(order), 2 * len(data)  # values that overlap must not multiply the file
        for tag, kind, start, size in entries(data, offset, order, big=big):
            if start + size <= len(data) and size <= budget:
                directory.fields.setdefault(tag, Field(kind, data[start : start + size], start))
                budget -= size
        for tag in (EXIF, GPS, INTEROPERABILITY):
            if tag in CHILDREN.get(parent, ()) and (pointer := directory.numbers(tag)):
                directory.children[tag] = read(pointer[0], tag)
            directory.fields.pop(tag, None)
        return directory

    return read(at or struct.unpack_from(order + ("8xQ" if big else "4xI"), data)[0], 0)


def entries(data: bytes | bytearray, offset: int, order: str, *, big: bool = False) -> Iterator[tuple[int, ...]]:
    """Tag, type, and the start and size of the value, for each entry of a known type in one directory."""
    head, entry = struct.Struct(order + ("Q" if big else "H")), struct.Struct(order + ("HHQQ" if big else "HHII"))
    width = 8 if big else 4
    if not 0 <= offset <= len(data) - head.size:
        return
    first = offset + head.size
    for index in range(min(head.unpack_from(data, offset)[0], (len(data) - first) // entry.size, 4096)):
        tag, kind, count, pointer = entry.unpack_from(data, first + index * entry.size)
        if kind in SIZES:
            size = count * SIZES[kind]
            yield tag, kind, pointer if size > width else first + (index + 1) * entry.size - width, size
