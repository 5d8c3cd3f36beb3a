"""What a JPEG holds besides its picture: maps, which are kept, and parts that are only named."""

import base64
import binascii
import collections
import re
import struct

from unhole.errors import UnholeError
from unhole.images import losses
from unhole.images.formats.jpeg.segments import (
    APP0,
    APP1,
    APP2,
    XMP,
    Frame,
    Segment,
    bodies,
    join,
    read_frame,
    split,
    stream_at,
)
from unhole.images.maps import Map, announced, name_of
from unhole.images.metadata.directory import LONG, UNDEFINED, Directory, read_directory
from unhole.images.metadata.text import is_plain
from unhole.images.metadata.xmp import clean_xmp, with_properties, xmp_value, xmp_values

MPF, ISO = b"MPF\0", b"urn:iso:std:iso:ts:21496:-1\0"
VERSION, COUNT, ENTRIES = 0xB000, 0xB001, 0xB002  # of the index of pictures (CIPA DC-007)
PREVIEW, VIEW, PRIMARY = 1, 2, 3  # the classes of picture there
MAX_STREAMS = 32
PARTS = {b"FLIR\0": losses.THERMAL, b"JP": losses.CREDENTIALS}
# Segments that are kept, or hold only previews or a camera's logs.
NO_LOSS = re.compile(
    rb"JF|Exif|http://ns.adobe|ICC_|MPF|Photoshop|urn:iso|FPXR|Meta|HPSC|SCALADO|MMIMETA|Qualcomm|DJI-DBG"
)
ANNOUNCED = {"GainMap": losses.GAIN, "Depth": losses.DEPTH, "Original": losses.SECOND}


def count_views(segments: list[Segment]) -> int:
    """Of a stereo or panorama set. Previews and maps are not views."""
    others = _index(segments)
    return 1 + len(others) if any(kind == VIEW for kind, _ in others) else 1


def read_extras(data: bytes, end: int, segments: list[Segment], frame: Frame, packets: list[bytes]) -> tuple[Map, ...]:
    """The maps in the XMP `packets` and after the picture's `end`. Everything else is noted as lost."""
    _note_segments(segments)
    maps, rest, index = _inline_depth(packets), [], _index(segments)
    # Editors seldom mend the offsets of the index, so each stream is found by its start, and says itself what it is.
    at = start = end
    for _ in range(MAX_STREAMS):
        if (start := data.find(b"\xff\xd8\xff", start)) < 0:
            break
        try:
            stream, stop = stream_at(data, start)
            other = read_frame(stream)
        except (UnholeError, struct.error):
            start += 3
            continue
        kinds = [kind for kind, size in index if size == stop - start]
        is_large = other.width * other.height >= frame.width * frame.height
        if item := _as_map(stream):
            if item.name != losses.GAIN or all(kept.name != losses.GAIN for kept in maps):  # a second picture's
                maps.append(item)
        elif kinds != [PREVIEW] and (kinds or is_large):
            losses.note(losses.SECOND)
        rest.append(data[at:start])
        at = start = stop
    trailer = b"".join([*rest, data[at:]])
    losses.note_trailer(trailer)
    for word in re.findall(r"Item:Semantic(?:=.|>)(\w+)", b"".join(packets).decode("latin-1")) if data[end:] else ():
        if word in ANNOUNCED and ANNOUNCED[word] not in [item.name for item in maps]:
            losses.note(ANNOUNCED[word])
    return tuple(maps)


def with_inline_maps(packet: bytes, maps: tuple[Map, ...]) -> bytes:
    for item in maps:
        if item.inline:
            packet = with_properties(packet, dict(item.inline) | {"GDepth:Data": base64.b64encode(item.data).decode()})
    return packet


