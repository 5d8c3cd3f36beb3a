"""The container that AVIF and HEIC share (ISO/IEC 23008-12): items, their properties and their references."""

import io
import struct
from dataclasses import dataclass, field

from unhole.errors import UnholeError

Box = tuple[bytes, bytes]  # name and body
ESSENTIAL = (b"av1C", b"hvcC", b"irot", b"imir", b"clap")  # properties that a reader may not ignore


@dataclass
class Item:
    kind: bytes
    label: bytes = b"\0"  # its name, and for `mime` its content type
    flags: int = 0
    data: bytes = b""
    properties: list[Box] = field(default_factory=list)
    references: list[tuple[bytes, list[int]]] = field(default_factory=list)


@dataclass
class Container:
    brands: bytes
    primary: int
    items: dict[int, Item]

    @classmethod
    def read(cls, data: bytes) -> "Container":
        top = dict(reversed(_split(data, until=b"meta")))
        meta = dict(reversed(_split(top[b"meta"][4:])))
        items = {}
        for _, body in _split(meta[b"iinf"][8 if meta[b"iinf"][0] else 6 :]):
            entry = _Fields(body)
            number, _ = entry.take(4 if entry.version > 2 else 2), entry.take(2)
            items[number] = Item(entry.read(4), entry.read(), entry.flags)

        places, budget = _Fields(meta[b"iloc"]), 2 * len(data)
        (offset_size, length_size), (base_size, index_size) = divmod(places.take(1), 16), divmod(places.take(1), 16)
        wide = 4 if places.version > 1 else 2
        for _ in range(places.take(wide)):
            item, method, _ = items[places.take(wide)], places.take(2 if places.version else 0), places.take(2)
            source, base, parts = meta[b"idat"] if method & 15 else data, places.take(base_size), []
            for _ in range(places.take(2)):
                places.take(index_size if places.version else 0)
                start = base + places.take(offset_size)
                length = places.take(length_size) or len(source) - start
                if start + length > len(source) or (budget := budget - max(length, 1)) < 0:
                    raise UnholeError("it is cut short")
                parts.append(source[start : start + length])
            item.data = b"".join(parts)

        both = _split(meta[b"iprp"])
        properties = _split(dict(both)[b"ipco"])
        for links in (_Fields(body) for name, body in both if name == b"ipma"):
            size = 1 + (links.flags & 1)
            for _ in range(links.take(4)):
                item = items[links.take(4 if links.version else 2)]
                indices = [links.take(size) & (1 << 8 * size - 1) - 1 for _ in range(links.take(1))]
                item.properties += [properties[index - 1] for index in indices if index]
        references = meta.get(b"iref", bytes(4))
        for name, body in _split(references[4:]):
            link, wide = _Fields(references[:4] + body), 4 if references[0] else 2
            items[link.take(wide)].references.append((name, [link.take(wide) for _ in range(link.take(2))]))
        return cls(top[b"ftyp"], int.from_bytes(meta[b"pitm"][4:]), items)

    def describing(self, kind: bytes, label: bytes = b"") -> bytes:
        """The data of the primary picture's metadata item of one kind."""
        for item in self.items.values():
            described = [number for name, numbers in item.references if name == b"cdsc" for number in numbers]
            if item.kind == kind and label in item.label and self.primary in (described or [self.primary]):
                return item.data
        return b""

    def describe(self, kind: bytes, label: bytes, data: bytes) -> None:
        self.items[max(self.items) + 1] = Item(kind, label, data=data, references=[(b"cdsc", [self.primary])])

    def serialise(self) -> list[bytes]:
        properties = list(dict.fromkeys(box for item in self.items.values() for box in item.properties))
        entries, links, references = [], [], []
        for number, item in self.items.items():
            entries.append((b"infe", struct.pack(">IH2x4s", 2 << 24 | item.flags, number, item.kind) + item.label))
            if indices := [properties.index(box) + 1 | (box[0] in ESSENTIAL) << 7 for box in item.properties]:
                links.append(struct.pack(">HB", number, len(indices)) + bytes(indices))
            for name, others in item.references:
                references.append((name, struct.pack(f">HH{len(others)}H", number, len(others), *others)))
        associations = struct.pack(">4xI", len(links)) + b"".join(links)
        head = b""
        for _ in range(2):  # the first round finds where the data starts
            places, start = struct.pack(">4xBxH", 0x44, len(self.items)), len(head) + 8
            for number, item in self.items.items():
                places += struct.pack(">H2xHII", number, 1, start, len(item.data))
                start += len(item.data)
            meta = [
                (b"hdlr", bytes(8) + b"pict" + bytes(13)),
                (b"pitm", struct.pack(">4xH", self.primary)),
                (b"iloc", places),
                (b"iinf", struct.pack(">4xH", len(entries)) + _join(entries)),
                *([(b"iref", bytes(4) + _join(references))] if references else []),
                (b"iprp", _join([(b"ipco", _join(properties)), (b"ipma", associations)])),
            ]
            head = _join([(b"ftyp", self.brands), (b"meta", bytes(4) + _join(meta))])
        return [head, _join([(b"mdat", b"".join(item.data for item in self.items.values()))])]


class _Fields(io.BytesIO):
    """The body of a box that starts with a version and flags."""

    def __init__(self, body: bytes) -> None:
        super().__init__(body)
        self.version, self.flags = self.take(1), self.take(3)

    def take(self, size: int) -> int:
        if len(data := self.read(size)) < size:
            raise UnholeError("its index of parts is damaged")
        return int.from_bytes(data)


def _split(data: bytes, until: bytes = b"") -> list[Box]:
    boxes, at, name = [], 0, None
    while at + 8 <= len(data) and name != until:
        (size, name), head = struct.unpack_from(">I4s", data, at), 8
        if size == 1:
            size, head = int.from_bytes(data[at + 8 : at + 16]), 16
        size = size or len(data) - at
        if not head <= size <= len(data) - at:
            raise UnholeError("it is cut short")
        boxes.append((name, data[at + head : at + size]))
        at += size
    return boxes


def _join(boxes: list[Box]) -> bytes:
    return b"".join(struct.pack(">I4s", 8 + len(body), name) + body for name, body in boxes)
