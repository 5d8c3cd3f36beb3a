"""Take previews, and claims of parts that are gone, out of XMP."""

import hashlib
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from unhole.images.metadata.previews import holds_picture

if TYPE_CHECKING:
    from xml.dom.minidom import Attr, Document, Element

# Properties that hold or announce another picture, a gain map, a depth map, a video or a layer.
GONE = re.compile(
    r"(?:xmp|xap):(?:Thumbnails|PageInfo)|(?:xmp|xap)GImg:|xmpNote:HasExtendedXMP|dcterms:provenance"
    r"|photoshop:TextLayers|illustrator:|(?:GDepth|GImage|GAudio|GFocus|G?Container|Device|hdrgm|HDRGainMap|apdi):"
    r"|\w+:(?:MotionPhoto|MicroVideo|HdrPlusMakernote|hdrp_makernote|shot_log_data|RelitInputImageData)"
    r"|OpCamera:(?:\w*Video|OLivePhoto)"
)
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
}
BLOB = re.compile(r"(?<![^ ])[^ ]{512}")  # encoded data; prose has spaces or is not ASCII


def clean_xmp(packet: bytes, extension: bytes = b"") -> bytes:
    """One packet with the safe properties of a packet and its JPEG extension; the same bytes if all are safe."""
    document = _parse(packet)
    if document is None:
        text = packet.decode("latin-1")
        return b"" if holds_picture(packet) or GONE.search(text) or BLOB.search(text) else packet
    more, roots = _parse(extension), document.getElementsByTagName("rdf:RDF")
    if more and roots:
        for description in _descriptions(more):
            roots[0].appendChild(document.importNode(description, True))
    usual = _usual_prefixes((packet + extension).decode("latin-1"))
    gone = [(parent, node) for parent, node in _properties(document) if not _is_safe(node, usual)]
    for parent, node in gone:
        _remove(parent, node)
    result = _serialise(document) if gone or more else packet
    return b"" if holds_picture(result) else result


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
    if main is None or rest is None or not _descriptions(main):
        return b"", b"", b""
    excess = len(_serialise(main)) + 256 - limit
    pairs = zip(_properties(main), _properties(rest), strict=True)
    for in_main, in_rest in sorted(pairs, key=lambda pair: -len(_source(pair[0][1]))):
        _remove(*(in_main if excess > 0 else in_rest))
        excess -= len(_source(in_main[1]))
    extension = rest.documentElement.toxml("utf-8")  # type: ignore[union-attr]
    digest = hashlib.md5(extension, usedforsecurity=False).hexdigest().upper()
    _descriptions(main)[0].setAttribute("xmlns:xmpNote", "http://ns.adobe.com/xmp/note/")
    _descriptions(main)[0].setAttribute("xmpNote:HasExtendedXMP", digest)
    return _serialise(main), extension, digest.encode()


def _usual_prefixes(text: str) -> dict[str, str]:
    bound = re.findall(r"""xmlns:([\w.-]+)=["']([^"']*)""", text)
    return {prefix: PREFIXES.get(address, prefix) for prefix, address in bound}


def _parse(packet: bytes) -> "Document | None":
    if not packet or b"<!DOCTYPE" in packet:
        return None
    from xml.dom.expatbuilder import parseString
    from xml.parsers.expat import ExpatError

    try:
        return parseString(packet.strip(b"\0"), namespaces=False)
    except (ExpatError, LookupError, ValueError):
        return None


def _serialise(document: "Document") -> bytes:
    return "".join(node.toxml() for node in document.childNodes).encode()


def _descriptions(document: "Document") -> "list[Element]":
    roots = document.getElementsByTagName("rdf:RDF")
    return [node for root in roots for node in root.childNodes if node.nodeType == node.ELEMENT_NODE]


def _properties(document: "Document") -> "Iterator[tuple[Element, Attr | Element]]":
    for description in _descriptions(document):
        attributes = [node for node in description.attributes.values() if not node.name.startswith(("xmlns", "rdf:"))]
        children = [node for node in description.childNodes if node.nodeType == node.ELEMENT_NODE]
        nodes: list[Attr | Element] = [*attributes, *children]
        yield from ((description, node) for node in nodes)


def _source(node: "Attr | Element") -> bytes:
    return (node.value if node.nodeType == node.ATTRIBUTE_NODE else node.toxml()).encode()


def _remove(parent: "Element", node: "Attr | Element") -> None:
    if node.nodeType == node.ATTRIBUTE_NODE:
        parent.removeAttributeNode(node)
    else:
        parent.removeChild(node)
    prefix = node.nodeName.partition(":")[0]
    if parent.hasAttribute(f"xmlns:{prefix}") and not re.search(rf"[< ]{re.escape(prefix)}:", parent.toxml()):
        parent.removeAttribute(f"xmlns:{prefix}")


def _is_safe(node: "Attr | Element", usual: dict[str, str]) -> bool:
    prefix, _, name = node.nodeName.partition(":")
    source = _source(node)
    words = re.sub(rb"[<>\x80-\xff]", b" ", source).decode()
    unknown = prefix not in ("dc", "exif", "tiff", "photoshop", "xmpRights")
    return not (
        GONE.match(f"{usual.get(prefix, prefix)}:{name}") or holds_picture(source) or (unknown and BLOB.search(words))
    )
