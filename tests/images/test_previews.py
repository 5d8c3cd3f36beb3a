"""Nothing in a written file may still show what was removed."""

import base64
import io
import struct

import numpy as np
import pillow_heif
import pytest
import tifffile
from images import kit
from images.kit import directory, encoded, noise, opened, raw_profile, refill, scene, with_chunks, with_segments, xmp

from unhole import UnholeError, UnholeWarning
from unhole.images import Edit, from_pillow, read_picture, to_pillow

PHOTO = encoded(scene(), "JPEG")
PREVIEW = encoded(noise((24, 32, 3)), "JPEG")
RAW = noise((48, 64, 3)).tobytes()
TEXT = base64.b64encode(PREVIEW).decode()
XMP = b"http://ns.adobe.com/xap/1.0/\0"
RESOURCES = kit.resource(0x40C, bytes(28) + PREVIEW) + kit.resource(0x409, RAW)
RESOURCES += kit.resource(0x404, kit.dataset(120, b"A caption") + kit.dataset(202, RAW))


def assert_clean(data):
    for secret in (PREVIEW[-200:-150], RAW[300:350], TEXT[-200:-150].encode(), base64.b64encode(RAW)[300:350]):
        assert secret not in data


NOTE_AT = 218


def exif(note=b"plain note", make=b"Maker\0"):
    """An EXIF block with a thumbnail, a maker note, and a preview that nothing points to."""
    second = 200 + len(directory(200, [(37500, 7, note)]))
    first = directory(8, [(271, 2, make), (34665, 4, struct.pack("<I", 200))], second)
    thumbnail = [(513, 4, struct.pack("<I", second + 30)), (514, 4, struct.pack("<I", len(PREVIEW)))]
    block = (b"II*\0\x08\0\0\0" + first).ljust(200, b"\0") + directory(200, [(37500, 7, note)])
    return b"Exif\0\0" + block + directory(second, thumbnail) + PREVIEW + RAW


def mpo(kind, other):
    entries = struct.pack("<III4x", 0x30000, 0, 0) + struct.pack("<III4x", kind, len(other), 0x7E57)
    index = b"MPF\0II*\0\x08\0\0\0" + directory(8, [(0xB001, 4, struct.pack("<I", 2)), (0xB002, 7, entries)])
    first = with_segments(PHOTO, (0xE2, index))
    return first.replace(struct.pack("<I", 0x7E57), struct.pack("<I", len(first) - 10)) + other


def segment(marker, body):
    return with_segments(PHOTO, (marker, body))


HIDING_PLACES = {
    "exif": segment(0xE1, exif()),
    "unknown maker note": segment(0xE1, exif(b"Who knows\0" + PREVIEW)),
    "raw maker note": segment(0xE1, exif(b"Who knows\0" + RAW)),
    "jfif": segment(0xE0, b"JFIF\0\1\1\0\0\1\0\1\x40\x30" + RAW),
    "jfxx": segment(0xE0, b"JFXX\0\x10" + PREVIEW),
    "photoshop": segment(0xED, b"Photoshop 3.0\0" + RESOURCES),
    "c2pa": segment(0xEB, b"JP\0\1\0\0\0\1jumb" + PREVIEW),
    "flashpix": segment(0xE2, b"FPXR\0" + RAW),
    "comment": segment(0xFE, PREVIEW),
    "xmp thumbnail": segment(0xE1, XMP + xmp(elements=f"<xmp:Thumbnails><g:image>{TEXT}</g:image></xmp:Thumbnails>")),
    "xmp of a stranger": segment(0xE1, XMP + xmp(f'who:Data="{base64.b64encode(RAW).decode()}"')),
    "broken xmp": segment(0xE1, XMP + b"<a><b>" + TEXT.encode()),
    "mpf preview": mpo(0x10001, PREVIEW),
    "unexplained map": mpo(0, with_segments(PREVIEW, (0xE1, XMP + xmp('hdrgm:Version="1.0"')))),
    "video": PHOTO + b"\0\0\0\x18ftypmp42" + RAW,
    "between scans": PHOTO[:-2] + with_segments(b"..", (0xE5, RAW))[2:] + PHOTO[-2:],
    "png exif": with_chunks(encoded(scene(), "PNG"), (b"eXIf", exif()[6:])),
    "png layers": with_chunks(encoded(scene(), "PNG"), (b"mkBT", RAW), (b"caBX", PREVIEW)) + PREVIEW,
    "png text": with_chunks(encoded(scene(), "PNG"), (b"tEXt", b"workflow\0" + TEXT.encode())),
    "webp": encoded(scene(), "WEBP", exif=exif(), xmp=xmp(f'GImage:Data="{TEXT}"')) + RAW,
    "avif": encoded(scene(), "AVIF", exif=exif(), xmp=xmp(f'GImage:Data="{TEXT}"')) + b"\0\0\0\0mpvd" + RAW,
}


