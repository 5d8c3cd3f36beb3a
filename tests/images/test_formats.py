import io
import struct
import zlib

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from images import kit
from images.kit import box, chunk, encoded, noise, opened, refill, scene, with_chunks
from PIL import Image, ImageCms, ImageOps, PngImagePlugin

from unhole import UnholeError, UnholeWarning
from unhole.images import read_picture


def tiff(samples, **options):
    out = io.BytesIO()
    tifffile.imwrite(out, samples, **options)
    return out.getvalue()


def heic(samples, mode, **options):
    out = io.BytesIO()
    pillow_heif.encode(mode, samples.shape[1::-1], samples.tobytes(), out, **options)
    return out.getvalue()


def paletted(colours=16):
    image = Image.fromarray(noise((40, 60), top=colours))
    table = noise((colours, 3))
    table[-1] = table[-2]  # equal entries must not be merged
    image.putpalette(table.tobytes())
    return image


def tagged(suffix, orientation, pixels):
    """A file with all common metadata, written by another encoder."""
    pillow_heif.register_heif_opener()
    options = {"exif": kit.camera_exif(orientation).tobytes(), "icc_profile": kit.ICC, "xmp": kit.xmp()}
    if suffix == ".png":
        options["pnginfo"] = PngImagePlugin.PngInfo()
        options["pnginfo"].add_itxt("XML:com.adobe.xmp", kit.xmp().decode())
    if suffix == ".tif":
        block, options["exif"] = options["exif"], Image.Exif()
        options["exif"].load(block)
        options["exif"][700] = kit.xmp()
    if suffix == ".heic":
        return heic(pixels, "RGB", quality=95, **options)
    extra = {} if suffix == ".tif" else {"quality": 95}
    return encoded(pixels, Image.registered_extensions()[suffix], dpi=(300, 300), **options, **extra)


def displayed(path):
    return np.asarray(ImageOps.exif_transpose(opened(path)).convert("RGB")).astype(int)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", kit.WITH_METADATA)
def test_a_dot_masked_as_displayed_goes_in_every_orientation(save, suffix, orientation):
    pixels = np.full((64, 96, 3), 200, np.uint8)
    pixels[4:12, 4:12], pixels[32:, :48] = 0, 120
    source = save("a" + suffix, tagged(suffix, orientation, pixels))
    shown = displayed(source)
    assert shown.shape[:2] == ((96, 64) if orientation > 4 else (64, 96))
    assert abs(read_picture(source).pixels - shown).max() <= 2
    result, filled, _ = refill(source, value=200, hole=shown[..., 0] < 60)
    assert abs(displayed(result) - filled).max() <= 12
    assert displayed(result).min() > 100
    assert opened(result).getexif().get(274, 1) == opened(source).getexif().get(274, 1)
    assert read_picture(result).samples.shape == pixels.shape


@pytest.mark.parametrize("target", kit.WITH_METADATA)
@pytest.mark.parametrize("suffix", kit.WITH_METADATA)
def test_metadata_is_kept_within_and_between_formats(save, suffix, target):
    result, filled, _ = refill(save("a" + suffix, tagged(suffix, 6, scene(64, 96))), target)
    image = opened(result)
    exif = image.getexif()
    assert Image.registered_extensions()[target] == image.format
    assert image.info["icc_profile"] == kit.ICC
    assert "Åse".encode() in image.info["xmp"]
    assert (exif[271], exif[272]) == ("Maker", "Model 7")
    assert exif.get_ifd(0x8769)[36867] == "2020:01:02 03:04:05"
    assert exif.get_ifd(0x8825)[2] == (51, 30, 12.5)
    if suffix in (".jpg", ".png", ".tif"):
        assert (image.info.get("dpi") or (exif[282], exif[283])) == pytest.approx((300, 300), abs=0.01)
    assert abs(displayed(result) - filled).mean() < 2.5


@pytest.mark.parametrize("target", [".jpg", ".png", ".tif"])
def test_iptc_and_comments_cross_formats(save, target):
    block = b"Photoshop 3.0\0" + kit.resource(0x404, kit.dataset(120, b"A caption"))
    source = save("a.jpg", kit.with_segments(encoded(scene(), "JPEG", comment="Hello"), (0xED, block)))
    there = refill(source, target)[0]
    back = refill(there, ".jpg")[0]
    assert opened(back).info["photoshop"][0x404] == kit.dataset(120, b"A caption")
    assert b"Hello" in back.read_bytes()


