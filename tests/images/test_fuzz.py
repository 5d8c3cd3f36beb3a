"""A damaged file ends in a result or an `UnholeError`, and prints nothing. `FUZZ_ROUNDS` asks for a longer run."""

import io
import os
import struct
import warnings
import zlib

import numpy as np
import pytest
import tifffile
from images import kit
from images.kit import directory, encoded, scene, with_chunks, with_segments
from PIL import Image

from unhole import UnholeError, UnholeWarning
from unhole.images import Edit, Reshape, decode_picture, each_page, encode_picture
from unhole.images.formats import AVIF, EXR, FORMATS, HEIC, JP2, JXL, PNG, by_content

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 150))
RGB, GREY = scene(24, 40), scene(24, 40)[..., 0]
PREVIEW = encoded(scene(8, 8), "JPEG")
XMP = kit.xmp('xmp:Rating="3"', "<xmp:Thumbnails><rdf:li>/9j/4AAQ</rdf:li></xmp:Thumbnails>")
RESOURCES = kit.resource(0x404, kit.dataset(120, b"A caption")) + kit.resource(0x3ED, bytes(16))
TAGS = {"exif": kit.camera_exif(6), "xmp": XMP}
EXTREMES = b"\0", b"\1", b"\x7f", b"\x80", b"\xff", b"\xff" * 4, bytes(4), b"\x7f\xff\xff\xff", b"\xff\xff\xff\x7f"


def with_maker_note(heading, start):
    inner = struct.pack("<I", start)
    note = heading + directory(start, [(6, 2, b"Lens 50 mm\0"), (0x100, 7, PREVIEW[:90]), (0x2020, 4, inner)])
    size = struct.pack("<I", 40)
    first = directory(8, [(271, 2, b"Canon\0"), (282, 4, size * 2), (34665, 4, struct.pack("<I", 70))])
    return (b"II*\0\x08\0\0\0" + first).ljust(70, b"\0") + directory(70, [(37500, 7, note), (40962, 4, size)])


def tiff(pixels, **options):
    places = [(33922, 12, 6, (0, 0, 0, 5, 6, 0)), (700, 1, len(XMP), XMP), (34377, 1, len(RESOURCES), RESOURCES)]
    tifffile.imwrite(file := io.BytesIO(), pixels, extratags=places, resolution=(300, 300), **options)
    return file.getvalue()


def recoded(data, target):
    picture = decode_picture(io.BytesIO(data), "a")
    return b"".join(encode_picture(picture, picture.pixels, kit.box(picture.pixels.shape), target, "b"))


def png_with_texts():
    texts = [(b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(XMP)), kit.raw_profile(b"iptc", RESOURCES)]
    others = [(b"eXIf", with_maker_note(b"", 100)), (b"pHYs", struct.pack(">IIB", 9, 9, 1)), (b"cICP", b"\1\r\0\1")]
    return with_chunks(encoded(RGB[:4, :9], "PNG", transparency=(1, 2, 3)), *texts, *others, (b"tEXt", b"Title\0Lake"))


def jpeg_with_segments():
    index = b"MPF\0II*\0\x08\0\0\0" + directory(8, [(0xB002, 7, struct.pack("<III4x", 0x30000, 0, 0) + bytes(16))])
    note = b"Exif\0\0" + with_maker_note(b"OLYMPUS\0II\3\0", 12)
    segments = (0xE1, note), (0xE2, index), (0xED, b"Photoshop 3.0\0" + RESOURCES)
    return with_segments(encoded(RGB[:9, :9], "JPEG", xmp=XMP, comment="Hello", optimize=True), *segments)