@pytest.mark.parametrize("target", [".jpg", ".png", ".tif", ".webp", ".avif"])
@pytest.mark.parametrize("place", HIDING_PLACES)
@pytest.mark.filterwarnings("ignore:Left out")
def test_no_preview_is_left(save, place, target):
    with pytest.raises(AssertionError):
        assert_clean(HIDING_PLACES[place])
    result, _, _ = refill(save("a.img", HIDING_PLACES[place]), target)
    assert_clean(result.read_bytes())
    assert b"MPF\0" not in result.read_bytes()
    assert np.asarray(opened(result)).shape == (40, 60, 3)


@pytest.mark.parametrize("suffix", [".jpg", ".tif"])
@pytest.mark.parametrize(
    ("make", "heading", "start", "tag", "preview"),
    [
        (b"SONY\0", b"SONY DSC \0\0\0", NOTE_AT + 12, 0x2001, PREVIEW),
        (b"OLYMPUS\0", b"OLYMPUS\0II\3\0", 12, 0x100, RAW),
        (b"Canon\0", b"", NOTE_AT, 0x7777, b"\0" + PREVIEW[1:]),
        (b"NIKON\0", b"Nikon\0\2\x10\0\0II*\0\x08\0\0\0", 8, 0x7777, PREVIEW),
    ],
    ids=["sony", "olympus", "canon", "nikon"],
)
def test_a_maker_note_keeps_its_place_and_data_but_not_its_preview(save, make, heading, start, tag, preview, suffix):
    note = heading + directory(start, [(6, 2, b"Lens 50 mm\0"), (tag, 7, preview), (0x7778, 7, b"settings" * 700)])
    data = refill(save("a.jpg", segment(0xE1, exif(note, make))), suffix)[0].read_bytes()
    assert_clean(data)
    assert b"settings" * 700 in data
    assert data.index(b"Lens 50 mm") - data.index(b"II*\0") == NOTE_AT + note.index(b"Lens 50 mm")


def test_the_thumbnail_directory_goes_and_a_small_note_stays(save):
    tags = opened(refill(save("a.jpg", HIDING_PLACES["exif"]))[0]).getexif()
    assert tags.get_ifd(34665)[37500] == b"plain note"
    assert not tags.get_ifd(-1)


def test_xmp_no_longer_claims_parts_that_are_gone(save):
    digest = b"0123456789ABCDEF" * 2
    claims = 'xmlns:g="http://ns.adobe.com/hdr-gain-map/1.0/" g:Version="1.0" GCamera:MotionPhoto="1" GDepth:Near="1" '
    main = xmp(f'{claims} xmpNote:HasExtendedXMP="{digest.decode()}"', "<Container:Directory/><dc:a>kept</dc:a>")
    more = xmp(f'GDepth:Data="{TEXT}"', "<dc:b>also kept</dc:b>")
    extension = b"http://ns.adobe.com/xmp/extension/\0" + digest + struct.pack(">II", len(more), 0) + more
    result, _, _ = refill(save("a.jpg", with_segments(PHOTO, (0xE1, XMP + main), (0xE1, extension))))
    packet = opened(result).info["xmp"].decode()
    assert_clean(result.read_bytes())
    assert not [word for word in ("gain-map", "Version", "Motion", "GDepth", "Extended", "Container") if word in packet]
    assert all(word in packet for word in ("Åse", ">kept<", ">also kept<", "xpacket end"))