PNGS = {
    "1": encoded(noise((40, 60)) > 127, "PNG"),
    "L": encoded(noise((40, 60)), "PNG"),
    "LA": encoded(noise((40, 60, 2)), "PNG"),
    "RGBA": encoded(noise((40, 60, 4)), "PNG"),
    "I;16": encoded(noise((40, 60), np.uint16), "PNG"),
    "4 colours": encoded(paletted(4), "PNG"),
    "16 colours": encoded(paletted(), "PNG"),
    "palette alpha": encoded(paletted(200), "PNG", transparency=bytes(range(0, 250, 5))),
    "grey key": encoded(noise((40, 60), top=9), "PNG", transparency=3),
    "colour key": encoded(noise(top=2), "PNG", transparency=(1, 1, 0)),
}
BMPS = {f"{mode} bmp": encoded(Image.fromarray(noise((41, 61, 3))).convert(mode), "BMP") for mode in ("1", "L", "RGB")}
BMPS["palette bmp"] = encoded(paletted(), "BMP")
FAXES = {name: encoded(noise((40, 61)) > 200, "TIFF", compression=name) for name in ("group3", "group4", "tiff_ccitt")}


@pytest.mark.parametrize("kind", PNGS | BMPS | FAXES)
def test_mode_palette_and_samples_are_kept(save, kind):
    data = (PNGS | BMPS | FAXES)[kind]
    source = save("a.png" if kind in PNGS else "a.bmp" if kind in BMPS else "a.tif", data)
    result, filled, hole = refill(source)
    before, after = opened(source), opened(result)
    assert (after.mode, after.getpalette(), after.info) == (before.mode, before.getpalette(), before.info)
    assert np.array_equal(np.asarray(after)[~hole], np.asarray(before)[~hole])
    assert np.array_equal(read_picture(result).pixels, filled)
    assert result.stat().st_size < 1.1 * len(data)
    if kind != "I;16":
        mode = ("L", "LA", "RGB", "RGBA")[filled.shape[2] - 1]
        assert np.array_equal(np.atleast_3d(after.convert(mode)), filled)


@pytest.mark.parametrize(
    ("kind", "value", "stored"),
    [
        ("1", 140, 255),
        ("1", 110, 0),
        ("colour key", (9, 9, 9, 20), (1, 1, 0, 0)),
        ("colour key", (1, 1, 0, 255), (1, 1, 1, 255)),
        ("16 colours", noise((16, 3))[5] ^ 1, noise((16, 3))[5]),
        ("palette alpha", (1, 2, 3, 0), (*noise((200, 3))[0], 0)),
    ],
)
def test_a_fill_is_snapped_to_what_the_file_can_hold(save, kind, value, stored):
    result, _, hole = refill(save("a.png", PNGS[kind]), value=value)
    assert (read_picture(result).pixels[hole] == stored).all()


@pytest.mark.parametrize("channels", [2, 3, 4])
@pytest.mark.parametrize("target", [".png", ".tif"])
def test_sixteen_bit_colour_is_exact(save, channels, target):
    pixels = noise((40, 60, channels), np.uint16)
    result, filled, hole = refill(save("a.png", imagecodecs.png_encode(pixels)), target, value=40001)
    assert np.array_equal(filled[~hole], pixels[~hole])
    assert np.array_equal(imagecodecs.imread(result), filled)


def test_an_interlaced_two_bit_png_is_read_quietly(save, caplog):
    passes = b"\0\x40" + b"\0\x80" + b"\0\x30"  # of a 2×2 picture: 1, then 2, then 0 and 3
    head = chunk(b"IHDR", struct.pack(">IIBBxxB", 2, 2, 2, 0, 1))
    source = save("a.png", PNGS["L"][:8] + head + chunk(b"IDAT", zlib.compress(passes)) + chunk(b"IEND", b""))
    result, _, _ = refill(source, value=160, hole=box((2, 2), 1, 1))
    assert np.asarray(opened(result)).tolist() == [[85, 170], [0, 170]]
    assert not caplog.records


