"""GIF, JPEG XL, JPEG 2000 and OpenEXR; how large a lossy result is; and what is refused by name."""

import io
import struct

import imagecodecs
import numpy as np
import OpenEXR
import pytest
import tifffile
from images import kit
from images.kit import box, encoded, noise, opened, refill, scene, with_chunks
from PIL import Image
from skimage import data

from unhole import UnholeError, UnholeWarning
from unhole.images import Reshape, read_picture, write_picture
from unhole.images.formats.boxes import Container

PHOTO = data.astronaut()[:256, 128:384]


@pytest.mark.parametrize("options", [{}, {"transparency": 3, "comment": b"Hello"}])
def test_a_gif_keeps_its_palette_and_indices(save, options):
    source = save("a.gif", encoded(Image.fromarray(scene()).quantize(20), "GIF", **options))
    result, filled, hole = refill(source)
    before, after = opened(source), opened(result)
    assert (after.getpalette(), after.info) == (before.getpalette(), before.info)
    assert np.array_equal(np.asarray(after)[~hole], np.asarray(before)[~hole])
    assert np.array_equal(read_picture(result).pixels, filled)


def test_a_picture_becomes_a_gif_exactly_or_with_a_warning(save):
    pixels = np.dstack([noise(top=6) * 50, (noise((40, 60)) > 40) * np.uint8(255)])
    result, filled, _ = refill(save("a.png", encoded(pixels, "PNG")), ".gif")
    shown = np.asarray(opened(result).convert("RGBA"))
    assert np.array_equal(shown * (shown[..., 3:] > 0), filled * (filled[..., 3:] > 0))
    with pytest.warns(UnholeWarning, match="256 colours"):
        result, filled, _ = refill(save("b.png", encoded(scene(), "PNG")), ".gif")
    assert abs(read_picture(result).pixels - filled.astype(int)).mean() < 4
    with pytest.raises(UnholeError, match="several frames"):
        read_picture(save("c.gif", encoded(scene(), "GIF", save_all=True, append_images=[Image.fromarray(noise())])))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("shape", [(40, 60, 1), (40, 60, 2), (40, 60, 3), (40, 60, 4), (3, 1, 3)])
@pytest.mark.parametrize("suffix", [".jxl", ".jp2", ".j2k"])
def test_lossless_stays_lossless(save, suffix, shape, dtype):
    first, _, _ = refill(save("a.png", imagecodecs.png_encode(noise(shape, dtype))), suffix, hole=box(shape, 0, 0))
    second, filled, _ = refill(first, value=77, hole=box(shape, 1, 0))
    decode = imagecodecs.jpegxl_decode if suffix == ".jxl" else imagecodecs.jpeg2k_decode
    assert np.array_equal(np.atleast_3d(decode(second.read_bytes())), filled)
    assert read_picture(second).metadata.cicp is None


@pytest.mark.parametrize("suffix", [".jxl", ".jp2", ".png", ".webp"])
def test_metadata_goes_along_and_the_picture_is_turned_where_viewers_would_not(save, suffix):
    exif, packet = kit.camera_exif(6), kit.xmp('tiff:Orientation="6"')
    exif[0x8769] = {40962: 60, 40963: 40}
    source = save("a.jpg", encoded(scene(), "JPEG", exif=exif, xmp=packet, dpi=(300, 150), icc_profile=kit.ICC))
    result, filled, _ = refill(refill(source, suffix)[0])
    after = read_picture(result)
    assert (after.samples.shape, after.metadata.orientation) == ((60, 40, 3), 1)
    assert after.metadata.xmp == packet.replace(b'"6"', b'"1"')
    assert after.metadata.exif.children[0x8769].numbers(40962) == (40,)
    assert after.metadata.resolution == pytest.approx((150, 300), abs=0.1)
    assert abs(after.pixels - filled.astype(int)).mean() < 3


@pytest.mark.parametrize("bits", [8, 10])
@pytest.mark.parametrize("quality", [80, 100])
def test_jpeg_xl_keeps_a_wide_colour_space(save, quality, bits):
    samples = PHOTO if bits == 8 else PHOTO.astype(np.uint16) << 2
    codes = {"primaries": 12, "transfer": 13, "matrix": 6 * (quality < 100), "bitspersample": bits, "speed": 10}
    result, filled, _ = refill(save("a.avif", imagecodecs.avif_encode(samples, quality, **codes)), ".jxl")
    after = read_picture(result)
    assert (after.metadata.cicp, after.bits, after.lossless) == ((12, 13), bits, quality == 100)
    assert abs(after.pixels - filled.astype(int)).mean() <= (quality < 100) * 1.6 * 256 ** (bits > 8)


def test_a_jpeg_inside_jpeg_xl_is_changed_block_by_block(save):
    source = save("a.jxl", imagecodecs.jpegxl_encode_jpeg(encoded(PHOTO, "JPEG", icc_profile=kit.ICC)))
    result, filled, _ = refill(source, value=200)
    after = read_picture(result)
    assert np.array_equal(after.pixels[48:], filled[48:])
    assert after.metadata.icc == kit.ICC
    assert abs(after.pixels[12:16, 22:26].astype(int) - 200).max() < 40


def test_a_geotiff_keeps_its_place_through_jpeg_2000(tmp_path):
    tags = [(33922, "d", 6, (0, 0, 0, 5e5, 4e6, 0)), (42113, "s", 0, "0")]
    tifffile.imwrite(tmp_path / "a.tif", noise((40, 60), np.uint16), extratags=tags)
    with tifffile.TiffFile(refill(refill(tmp_path / "a.tif", ".jp2")[0], ".tif")[0]) as file:
        assert file.pages[0].tags[33922].value[3:5] == (5e5, 4e6)


