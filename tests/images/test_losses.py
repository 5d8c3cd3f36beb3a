"""Only text that is known to be safe is kept, and what has to go is named and never destroyed."""

import base64
import io
import json
import struct
import urllib.parse
import zlib

import numpy as np
import pytest
import tifffile
from images import kit
from images.kit import directory, encoded, noise, opened, refill, scene, with_chunks, with_segments, xmp
from PIL import Image

from unhole import UnholeError, UnholeWarning
from unhole.images import check_destination, decode_picture, read_picture, write_picture
from unhole.images.metadata import clean_info
from unhole.images.metadata.directory import EXIF, MAKER_NOTE, read_directory
from unhole.images.metadata.text import are_plain, is_plain

JPEG, PNG = encoded(scene(), "JPEG"), encoded(scene(), "PNG")
SECRET = zlib.compress(scene(24, 24).tobytes())
BASE64 = base64.b64encode(SECRET).decode()
ENCODINGS = {
    "characters in json": json.dumps({"encoding": "bstring", "encoded": SECRET.decode("latin-1")}, ensure_ascii=False),
    "escapes in json": json.dumps({"encoded": SECRET.decode("latin-1")}),
    "base64": BASE64,
    "base64 in groups": " ".join(BASE64[at : at + 5] for at in range(0, len(BASE64), 5)),
    "base64 after prose": "A walk by the lake in the evening. " * 200 + BASE64,
    "base32": base64.b32encode(SECRET).decode(),
    "base85": base64.b85encode(SECRET).decode(),
    "hexadecimal": SECRET.hex(" "),
    "percent": urllib.parse.quote(SECRET),
    "numbers": json.dumps({"pixels": scene(24, 24).tolist()}),
    "a large alphabet": "".join(chr(0x4E00 + value % 20000) for value in np.frombuffer(SECRET[:1400], "u2").tolist()),
    "a drawing": '<svg width="60"><text x="4">Account number</text></svg>',
}
NODES = [
    {"id": n, "type": "KSampler", "pos": [413.3333333333 * n, 389.7777777777], "size": [315, 262]} for n in range(99)
]
PLAIN = {
    "parameters": "a lake, (mist:1.2), <lora:film_v2:0.7>\nSteps: 20, Seed: 3141592653, Model hash: 6ce0161689\n" * 20,
    "workflow": json.dumps({"nodes": NODES, "links": [[n, 104, 0, 203, 1, "LATENT"] for n in range(100, 300)]}),
    "Description": "夕方、湖のほとりを歩いた。風は冷たかったが、空はよく晴れていた。" * 40,
    "Notes": "Größere Übersicht über die Straße. Прогулка вдоль озера вечером. " * 30,
    "settings": json.dumps({"exposure": 0.5, "lens": {"name": "Planar", "length": 50}}),
    "id": "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
}


def with_exif(tag, value):
    exif = Image.Exif()
    (exif.get_ifd(EXIF) if tag == 37510 else exif)[tag] = value
    return encoded(scene(), "JPEG", exif=exif)


def escaped(text):
    return "".join(c for c in text if c >= " ").replace("&", "&amp;").replace("<", "&lt;")


def described(text):
    tifffile.imwrite(out := io.BytesIO(), scene(), description=text.encode(), metadata=None)
    return out.getvalue()


PLACES = {
    "png": lambda text: with_chunks(PNG, (b"iTXt", b"Comment" + bytes(5) + text.encode())),
    "comment": lambda text: with_segments(JPEG, (0xFE, text.encode())),
    "gif": lambda text: encoded(scene(), "GIF", comment=text.encode()),
    "tiff": described,
    "user comment": lambda text: with_exif(37510, b"UNICODE\0" + text.encode("utf-16-be")),
    "windows": lambda text: with_exif(40092, text.encode("utf-16-le")),
    "xmp": lambda text: encoded(scene(), "WEBP", xmp=xmp(elements=f"<dc:title>{escaped(text)}</dc:title>")),
    "iptc": lambda text: with_segments(
        JPEG, (0xED, b"Photoshop 3.0\0" + kit.resource(0x404, kit.dataset(120, text.encode())))
    ),
}


def holds(path, text):
    data = path.read_bytes()
    return any(
        part[-40:-10] in data
        for part in (*map(text.encode, ("utf-8", "utf-16-le", "utf-16-be")), escaped(text).encode())
    )


@pytest.mark.parametrize("place", PLACES)
def test_data_in_any_encoding_goes_and_prose_and_settings_stay(save, place):
    for index, text in enumerate(ENCODINGS.values()):
        source = save(f"{index}.img", PLACES[place](text))
        assert holds(source, text) or place == "gif"
        with pytest.warns(UnholeWarning, match="Left out"):
            assert not holds(refill(source, ".tif")[0], text), text[:60]
    for key, text in PLAIN.items():
        assert holds(refill(save(key + ".img", PLACES[place](text)), ".tif")[0], text), key


def test_a_programs_own_keyword_keeps_settings_but_not_its_document():
    shapes = json.dumps({"shapes": [{"kind": "text", "says": "Account number"}]})
    assert clean_info(PLAIN | {"sketchpad": shapes, "application/vnd.sketch": "{}", "data": SECRET}) == PLAIN


def test_data_spread_over_short_texts_goes():
    parts = [BASE64[at : at + 100] for at in range(0, len(BASE64) - 100, 100)]
    assert all(map(is_plain, parts))
    assert are_plain([*parts, "Lake"]) == [False] * len(parts) + [True]


@pytest.mark.parametrize("page", ["cp1251", "shift_jis"])
def test_a_caption_in_an_old_code_page_stays(page):
    assert is_plain(("Прогулка вдоль озера. " if page == "cp1251" else "湖のほとりを歩いた。").encode(page) * 50)