def test_png_text_and_colour_chunks_are_kept_as_they_were(save):
    chunks = [
        (b"gAMA", struct.pack(">I", 45455)),
        (b"cHRM", bytes(range(32))),
        (b"sRGB", b"\0"),
        (b"cICP", b"\x09\x10\0\x01"),
        (b"tEXt", b"parameters\0steps: 20"),
        (b"tEXt", b"parameters\0again"),
        (b"zTXt", b"Story\0\0" + zlib.compress(b"long " * 400_000)),
        (b"iTXt", b"Title\0\0\0ja\0\0" + "題".encode()),
    ]
    result, _, _ = refill(save("a.png", with_chunks(PNGS["L"], *chunks)))
    assert all(chunk(*pair) in result.read_bytes() for pair in chunks)


@pytest.mark.parametrize("suffix", [".jpg", ".tif", ".webp", ".bmp"])
@pytest.mark.parametrize(
    ("codes", "stored", "shown"),
    [
        (b"\x0c\x0d", (234, 51, 35), (255, 0, 0)),  # Display P3
        (b"\x01\x08", (55, 55, 55), (128, 128, 128)),  # linear
        (b"\x09\x10", (109, 109, 109), (128, 128, 128)),  # PQ, at 44 cd/m²
    ],
)
def test_a_colour_space_named_by_number_shows_the_same_in_any_format(save, suffix, codes, stored, shown):
    png = with_chunks(encoded(np.full((40, 60, 3), stored, np.uint8), "PNG"), (b"cICP", codes + b"\0\1"))
    result = read_picture(refill(save("a.png", png), suffix)[0])
    profiles = io.BytesIO(result.metadata.icc), ImageCms.createProfile("sRGB")
    assert np.allclose(ImageCms.profileToProfile(Image.fromarray(result.pixels), *profiles), shown, 0, 6)


def test_a_page_of_line_art_stays_small(save):
    y, x = np.ogrid[:900, :700]
    page = np.where((np.sin(x / 9) * np.sin(y / 7) > 0.6) | (x % 97 < 3), 0, 255).astype(np.uint8)
    for index, image in enumerate((page, page > 0, Image.fromarray(page).quantize(16))):
        source = save(f"{index}.png", encoded(image, "PNG", optimize=True))
        assert refill(source)[0].stat().st_size < 1.15 * source.stat().st_size


TIFFS = {
    "lzw": (noise(dtype=np.uint16), {"compression": "lzw", "predictor": True, "rowsperstrip": 7}),
    "big-endian": (noise(dtype=np.uint16), {"compression": "zlib", "predictor": True, "byteorder": ">"}),
    "float": (noise((40, 60), np.float32), {"compression": "zstd", "predictor": True, "tile": (16, 16)}),
    "half": (noise(dtype=np.float16), {"photometric": "rgb", "byteorder": ">"}),
    "signed": (noise((40, 60), np.int16) - 9000, {"bigtiff": True, "compression": "lzma"}),
    "planar": (noise((3, 40, 60)), {"photometric": "rgb", "planarconfig": "separate", "tile": (32, 32)}),
    "cmyk": (noise((40, 60, 4)), {"photometric": "separated", "compression": "packbits"}),
    "white is zero": (noise((40, 60), np.uint16), {"photometric": "miniswhite"}),
    "one bit": (noise((40, 61)) > 99, {"photometric": "miniswhite", "rowsperstrip": 4}),
    "twelve bits": (noise((40, 61), np.uint16, 4096), {"bitspersample": 12}),
    "palette": (noise((40, 60)), {"photometric": "palette", "colormap": noise((3, 256), np.uint16)}),
    "lab": (noise(), {"photometric": "cielab"}),
    "bands": (noise((40, 60, 7), np.uint16), {"photometric": "minisblack", "planarconfig": "contig"}),
}


@pytest.mark.parametrize("kind", TIFFS)
def test_tiff_keeps_its_samples_layout_and_tags(save, kind):
    samples, options = TIFFS[kind]
    geo = [(33550, "d", 3, (30.0, 30.0, 0.0)), (34735, "H", 8, (1, 1, 0, 1, 1024, 0, 1, 1)), (42113, "s", 0, "-9999")]
    source = save("a.tif", tiff(samples, extratags=geo, resolution=(600, 600), **options))
    result, _, hole = refill(source)
    expected = samples.copy()
    shown = np.moveaxis(expected, 0, -1) if kind == "planar" else expected
    shown[hole] = shown[0, 0]
    with tifffile.TiffFile(source) as before, tifffile.TiffFile(result) as after:
        assert np.array_equal(after.asarray(), expected)
        assert (after.byteorder, after.is_bigtiff) == (before.byteorder, before.is_bigtiff)
        for tag in before.pages[0].tags:
            if tag.code not in (273, 279, 324, 325):
                assert np.array_equal(after.pages[0].tags[tag.code].value, tag.value), tag.name