def exr(planes, **header):
    OpenEXR.File({"compression": OpenEXR.PIZ_COMPRESSION} | header, dict(planes)).write(out := io.BytesIO())
    return out.getvalue()


def test_openexr_keeps_its_channels_types_and_attributes(save):
    planes = {name: noise((40, 60), np.float16) * (1 + n) for n, name in enumerate("RGB")}
    planes |= {
        "A": np.full((40, 60), 0.5, np.float16),
        "Z": noise((40, 60), np.float32),
        "id": noise((40, 60), np.uint32),
    }
    source = save("a.exr", exr(planes, owner="Åse", preview=OpenEXR.PreviewImage(8, 8)))
    result, _, hole = refill(source)
    after = OpenEXR.File(str(result), separate_channels=True)
    assert (after.header()["owner"], after.header()["compression"]) == ("Åse", OpenEXR.PIZ_COMPRESSION)
    assert "preview" not in after.header()
    for name, plane in planes.items():
        assert after.channels()[name].pixels.dtype == plane.dtype
        assert np.array_equal(after.channels()[name].pixels, np.where(hole, plane[0, 0], plane))

    picture, reshape = read_picture(source), Reshape(left=5, bottom=3)
    write_picture(reshape.of(picture), reshape.pixels(picture), ~reshape.padded(hole | True), result, overwrite=True)
    assert np.array_equal(read_picture(result).pixels, reshape.pixels(picture))


def test_openexr_takes_floats_as_they_are_and_tones_as_light(save, tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", noise(dtype=np.float32), photometric="rgb", metadata=None, software=False)
    result, filled, _ = refill(tmp_path / "a.tif", ".exr")
    assert np.array_equal(read_picture(result).pixels, filled)
    result, _, _ = refill(save("b.png", encoded(np.full((40, 60), 128, np.uint8), "PNG")), ".exr")
    assert read_picture(result).pixels == pytest.approx(0.2158, abs=1e-3)


CUT_OUT = np.dstack([PHOTO, PHOTO[::-1, :, 1]])
LOSSY = {
    "webp": lambda: encoded(PHOTO, "WEBP", quality=40),
    "large webp": lambda: encoded(np.pad(PHOTO, [(0, 512), (0, 600), (0, 0)], "reflect"), "WEBP", quality=60),
    "avif": lambda: encoded(PHOTO, "AVIF", quality=40),
    "grey avif": lambda: encoded(PHOTO[..., 0], "AVIF", quality=40, subsampling="4:0:0"),
    "alpha avif": lambda: encoded(CUT_OUT, "AVIF", quality=40),
    "jxl": lambda: imagecodecs.jpegxl_encode(np.ascontiguousarray(PHOTO), distance=3, lossless=False),
    "jp2": lambda: encoded(PHOTO, "JPEG2000", quality_layers=[30], irreversible=True),
    "cut down jp2": lambda: encoded(PHOTO, "JPEG2000", quality_layers=[30]),
}


@pytest.mark.parametrize("kind", LOSSY)
def test_a_lossy_file_keeps_about_its_size_and_quality(save, kind):
    source = save("a." + kind.split()[-1], LOSSY[kind]())
    result, filled, _ = refill(source)
    assert 0.8 < result.stat().st_size / source.stat().st_size < 1.65
    assert np.mean((read_picture(result).pixels - filled.astype(int)) ** 2) < 255**2 / 10**3.3  # 33 dB


def test_lossless_grey_and_alpha_stay_so_in_avif(save):
    result, filled, _ = refill(save("a.avif", imagecodecs.avif_encode(PHOTO[..., 0].copy(), 100, speed=8)))
    assert np.array_equal(read_picture(result).pixels, filled)
    result, filled, _ = refill(save("b.avif", imagecodecs.avif_encode(CUT_OUT, 50, speed=8)))
    assert np.array_equal(read_picture(result).pixels[..., 3], filled[..., 3])


def test_tiles_of_an_avif_may_share_their_data():
    container = Container.read(encoded(PHOTO, "AVIF"))
    tile = container.items[container.primary].data
    for _ in range(8):
        container.items[container.adopt(container, container.primary)].data = b""
    head, body = container.serialise()
    first, start = struct.pack(">II", len(head) + 8, len(tile)), struct.pack(">II", len(head) + len(body), 0)
    assert [item.data for item in Container.read(head.replace(start, first) + body).items.values()] == [tile] * 9


@pytest.mark.parametrize("width", [1, 2, 7])
def test_a_narrow_png_can_be_written(save, width):
    pixels = noise((3000, width, 3))
    result, filled, _ = refill(save("a.png", with_chunks(encoded(pixels, "PNG"))), hole=box(pixels.shape, 9, 0))
    assert np.array_equal(opened(result), filled)


@pytest.mark.parametrize(
    "head", [b"II*\0\x10\0\0\0CR\2\0", b"\0\0\0\x18ftypcrx ", b"FUJIFILMCCD-RAW 0201", b"IIU\0\x18\0", b"IIRO\x08\0"]
)
def test_a_raw_file_is_named(save, head):
    with pytest.raises(UnholeError, match="camera's raw file"):
        read_picture(save("a.img", head + bytes(200)), page="all")
