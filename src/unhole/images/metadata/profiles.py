"""Colour profiles."""

import struct

NAME = "sRGB primaries, with a grey profile's curve".encode("utf-16-be")


def for_rgb(icc: bytes) -> bytes:
    """A profile for a picture that has gained colour. A grey one becomes RGB, and shows greys as it did."""
    if icc[16:20] != b"GRAY":
        return icc
    if not (curve := _tags(icc).get(b"kTRC")):
        return b""
    from PIL import ImageCms

    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    tags = _tags(srgb) | dict.fromkeys((b"rTRC", b"gTRC", b"bTRC"), curve)
    tags[b"desc"] = struct.pack(">4s4xII4sII", b"mluc", 1, 12, b"enUS", len(NAME), 28) + NAME
    start, table, body = 132 + 12 * len(tags), b"", b""
    for name, value in tags.items():
        table += struct.pack(">4sII", name, start + len(body), len(value))
        body += value + bytes(-len(value) % 4)
    header = srgb[4:24] + icc[24:36] + srgb[36:128]  # with the old date, so that one picture gives one file
    return (start + len(body)).to_bytes(4) + header + len(tags).to_bytes(4) + table + body


def _tags(icc: bytes) -> dict[bytes, bytes]:
    count = max(0, min(int.from_bytes(icc[128:132]), (len(icc) - 132) // 12, 100))
    entries = struct.iter_unpack(">4sII", icc[132 : 132 + 12 * count])
    return {name: icc[start : start + size] for name, start, size in entries if start + size <= len(icc)}