@pytest.mark.parametrize(
    ("options", "colour", "alpha"),
    [
        ({"photometric": "rgb", "extrasamples": ["unspecified"]}, "rgb", None),
        ({"photometric": "rgb", "extrasamples": ["unassalpha"]}, "rgb", 3),
        ({"photometric": "separated"}, "cmyk", None),
        ({"photometric": "minisblack", "planarconfig": "contig"}, "data", None),
    ],
)
def test_a_fourth_tiff_sample_is_alpha_only_if_the_file_says_so(save, options, colour, alpha):
    picture = read_picture(refill(save("a.tif", tiff(noise((40, 60, 4)), **options)))[0])
    assert (picture.colour, picture.alpha) == (colour, alpha)


def test_premultiplied_alpha_is_filled_as_straight(save):
    samples = np.full((40, 60, 4), (50, 25, 0, 128), np.uint8)
    source = save("a.tif", tiff(samples, photometric="rgb", extrasamples=["assocalpha"]))
    result, filled, hole = refill(source, value=(200, 100, 0, 51))
    assert filled[0, 0].tolist() == [100, 50, 0, 128]
    samples[hole] = (40, 20, 0, 51)
    assert np.array_equal(tifffile.imread(result), samples)


@pytest.mark.parametrize(
    "data",
    [tiff(scene(70, 90), compression="jpeg", tile=(32, 32)), encoded(scene(70, 90), "TIFF", compression="jpeg")],
    ids=["tiles", "shared tables"],
)
def test_jpeg_in_tiff_is_not_coded_again(save, data):
    source = save("a.tif", data)
    result, _, _ = refill(source, value=(200, 90, 30), hole=box((70, 90), 48, 64, 30))
    before, after = np.asarray(opened(source)), np.asarray(opened(result))
    assert opened(result).info["compression"] == "jpeg"
    assert np.array_equal(after[:47], before[:47])
    assert abs(after[52:, 68:].astype(int) - (200, 90, 30)).max() <= 3


@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize("suffix", kit.LOSSLESS)
def test_lossless_stays_lossless(save, suffix, channels):
    pixels = noise((64, 64, channels))
    pixels[30:, :, 3:] = 0  # colour under transparent pixels
    first, filled, _ = refill(save("a.png", encoded(pixels, "PNG")), suffix)
    assert np.array_equal(opened(first), filled)
    second, filled, _ = refill(first, value=77)
    assert np.array_equal(opened(second), filled)


@pytest.mark.parametrize("suffix", [".webp", ".avif", ".heic"])
def test_lossy_formats_are_coded_again_at_high_quality(save, suffix):
    source = save("a" + suffix, tagged(suffix, 1, scene(128, 128)))
    result, filled, _ = refill(source)
    assert not read_picture(result).lossless
    assert np.mean((displayed(result) - filled) ** 2) < 255**2 / 10**4  # 40 dB


@pytest.mark.parametrize("bits", [10, 12])
@pytest.mark.parametrize("suffix", [".avif", ".heic"])
def test_deep_avif_and_heic_keep_their_depth_and_colour_space(save, suffix, bits):
    samples = scene(64, 64, grain=0).astype(np.uint16) << bits - 8
    if suffix == ".avif":
        data = imagecodecs.avif_encode(samples, 95, bitspersample=bits, primaries=9, transfer=16, matrix=9, speed=10)
    else:
        codes = {"color_primaries": 9, "transfer_characteristics": 16, "matrix_coefficients": 9, "full_range_flag": 1}
        data = heic(samples, f"RGB;{bits}", quality=95, chroma=444, **codes)
    result, filled, _ = refill(save("a" + suffix, data), value=65535)
    after = read_picture(result)
    assert (after.bits, after.metadata.cicp) == (bits, (9, 16))
    assert abs(filled[40:] / 256 - (samples[40:] >> bits - 8)).mean() < 1
    assert abs(after.pixels - filled.astype(int)).mean() < 256
    assert chunk(b"cICP", b"\x09\x10\0\x01") in refill(result, ".png")[0].read_bytes()