def test_xmp_keeps_properties_of_one_local_name_and_nothing_between_them(save):
    packet = xmp('a:Lens="one" b:Lens="two" GDepth:Mime="x" GImage:Mime="y"', f"<!-- {BASE64} -->{BASE64}")
    kept = opened(refill(save("a.jpg", encoded(scene(), "JPEG", xmp=packet)))[0]).info["xmp"].decode()
    assert 'a:Lens="one" b:Lens="two"' in kept
    assert "Mime" not in kept
    assert BASE64[:50] not in kept


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_xmp_in_utf_16_is_kept(save, encoding):
    source = save("a.jpg", encoded(scene(), "JPEG", xmp=xmp().decode().encode(encoding)))
    assert opened(refill(source)[0]).info["xmp"] == xmp()


RAW = noise((48, 64, 3)).tobytes()
VIDEO = b"\0\0\0\x18ftypmp42" + RAW
LOSSES = [
    ("a.jpg", JPEG + VIDEO, "a motion photo's video"),
    ("a.avif", encoded(scene(), "AVIF") + b"\0\0\0\0mpvd" + VIDEO, "a motion photo's video"),
    ("a.jpg", JPEG + JPEG, "a second picture"),
    ("a.jpg", with_segments(JPEG, (0xE1, b"FLIR\0\1\0\0" + RAW)) + VIDEO, "thermal data and a motion photo's video"),
    ("a.jpg", with_segments(JPEG, (0xE3, RAW)), r"the camera's own data \(such as thermal\) in APP3"),
    ("a.png", with_chunks(PNG, (b"mkBT", RAW)), "layers"),
    ("a.png", with_chunks(PNG, (b"edIt", RAW)) + RAW, "the chunk 'edIt' and data after the picture"),
    ("a.png", with_chunks(PNG, (b"tEXt", b"scene\0" + BASE64.encode())), "the text 'scene'"),
    ("a.webp", encoded(scene(), "WEBP") + RAW, "data after the picture"),
]


@pytest.mark.parametrize(("name", "data", "lost"), LOSSES, ids=[case[2] for case in LOSSES])
def test_what_goes_is_named_in_one_line_and_the_source_is_spared(save, name, data, lost):
    source = save(name, data)
    with pytest.warns(UnholeWarning, match=f"^Left out of the result: {lost}.$") as heard:
        result, filled, hole = refill(source)
    assert len(heard) == 1
    (link := source.with_stem("link")).hardlink_to(source)
    for picture in (read_picture(source), decode_picture(io.BytesIO(data), "an upload")):
        for destination in (source, link):
            with pytest.raises(UnholeError, match=f"is the source, and would lose {lost} for good"):
                check_destination(picture, destination, overwrite=True)
        with pytest.warns(UnholeWarning):
            write_picture(picture, filled, hole, result, overwrite=True)


def test_previews_and_credentials_do_not_stop_the_source_from_being_replaced(save):
    source = save(
        "a.jpg", with_segments(JPEG, (0xEB, b"JP\0\1jumb" + RAW)) + encoded(noise((24, 32, 3)), "JPEG") + bytes(5000)
    )
    picture = read_picture(source)
    with pytest.warns(UnholeWarning, match=r"result: content credentials \(C2PA\).$"):
        write_picture(picture, picture.pixels, kit.box((40, 60)), source, overwrite=True)
    assert not read_picture(source).lost


def with_note(make, note, after=b""):
    """The note is at 218."""
    first = directory(8, [(271, 2, make), (EXIF, 4, struct.pack("<I", 200))])
    block = (b"II*\0\x08\0\0\0" + first).ljust(200, b"\0") + directory(200, [(MAKER_NOTE, 7, note)]) + after
    return with_segments(JPEG, (0xE1, b"Exif\0\0" + block))


def note_of(path):
    block = opened(path).info["exif"][6:]
    return read_directory(block).children[EXIF].fields[MAKER_NOTE], block


@pytest.mark.parametrize("moved", [-164, 54, 100])
def test_a_note_that_an_editor_moved_keeps_its_place_length_and_values(save, moved):
    entries = [(0x95, 2, b"EF 50mm f/1.8\0"), (0xB6, 7, RAW[:300]), (0x4001, 7, b"colour" * 40)]
    note = directory(218 + moved, entries) + b"II*\0" + struct.pack("<I", 218 + moved)  # Canon says where it was
    after, _ = note_of(refill(save("a.jpg", with_note(b"Canon\0", note, b"other tags" * 40)))[0])
    assert after.offset == 218
    assert after.value == note.replace(RAW[:300], bytes(300)).replace(b"\xb6\0\7\0", b"\xfe\xff\7\0")


def test_values_past_a_notes_stated_end_are_kept(save):
    whole = b"OLYMP\0\1\0" + directory(226, [(0x207, 2, b"SX756\0"), (0x209, 7, b"OLYMPUS DIGITAL CAMERA" * 20)])
    after, block = note_of(refill(save("a.jpg", with_note(b"OLYMPUS\0", whole[:38], whole[38:] + RAW)))[0])
    assert after.value == whole[:38]
    assert block[218:].startswith(whole)
    assert RAW[:20] not in block


def test_a_large_note_of_an_unknown_maker_keeps_its_small_values(save):
    note = b"NEWCAM\0\0" + directory(8, [(1, 2, b"Lens 50 mm\0"), (2, 7, RAW)])
    assert note_of(refill(save("a.jpg", with_note(b"New\0", note)))[0])[0].value == note.replace(RAW, bytes(len(RAW)))
