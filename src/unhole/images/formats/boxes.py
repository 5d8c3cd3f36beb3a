"""The container that AVIF and HEIC share (ISO/IEC 23008-12): items, their properties and their references."""

import io
import struct
from dataclasses import dataclass, field, replace

from unhole.errors import UnholeError

Box = tuple[bytes, bytes]  # name and body
ESSENTIAL = (b"av1C", b"hvcC", b"irot", b"imir", b"clap", b"auxC")  # properties that a reader may not ignore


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
    alternatives: list[int] = field(default_factory=list)  # to write: items that show one picture, the best first

    @classmethod
    def read(cls, data: bytes) -> "Container":
        top = dict(reversed(split_boxes(data, until=b"meta")))
        meta = dict(reversed(split_boxes(top[b"meta"][4:])))
        items = {}
        for _, body in split_boxes(meta[b"iinf"][8 if meta[b"iinf"][0] else 6 :]):
            entry = _Fields(body)
            number, _ = entry.take(4 if entry.version > 2 else 2), entry.take(2)
            items[number] = Item(entry.read(4), entry.read(), entry.flags)

        places, budget = _Fields(meta[b"iloc"]), 2 * len(data) + 2**26  # equal tiles may share their data
        (offset_size, length_size), (base_size, index_size) = divmod(places.take(1), 16), divmod(places.take(1), 16)
        wide = 4 if places.version > 1 else 2
        for _ in range(places.take(wide)):
            item, method, _ = items[places.take(wide)], places.take(2 if places.version else 0), places.take(2)
            source, base, parts = meta[b"idat"] if method & 15 else data, places.take(base_size), []
            for _ in range(places.take(2)):
                places.take(index_size if places.version else 0)
                start = base + places.take(offset_size)
                length = places.take(length_size) or len(source) - start
                if start + length > len(source):
                    raise UnholeError("it is cut short")
                if (budget := budget - max(length, 64)) < 0:
                    raise UnholeError("its parts overlap")
                parts.append(source[start : start + length])
            item.data = b"".join(parts)

        both = split_boxes(meta[b"iprp"])
        properties = split_boxes(dict(both)[b"ipco"])
        for links in (_Fields(body) for name, body in both if name == b"ipma"):
            size = 1 + (links.flags & 1)
            for _ in range(links.take(4)):
                item = items[links.take(4 if links.version else 2)]
                indices = [links.take(size) & (1 << 8 * size - 1) - 1 for _ in range(links.take(1))]
                item.properties += [properties[index - 1] for index in indices if index]
        references = meta.get(b"iref", bytes(4))
        for name, body in split_boxes(references[4:]):
            link, wide = _Fields(references[:4] + body), 4 if references[0] else 2
            items[link.take(wide)].references.append((name, [link.take(wide) for _ in range(link.take(2))]))
        return cls(top[b"ftyp"], int.from_bytes(meta[b"pitm"][4:]), items)

    def linked(self, number: int, name: bytes) -> list[int]:
        """The items that an item refers to in one way."""
        return [other for kind, others in self.items[number].references if kind == name for other in others]

    def parts(self, number: int) -> list[int]:
        """A picture's item, and its tiles if it is a grid."""
        return list(
            dict.fromkeys([number, *(self.linked(number, b"dimg") if self.items[number].kind == b"grid" else [])])
        )

    def adopt(self, other: "Container", number: int) -> int:
        """Copy in one picture of another container, without its links to any other. Gives its number here."""
        numbers = {old: new for new, old in enumerate(other.parts(number), max(self.items, default=0) + 1)}
        for old, new in numbers.items():
            tiles = [numbers[tile] for tile in other.linked(old, b"dimg")]
            links = [(b"dimg", tiles)] if tiles else []
            self.items[new] = replace(other.items[old], properties=other.items[old].properties[:], references=links)
        return numbers[number]

    def describing(self, kind: bytes, label: bytes = b"", subject: int | None = None) -> bytes:
        """The data of a metadata item of one kind, by default the primary picture's."""
        subject = self.primary if subject is None else subject
        for item in self.items.values():
            described = [number for name, numbers in item.references if name == b"cdsc" for number in numbers]
            if item.kind == kind and label in item.label and subject in (described or [self.primary]):
                return item.data
        return b""

    def describe(self, kind: bytes, label: bytes, data: bytes, subject: int | None = None) -> None:
        self.items[max(self.items) + 1] = Item(
            kind, label, data=data, references=[(b"cdsc", [subject or self.primary])]
        )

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
        numbers = 0, max(self.items) + 1, len(self.alternatives), *self.alternatives
        head, group = b"", struct.pack(f">{len(numbers)}I", *numbers)
        for _ in range(2):  # the first round finds where the data starts
            places, start = struct.pack(">4xBxH", 0x44, len(self.items)), len(head) + 8
            for number, item in self.items.items():
                places += struct.pack(">H2xHII", number, 1, start, len(item.data))
                start += len(item.data)
            meta = [
                (b"hdlr", bytes(8) + b"pict" + bytes(13)),
                (b"pitm", struct.pack(">4xH", self.primary)),
                (b"iloc", places),
                (b"iinf", struct.pack(">4xH", len(entries)) + join_boxes(entries)),
                *([(b"iref", bytes(4) + join_boxes(references))] if references else []),
                (b"iprp", join_boxes([(b"ipco", join_boxes(properties)), (b"ipma", associations)])),
                *([(b"grpl", join_boxes([(b"altr", group)]))] if self.alternatives else []),
            ]
            head = join_boxes([(b"ftyp", self.brands), (b"meta", bytes(4) + join_boxes(meta))])
        return [head, join_boxes([(b"mdat", b"".join(item.data for item in self.items.values()))])]


class _Fields(io.BytesIO):
    """The body of a box that starts with a version and flags."""

    def __init__(self, body: bytes) -> None:
        super().__init__(body)
        self.version, self.flags = self.take(1), self.take(3)

    def take(self, size: int) -> int:
        if len(data := self.read(size)) < size:
            raise UnholeError("its index of parts is damaged")
        return int.from_bytes(data)


def split_boxes(data: bytes, until: bytes = b"") -> list[Box]:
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


def join_boxes(boxes: list[Box]) -> bytes:
    return b"".join(struct.pack(">I4s", 8 + len(body), name) + body for name, body in boxes)