def test_a_sixteen_bit_bmp_keeps_its_header_and_row_order(save):
    words = noise((40, 60), np.uint16)
    header = struct.pack("<IiiHHIIiiII3I", 40, 60, -40, 1, 16, 3, words.nbytes, 3937, 3937, 0, 0, 0xF800, 0x7E0, 0x1F)
    head = struct.pack("<2sI4xI", b"BM", 66 + words.nbytes, 66) + header
    result, _, hole = refill(save("a.bmp", head + words.astype("<u2").tobytes()), value=(255, 0, 255))
    words[hole] = 0xF81F
    assert result.read_bytes() == head + words.astype("<u2").tobytes()


def test_bmp_gets_the_picture_upright_with_its_profile(save):
    with pytest.warns(UnholeWarning, match="BMP cannot hold EXIF"):
        result, filled, _ = refill(save("a.png", tagged(".png", 6, noise())), ".bmp")
    assert np.array_equal(opened(result), filled)
    assert read_picture(refill(result)[0]).metadata.icc == kit.ICC


@pytest.mark.parametrize("target", [".png", ".tif", ".bmp"])
@pytest.mark.parametrize(
    ("data", "mode"),
    [
        (tiff(TIFFS["one bit"][0], photometric="miniswhite", metadata=None, software=False), "1"),
        (PNGS["16 colours"], "P"),
    ],
    ids=["1", "P"],
)
def test_compact_modes_cross_formats(save, data, mode, target):
    result, filled, _ = refill(save("a.img", data), target)
    assert opened(result).mode == mode
    assert (displayed(result) == filled).all()


@pytest.mark.parametrize("target", [".jpg", ".png", ".tif", ".webp", ".avif", ".heic", ".bmp"])
@pytest.mark.parametrize("shape", [(1, 50), (7, 13, 3), (13, 1, 2)])
def test_tiny_pictures_go_through_every_format(save, shape, target):
    pixels = np.full(shape, 255, np.uint8)
    first, _, _ = refill(save("a.png", encoded(pixels, "PNG")), target, hole=box(shape, 0, 0, 1))
    result, _, _ = refill(first, hole=box(shape, 0, 0, 1))
    assert displayed(result).shape[:2] == shape[:2]
    assert displayed(result).min() >= 253


def test_cmyk_crosses_between_tiff_and_jpeg(save):
    ink = scene(channels=4, grain=0)
    there, filled, _ = refill(save("a.tif", tiff(ink, photometric="separated")), ".jpg")
    assert abs(np.asarray(opened(there)) - filled.astype(int)).mean() < 1
    assert abs(tifffile.imread(refill(there, ".tif")[0]) - filled.astype(int)).mean() < 1


@pytest.mark.parametrize(
    ("data", "target", "lost"),
    [
        (PNGS["RGBA"], ".jpg", "transparency"),
        (PNGS["palette alpha"], ".jpg", "transparency"),
        (PNGS["I;16"], ".webp", "16-bit"),
        (PNGS["I;16"], ".avif", "16-bit"),
        (tiff(TIFFS["float"][0]), ".png", "float32"),
        (tiff(noise((40, 60, 4)), photometric="separated"), ".png", "CMYK"),
        (tiff(noise((40, 60, 4)), photometric="rgb", extrasamples=[0]), ".png", "4 channels"),
        (encoded(np.zeros((1, 17000), np.uint8), "PNG"), ".webp", "16383"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_conversion_that_would_lose_data_is_refused(save, data, target, lost):
    with pytest.raises(UnholeError, match=f"cannot hold .*{lost}"):
        refill(save("a.img", data), target)


@pytest.mark.parametrize("kind", ["PNG", "WEBP", "AVIF", "TIFF", "HEIF"])
def test_several_frames_are_refused(save, kind):
    pillow_heif.register_heif_opener()
    data = encoded(scene(), kind, save_all=True, append_images=[Image.fromarray(noise())])
    with pytest.raises(UnholeError, match="several frames or pages"):
        read_picture(save("a.img", data))