def attached(maps: tuple[Map, ...], packet: bytes) -> tuple[list[bytes], bytes, list[Segment]]:
    """The streams to follow the picture, and the XMP and the segments by which the picture tells of them."""
    streams, segments = [], []
    for item in sorted((item for item in maps if not item.inline), key=lambda item: item.name != losses.GAIN):
        own, role = item.xmp, item.role.partition(b"\0")[0].decode("latin-1")
        if role.startswith("urn:com:apple:") and not xmp_value(own, "apdi:AuxiliaryImageType"):
            formats = dict.fromkeys(("apdi:NativeFormat", "apdi:StoredFormat"), str(int.from_bytes(b"L008")))
            more = {"xmlns:apdi": "http://ns.apple.com/pixeldatainfo/1.0/", "apdi:AuxiliaryImageType": role}
            own = with_properties(own, more | formats)
        head = [Segment(APP1, XMP + own)] * bool(own) + [Segment(APP2, ISO + item.iso)] * bool(item.iso)
        streams.append(join(sorted(head + split(item.data), key=lambda segment: segment.marker != APP0)))
        if len(streams) == 1:
            packet = announced(packet, "image/jpeg", len(streams[0])) if item.is_adobes else packet
            segments = [Segment(APP2, ISO + item.iso[:4])] * bool(item.iso)  # its versions alone
    return streams, packet, segments


def indexed(head: list[Segment], body: list[Segment], streams: list[bytes]) -> list[bytes]:
    """The whole file, with an index of the streams that follow the picture between its metadata and its coded data."""
    if not streams:
        return [join(head + body)]
    base, first = len(join(head)) - 2 + 4 + len(MPF), b""  # offsets count from the index's own header
    for _ in range(2):  # the first round finds the picture's length
        entries, start = [struct.pack(">III4x", PRIMARY << 16, len(first), 0)], len(first) or base
        for stream in streams:
            entries.append(struct.pack(">III4x", 0, len(stream), start - base))
            start += len(stream)
        # Some readers expect the table of entries right after the directory, which is where cameras put it.
        tags = (VERSION, UNDEFINED, 4, int.from_bytes(b"0100")), (COUNT, LONG, 1, len(entries))
        table = b"".join(struct.pack(">HHII", *tag) for tag in (*tags, (ENTRIES, UNDEFINED, 16 * len(entries), 50)))
        index = MPF + b"MM\0*\0\0\0\x08\0\x03" + table + bytes(4) + b"".join(entries)
        first = join([*head, Segment(APP2, index), *body])
    return [first, *streams]


def _index(segments: list[Segment]) -> list[tuple[int, int]]:
    """The class and the length of each picture after the first."""
    index = next((read_directory(body) for body in bodies(segments, APP2, MPF)), Directory())
    table = index.fields[ENTRIES].value if ENTRIES in index.fields else b""
    entries = struct.iter_unpack(index.order + "II8x", table[16 : len(table) // 16 * 16])
    return [(kind >> 16 & 0xFF, size) for kind, size in entries][:64]


def _as_map(stream: list[Segment]) -> Map | None:
    with losses.collected():
        packet = clean_xmp(next(iter(bodies(stream, APP1, XMP)), b""), of_map=True)
    iso = next((body for body in bodies(stream, APP2, ISO) if 4 < len(body) <= losses.SMALL), b"")
    role = xmp_value(packet, "apdi:AuxiliaryImageType").encode()
    name = losses.GAIN if iso or "GainMapMax" in xmp_values(packet, "hdrgm") else name_of(role)
    return Map(name, join(stream), packet, iso, role + b"\0" if role.startswith(b"urn:") else b"") if name else None


def _inline_depth(packets: list[bytes]) -> list[Map]:
    """Android's older depth map, which is a PNG or JPEG in Base64."""
    said = {
        name: "".join(text)
        for part in packets
        if b"depthmap" in part
        for name, text in xmp_values(part, "GDepth").items()
    }
    if "Data" not in said:
        return []
    try:
        data = base64.b64decode(said.pop("Data") + "==")
    except (binascii.Error, ValueError):
        data = b""  # it will be named as lost
    kept = {f"GDepth:{name}": text for name, text in said.items() if "Confidence" not in name and is_plain(text)}
    return [
        Map(losses.DEPTH, data, inline=(("xmlns:GDepth", "http://ns.google.com/photos/1.0/depthmap/"), *kept.items()))
    ]


def _note_segments(segments: list[Segment]) -> None:
    sizes = collections.Counter[int]()
    for marker, body, _ in segments:
        if name := next((name for start, name in PARTS.items() if marker > APP0 and body.startswith(start)), None):
            losses.note(name)
        elif APP0 <= marker < APP0 + 16 and not NO_LOSS.match(body):
            sizes[marker] += len(body)
    for marker, size in sizes.items():
        if size > 4 * losses.SMALL:  # DJI and InfiRay keep their thermal readings in APP3
            losses.note(f"the camera's own data{' (such as thermal)' * (marker == APP0 + 3)} in APP{marker - APP0}")
