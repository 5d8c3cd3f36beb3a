"""Read XMP, and take out of it previews, data, and claims of parts that are gone."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder, tostring
from xml.parsers import expat

from unhole.images import losses
from unhole.images.metadata.text import are_plain, is_plain
from unhole.images.previews import holds_picture

# Properties that hold or announce a preview, another picture, a map, a video or a layer. The writer of a map
# announces it afresh.
GONE = re.compile(
    r"(?:xmp|xap):(?:Thumbnails|PageInfo)|(?:xmp|xap)GImg:|xmpNote:HasExtendedXMP|dcterms:provenance"
    r"|photoshop:TextLayers|illustrator:|(?:GDepth|GImage|GAudio|GFocus|G?Container|Device|hdrgm|HDRGainMap|apdi):"
    r"|\w+:(?:MotionPhoto|MicroVideo|HdrPlusMakernote|HDRPMakerNote|hdrp_makernote|ShotLogData|shot_log_data)"
    r"|\w+:RelitInputImageData|OpCamera:(?:\w*Video|OLivePhoto)"
)
LOST = {"GImage:Data": losses.SECOND, "GAudio:Data": losses.SOUND, "GCamera:RelitInputImageData": losses.SECOND}
OF_MAPS = re.compile(r"(?:hdrgm|HDR\w+|apdi|depth\w+|portrait\w+|semantic\w+):")  # how to read one
# Long lists of numbers and identifiers, such as a raw developer's curves and strokes. Each item is judged alone.
LISTS = re.compile(r"(?:crs|crss|xmpMM|xapMM|exif|tiff|mwg-rs|MP|darktable):|photoshop:DocumentAncestors")
# The usual prefixes of those namespaces, for packets that choose others.
PREFIXES = {
    "http://ns.adobe.com/xap/1.0/": "xmp",
    "http://ns.adobe.com/xmp/note/": "xmpNote",
    "http://ns.adobe.com/tiff/1.0/": "tiff",
    "http://ns.google.com/photos/1.0/panorama/": "GPano",
    "http://ns.adobe.com/hdr-gain-map/1.0/": "hdrgm",
    "http://ns.google.com/photos/1.0/container/": "Container",
    "http://ns.google.com/photos/1.0/depthmap/": "GDepth",
    "http://ns.google.com/photos/1.0/image/": "GImage",
    "http://ns.apple.com/pixeldatainfo/1.0/": "apdi",
}
EMPTY = (
    b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    b'<rdf:Description rdf:about=""/></rdf:RDF></x:xmpmeta>'
)
BEGIN, END = '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>'.encode(), b'<?xpacket end="w"?>'


class Property(NamedTuple):
    description: Element
    name: str  # with the packet's own prefix
    content: str | Element  # an attribute's value, or an element

    @property
    def values(self) -> list[str]:
        """All the text in it, without the markup."""
        return [self.content] if isinstance(self.content, str) else _texts(self.content)

    @property
    def size(self) -> int:
        return len(self.content.encode() if isinstance(self.content, str) else tostring(self.content, "utf-8"))


def clean_xmp(packet: bytes, extension: bytes = b"", *, of_map: bool = False) -> bytes:
    """One packet with the safe properties of a packet and its JPEG extension; the same bytes if all are safe."""
    if packet.startswith((b"\0<", b"<\0")):  # early versions allowed UTF-16
        packet = packet.decode("utf-16-le" if packet[0] else "utf-16-be", errors="ignore").encode()
    if (root := _parse(packet)) is None:
        if is_plain(packet) and not GONE.search(packet.decode("latin-1")):
            return packet
        losses.note("its damaged XMP")
        return b""
    if (more := _parse(extension)) is not None:
        next(root.iter("rdf:RDF")).extend(_descriptions(more))
    usual, gone, unknown = _usual_prefixes((packet + extension).decode("latin-1")), [], []
    for item in _properties(root):
        prefix, _, local = item.name.partition(":")
        name = f"{usual.get(prefix, prefix)}:{local}"
        if of_map and OF_MAPS.match(name) and item.size < 8 * losses.SMALL:
            continue
        if GONE.match(name):
            gone.append(item)
            if name in LOST and any(item.values):
                losses.note(LOST[name])
        elif not (LISTS.match(name) and all(map(is_plain, item.values))):
            unknown.append(item)
    for item, plain in zip(unknown, are_plain([" ".join(item.values) for item in unknown]), strict=True):
        if not plain:
            gone.append(item)
            losses.note_part("XMP property", item.name)
    _remove(gone)
    strays = _without_strays(root) or re.search(rb"<!--|<\?(?!xpacket|xml |adobe)", packet)  # the parser skips these
    result = _serialise(root) if gone or strays or more is not None else packet
    return b"" if holds_picture(result) else result


def with_properties(packet: bytes, properties: dict[str, str], *elements: Element) -> bytes:
    """With simple properties, the `xmlns:` names that they need, and elements added."""
    root = _parse(EMPTY) if (own := _parse(packet)) is None else own
    assert root is not None
    _descriptions(root)[0].attrib.update(properties)
    _descriptions(root)[0].extend(elements)
    return _serialise(root)


def xmp_values(packet: bytes, prefix: str) -> dict[str, list[str]]:
    """The properties of one namespace by their own names, each with its value or those of its list."""
    root, usual = _parse(packet), _usual_prefixes(packet.decode("latin-1"))
    named = [] if root is None else [(*item.name.partition(":"), item) for item in _properties(root)]
    return {local: item.values for own, _, local, item in named if usual.get(own, own) == prefix}


def xmp_value(packet: bytes, name: str) -> str:
    """A simple property, such as `tiff:Orientation`, whether it is written as an attribute or as an element."""
    prefix, _, local = name.partition(":")
    if local.encode() not in packet:
        return ""
    text = packet.decode(errors="replace")
    prefixes = [prefix, *(own for own, usual in _usual_prefixes(text).items() if usual == prefix)]
    found = re.search(rf"""[<\s](?:{"|".join(map(re.escape, prefixes))}):{local}\s*(?:=\s*["']|>)([^"'<]*)""", text)
    return found[1].strip() if found else ""


def split_xmp(packet: bytes, limit: int) -> tuple[bytes, bytes, bytes]:
    """For JPEG: a packet of at most `limit` bytes, an extension with the largest properties, and the link of both."""
    if len(packet) <= limit:
        return packet, b"", b""
    main, rest = _parse(packet), _parse(packet)
    if main is None or rest is None:
        return b"", b"", b""
    excess, gone = len(_serialise(main)) + 256 - limit, []
    for in_main, in_rest in sorted(zip(_properties(main), _properties(rest), strict=True), key=lambda p: -p[0].size):
        gone.append(in_main if excess > 0 else in_rest)
        excess -= in_main.size
    _remove(gone)
    extension = tostring(rest, "utf-8")
    digest = hashlib.md5(extension, usedforsecurity=False).hexdigest().upper()
    link = {"xmlns:xmpNote": "http://ns.adobe.com/xmp/note/", "xmpNote:HasExtendedXMP": digest}
    return with_properties(_serialise(main), link), extension, digest.encode()


def _usual_prefixes(text: str) -> dict[str, str]:
    bound = re.findall(r"""xmlns:([\w.-]+)=["']([^"']*)""", text)
    return {prefix: PREFIXES.get(address, prefix) for prefix, address in bound}


def _parse(packet: bytes) -> Element | None:
    """None unless it has a description. Names keep their prefixes, which real packets do not always declare."""
    if not packet or b"<!DOCTYPE" in packet:
        return None
    parser, builder = expat.ParserCreate(), TreeBuilder()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(packet.strip(b"\0"), True)
    except (expat.ExpatError, LookupError, ValueError):
        return None
    return root if _descriptions(root := builder.close()) else None


def _serialise(root: Element) -> bytes:
    return BEGIN + tostring(root, "utf-8") + END


def _descriptions(root: Element) -> list[Element]:
    return [description for rdf in root.iter("rdf:RDF") for description in rdf]


def _properties(root: Element) -> Iterator[Property]:
    for description in _descriptions(root):
        for name, value in description.items():
            if not name.startswith(("xmlns", "rdf:")):
                yield Property(description, name, value)
        yield from (Property(description, child.tag, child) for child in description)


def _texts(element: Element) -> list[str]:
    parts = list(element.iter())
    texts = [text for part in parts for name, text in part.items() if not name.startswith(("xml", "rdf:parseType"))]
    return [text.strip() for text in (*texts, *element.itertext()) if text.strip()]


def _without_strays(root: Element) -> bool:
    """Take out data that lies outside the properties, and say whether there was any."""
    inside = {part for item in _properties(root) if isinstance(item.content, Element) for part in item.content.iter()}
    found, descriptions = False, set(_descriptions(root))
    for part in root.iter():
        if not is_plain(part.tail or ""):
            found, part.tail = True, None
        if part not in inside and not is_plain(part.text or ""):
            found, part.text = True, None
        for name, value in part.items() if part not in inside and part not in descriptions else ():
            if not is_plain(value):
                found, part.attrib[name] = True, ""
    return found


def _remove(properties: Sequence[Property]) -> None:
    """With the names of namespaces that nothing uses any more."""
    elements = {item.content for item in properties if isinstance(item.content, Element)}
    prefixes = {item.name.partition(":")[0] for item in properties}
    for item in properties:
        if isinstance(item.content, str):
            item.description.attrib.pop(item.name, None)
    for description in {item.description for item in properties}:
        description[:] = [child for child in description if child not in elements]
        used = {name.partition(":")[0] for part in description.iter() for name in (part.tag, *part.attrib)}
        for prefix in prefixes - used:
            description.attrib.pop(f"xmlns:{prefix}", None)