SAMPLES = {
    "jpeg": lambda: encoded(RGB, "JPEG", restart_marker_blocks=2, optimize=True),
    "progressive jpeg": lambda: encoded(RGB, "JPEG", progressive=True, quality=95),
    "grey jpeg": lambda: encoded(GREY, "JPEG", icc_profile=kit.grey_profile(2.2), exif=kit.camera_exif(7)),
    "cmyk jpeg": lambda: encoded(Image.fromarray(RGB).convert("CMYK"), "JPEG", optimize=True),
    "jpeg segments": jpeg_with_segments,
    "png chunks": png_with_texts,
    "palette png": lambda: encoded(Image.fromarray(RGB).quantize(9), "PNG", transparency=bytes(3)),
    "grey png": lambda: encoded(GREY[:9] * np.uint16(257), "PNG", icc_profile=kit.grey_profile(2.2), transparency=5),
    "tiff": lambda: tiff(RGB[:9, :9], compression="lzw", rowsperstrip=4),
    "tiled tiff": lambda: tiff(np.float32(GREY[:9, :20]), tile=(16, 16), compression="zlib", bigtiff=True),
    "bmp": lambda: encoded(Image.fromarray(RGB[:9, :9]).quantize(9), "BMP"),
    "webp": lambda: encoded(RGB, "WEBP", **TAGS),
    "avif": lambda: encoded(RGB, "AVIF", **TAGS),
    "tiff pages": lambda: tiff(np.array([GREY[:6, :6]] * 3), photometric="minisblack"),
    "gif": lambda: encoded(Image.fromarray(RGB).quantize(9), "GIF", transparency=2, comment="Hello"),
    "jp2": lambda: recoded(encoded(RGB[:9, :9], "JPEG", dpi=(300, 300), **TAGS), JP2),
    "jxl": lambda: recoded(with_chunks(encoded(RGB[:9, :9], "PNG", exif=TAGS["exif"]), (b"cICP", b"\x0c\r\0\1")), JXL),
    "exr": lambda: recoded(encoded(scene(4, 6, 4), "PNG"), EXR),
    "gain map": lambda: kit.ultra_hdr(RGB, GREY[:12, :20]),
    "avif gain map": lambda: recoded(kit.ultra_hdr(RGB, GREY[:12, :20]), AVIF),
    "depth map": lambda: kit.depth_photo(RGB, GREY[:6, :10]),
    "heic": lambda: recoded(encoded(RGB, "JPEG", **TAGS), HEIC),
}


def mutated(data, rng):
    """A few bytes changed, dropped or repeated, mostly near the start. A PNG's checksums are then made right."""
    data = bytearray(data)
    for _ in range(rng.integers(1, 4)):
        at, kind = int(rng.random() ** 1.5 * len(data)), rng.integers(10)
        if kind == 0:
            data[at : at + rng.integers(1, 30)] = data[at : at + rng.integers(60)]
        else:
            new = rng.bytes(1) if kind < 5 else EXTREMES[rng.integers(len(EXTREMES))]
            data[at : at + len(new)] = new
    at = 8 if data.startswith(b"\x89PNG") else len(data)
    while (end := at + 8 + int.from_bytes(data[at : at + 4])) + 4 <= len(data):
        data[end : end + 4], at = zlib.crc32(data[at + 4 : end]).to_bytes(4), end + 4
    return bytes(data)


def edited(picture, rng):
    """As filling, extending or colourising leaves it."""
    colours = 3 * (picture.colour == "grey" and picture.pixels.dtype != bool)
    reshape = [Reshape(), Reshape(), Reshape(16, 32, 3, 0), Reshape(colours=colours)][rng.integers(4)]
    pixels = reshape.pixels(picture)
    hole = kit.box(pixels.shape, 0, 0)
    pixels[hole] = pixels[-1, -1]
    return Edit(picture, pixels, hole, reshape)


@pytest.mark.parametrize("name", SAMPLES)
def test_what_can_be_read_can_be_written_and_read_again(name, capfd, caplog):
    rng, sample, written = np.random.default_rng(ROUNDS), SAMPLES[name](), 0
    for _ in range(ROUNDS):
        data = mutated(sample, rng)
        with warnings.catch_warnings(action="ignore", category=UnholeWarning):
            try:
                picture = decode_picture(io.BytesIO(data), "a", max_pixels=100_000, page="all")
                edit = each_page(lambda page, *_: edited(page, rng), picture, None, 100_000)
                target = by_content(data[:64]) if rng.random() < 0.5 else FORMATS[rng.integers(4)]
                target = PNG if target is HEIC else target  # its encoder is slow
                pieces = encode_picture(edit.picture, edit.pixels, edit.changed, target, "b")
            except UnholeError as error:
                assert str(error.__cause__) != "index is out of bounds"  # a compiled loop, under NUMBA_BOUNDSCHECK=1
                continue
            again = decode_picture(
                io.BytesIO(b"".join(pieces)), "b", page=edit.picture.pages and edit.picture.pages.number
            )
        assert again.pixels.shape[:2] == edit.pixels.shape[:2]
        written += 1
    assert 0 < written < ROUNDS
    assert capfd.readouterr() == ("", "") or name == "exr"  # its library cannot be silenced
    assert not [record for record in caplog.records if record.name != "unhole"]
