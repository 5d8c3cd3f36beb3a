"""Maps beside a picture in its file: an HDR gain map, a depth map, a matte. Each shows what the picture does."""

import struct
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, SubElement

from unhole.images import losses
from unhole.images.metadata.xmp import with_properties, xmp_value, xmp_values

HDRGM = {"xmlns:hdrgm": "http://ns.adobe.com/hdr-gain-map/1.0/", "hdrgm:Version": "1.0"}
CONTAINER = "http://ns.google.com/photos/1.0/container/"
IN_BASE_COLOURS = 0x40  # a flag of ISO 21496-1


@dataclass(frozen=True)
class Map:
    """In one form for JPEG, HEIC and AVIF. It covers the whole picture as that is stored, at a size of its own."""

    name: str  # as a message gives it
    data: bytes = field(repr=False)  # a file of its own, with no metadata
    xmp: bytes = b""  # how to read it, as Adobe and Android or as Apple say it
    iso: bytes = b""  # the same for a gain map, as ISO 21496-1 says it
    role: bytes = b""  # the URN by which HEIC and AVIF tell what it is, then a zero byte and any details
    rendition: tuple[tuple[bytes, bytes], ...] = ()  # the properties there of the picture with the gain applied
    turned: bool = True  # whether it repeats the picture's orientation there
    inline: tuple[tuple[str, str], ...] = ()  # its XMP properties, if it is stored as one of them
    margins: tuple[float, ...] = (0, 0, 0, 0)  # added to the picture since: left, top, right, bottom, in its sides

    @property
    def is_adobes(self) -> bool:
        return bool(xmp_value(self.xmp, "hdrgm:Version"))

    def fits(self, source: str | None, target: str) -> bool:
        """Whether a file of the format `target` can hold it so that viewers understand."""
        if any(self.margins) and self.name != losses.GAIN:  # its calibration no longer holds
            return False
        if source == target:
            return True
        is_standard = bool(self.iso[4:] and self.iso[4] & IN_BASE_COLOURS) if self.iso else self.is_adobes
        is_apples = self.role.startswith(b"urn:com:apple:") or (target == "JPEG" and b"apdi:Aux" in self.xmp)
        return (is_standard and target in ("JPEG", "HEIC", "AVIF")) or (is_apples and target in ("JPEG", "HEIC"))


def name_of(role: bytes) -> str | None:
    """What a map is, by the URN of its role. None if it is not known to be a map."""
    words = {b"gainmap": losses.GAIN, b"matte": losses.MATTE}
    words |= dict.fromkeys((b"depth", b"disparity", b"auxid:2"), losses.DEPTH)
    return next((name for word, name in words.items() if word in role.partition(b"\0")[0]), None)


def announced(packet: bytes, media_type: str, length: int) -> bytes:
    """A picture's XMP with what Ultra HDR says there of a gain map of this many bytes."""
    parts = SubElement(directory := Element("Container:Directory"), "rdf:Seq")
    for more in ({"Item:Semantic": "Primary"}, {"Item:Semantic": "GainMap", "Item:Length": str(length)}):
        entry = SubElement(parts, "rdf:li", {"rdf:parseType": "Resource"})
        SubElement(entry, "Container:Item", more | {"Item:Mime": media_type})
    return with_properties(packet, HDRGM | {"xmlns:Container": CONTAINER, "xmlns:Item": CONTAINER + "item/"}, directory)


def as_iso(packet: bytes) -> bytes:
    """Adobe's description of a gain map as ISO 21496-1 has it. The defaults are Ultra HDR's."""
    said = xmp_values(packet, "hdrgm")

    def numbers(name: str, default: float) -> list[float]:
        return ([float(text) for text in said.get(name, [])] or [default]) * 3

    step = -1 if said.get("BaseRenditionIsHDR") == ["True"] else 1  # ISO names them base and alternate
    values = [numbers("HDRCapacityMin", 0)[0], numbers("HDRCapacityMax", 1)[0]][::step]
    offsets = [numbers("OffsetSDR", 1 / 64), numbers("OffsetHDR", 1 / 64)][::step]
    columns = numbers("GainMapMin", 0), numbers("GainMapMax", 1), numbers("Gamma", 1), *offsets
    values += [column[channel] for channel in range(3) for column in columns]
    fractions = b"".join(struct.pack(">iI", round(value * 10**6), 10**6) for value in values)
    return struct.pack(">4xB", 0x80 | IN_BASE_COLOURS) + fractions