def test_harmless_xmp_is_kept_to_the_byte(save):
    packet = xmp('GPano:ProjectionType="equirectangular"', f"<dc:description>{'長い説明' * 300}</dc:description>")
    assert opened(refill(save("a.jpg", segment(0xE1, XMP + packet)))[0]).info["xmp"] == packet


def test_imagemagick_profiles_lose_only_their_previews(save):
    data = with_chunks(encoded(scene(), "PNG"), raw_profile(b"exif", exif()), raw_profile(b"8bim", RESOURCES))
    image = opened(refill(save("a.png", data))[0])
    assert image.getexif()[271] == "Maker"
    assert_clean(image.info["exif"])
    (profile,) = image.text.values()
    assert bytes.fromhex(profile.split("\n", 3)[3]) == kit.resource(0x404, kit.dataset(120, b"A caption"))


def test_tiff_loses_its_layers_and_reduced_pages(tmp_path):
    small = np.frombuffer(RAW, np.uint8).reshape(48, 64, 3)
    extras = [(37724, 7, len(RAW), RAW), (34377, 1, len(RESOURCES), RESOURCES), (65000, 7, len(PREVIEW), PREVIEW)]
    with tifffile.TiffWriter(tmp_path / "a.tif") as writer:
        writer.write(scene(96, 128), subifds=1, extratags=extras, metadata=None)
        writer.write(small, subfiletype=1, metadata=None)
        writer.write(small, subfiletype=1, metadata=None)
    with pytest.warns(UnholeWarning, match="the data in tag 65000 and layers"):
        result, _, _ = refill(tmp_path / "a.tif")
    assert_clean(result.read_bytes())
    with tifffile.TiffFile(result) as file:
        assert len(file.pages) == 1
        assert not file.pages[0].subifds
    assert b"A caption" in result.read_bytes()


def test_a_tiled_heic_loses_its_thumbnails(save):
    out = io.BytesIO()
    pillow_heif.encode("RGB", (192, 128), scene(128, 192).tobytes(), out, thumbnails=[64], exif=exif(), tile_size=64)
    source = save("a.heic", out.getvalue())
    result, _, _ = refill(source)
    assert opened(source).info["thumbnails"] == [64]
    assert opened(result).info["thumbnails"] == []
    assert_clean(result.read_bytes())


def test_a_stereo_pair_is_refused(save):
    with pytest.raises(UnholeError, match="several frames"):
        read_picture(save("a.jpg", mpo(0x20002, PHOTO)))


def test_an_unexplained_second_picture_is_not_dropped_silently(save):
    with pytest.warns(UnholeWarning, match="second picture"):
        result, _, _ = refill(save("a.jpg", mpo(0, PHOTO)))
    assert opened(result).format == "JPEG"


@pytest.mark.parametrize("place", ["exif", "photoshop", "xmp thumbnail", "comment", "png exif", "png text", "webp"])
def test_a_pillow_image_comes_back_without_previews(save, place):
    image = opened(save("a.img", HIDING_PLACES[place]))
    pixels = from_pillow(image).pixels
    result = to_pillow(image, Edit(from_pillow(image), pixels, kit.box(pixels.shape)))
    values = [*result.info.values(), *result.info.get("photoshop", {}).values(), result.getexif().tobytes()]
    assert_clean(b"".join(value if isinstance(value, bytes) else str(value).encode() for value in values))
    assert result.getexif().get(271) == image.getexif().get(271)
