import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, ImageOps, PngImagePlugin
from scenes import error, photo

import unhole
from unhole import UnholeError, UnholeWarning, images
from unhole.jobs import extend

IMAGE = photo((48, 64))
ICC = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def test_stripes_continue_and_the_centre_is_identical():
    stripes = np.repeat(np.tile(np.where(np.arange(192) // 8 % 2, 220, 30), (192, 1))[..., None], 3, 2).astype(np.uint8)
    wider = unhole.extend(stripes[32:-32, 32:-32], 32, 32, 32, 32)
    assert np.array_equal(wider[32:-32, 32:-32], stripes[32:-32, 32:-32])
    assert np.mean(error(wider, stripes) < 40) > 0.98


@pytest.mark.parametrize("image", [IMAGE, IMAGE[..., 0], IMAGE[..., :2] * np.uint16(257), IMAGE / 255])
def test_each_side_gets_its_own_margin(image):
    wider = unhole.extend(image, 3, 0, 20, 7)
    assert (wider.shape, wider.dtype) == ((55, 87, *image.shape[2:]), image.dtype)
    assert np.array_equal(wider[:48, 3:67], image)
    assert abs(wider[:, 67:].mean() / image.mean() - 1) < 0.2


@pytest.mark.parametrize(
    ("aspect", "shape", "corner"),
    [("2:1", (48, 96), (0, 16)), (1, (64, 64), (8, 0)), ((4, 3), (48, 64), (0, 0)), ("3x4", (85, 64), (18, 0))],
)
def test_an_aspect_ratio_is_reached_evenly(aspect, shape, corner):
    wider = unhole.extend(IMAGE, aspect=aspect, method="harmonic")
    assert wider.shape[:2] == shape
    assert np.array_equal(wider[corner[0] :, corner[1] :][:48, :64], IMAGE)


def test_a_wide_border_grows_in_steps(monkeypatch):
    holes, real = [], extend.fill_in_place
    monkeypatch.setattr(
        extend, "fill_in_place", lambda picture, marks, *rest: holes.append(marks.hole) or real(picture, marks, *rest)
    )
    wider = unhole.extend(photo((64, 200)), right=400, method="harmonic")
    assert [hole.shape[1] for hole in holes] == [250, 312, 390, 488, 600]
    assert max(hole.mean() for hole in holes) < 0.21
    assert wider[:, -1].min() > 50


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"left": -1}, "left"),
        ({"top": 1.5}, "top"),
        ({"aspect": "wide"}, "16:9"),
        ({"aspect": "1:0"}, "16:9"),
        ({"aspect": 2, "left": 4}, "not both"),
        ({"left": 10**9}, "over the limit"),
    ],
)
def test_bad_margins_are_refused(options, cause):
    with pytest.raises(UnholeError, match=cause):
        unhole.extend(IMAGE, **options)


@pytest.mark.parametrize("mode", ["1", "L", "P", "LA", "RGBA", "CMYK", "I;16", "F"])
def test_a_pillow_image_keeps_its_mode(mode):
    image = Image.fromarray(IMAGE).convert("L" if mode == "I;16" else "RGB").convert(mode)
    wider = unhole.extend(image, left=5, bottom=2, method="harmonic")
    assert (wider.mode, wider.size, wider.getpalette()) == (mode, (69, 50), image.getpalette())
    assert wider.crop((5, 0, 69, 48)).tobytes() == image.tobytes()


@pytest.mark.parametrize("suffix", [".png", ".tif", ".webp", ".bmp"])
@pytest.mark.parametrize("mode", ["RGB", "P"])
def test_a_file_keeps_its_pixels_and_profile(tmp_path, suffix, mode):
    source, result = tmp_path / f"in{suffix}", tmp_path / f"out{suffix}"
    Image.fromarray(IMAGE).convert(mode).save(source, icc_profile=ICC, lossless=True)
    unhole.extend_file(source, result, left=5, top=3, method="harmonic")
    before, after = images.read_picture(source), images.read_picture(result)
    assert np.array_equal(after.pixels[3:, 5:], before.pixels)
    assert (after.metadata.icc, after.palette is None) == (before.metadata.icc, before.palette is None)


def test_a_png_keeps_its_chunks(tmp_path):
    info = PngImagePlugin.PngInfo()
    info.add_text("Author", "Ada")
    info.add(b"gAMA", (55555).to_bytes(4))
    Image.fromarray(IMAGE).save(tmp_path / "in.png", pnginfo=info, transparency=(1, 2, 3))
    unhole.extend_file(tmp_path / "in.png", tmp_path / "out.png", right=4, method="harmonic")
    with Image.open(tmp_path / "out.png") as wider:
        assert wider.info.items() >= {"Author": "Ada", "gamma": 0.55555, "transparency": (1, 2, 3)}.items()


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_keeps_its_blocks_whichever_way_up(tmp_path, orientation, progressive):
    exif = Image.Exif()
    exif[274] = orientation
    exif.get_ifd(34665).update({40962: 64, 40963: 48})
    Image.fromarray(IMAGE).save(tmp_path / "in.jpg", quality=80, exif=exif, progressive=progressive)
    unhole.extend_file(tmp_path / "in.jpg", tmp_path / "out.jpg", left=16, bottom=32, method="harmonic")
    before, after = (cv2.imread(str(tmp_path / name), cv2.IMREAD_GRAYSCALE) for name in ("in.jpg", "out.jpg"))
    assert np.array_equal(after[:-32, 16:], before)
    assert abs(after[-32:].mean() - before.mean()) < 20
    with Image.open(tmp_path / "out.jpg") as wider:
        assert tuple(wider.getexif().get_ifd(34665)[tag] for tag in (40962, 40963)) == wider.size


@pytest.mark.parametrize("orientation", [1, 3, 6, 8])
def test_an_aspect_ratio_keeps_a_jpegs_blocks(tmp_path, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(IMAGE).save(tmp_path / "in.jpg", exif=exif)
    unhole.extend_file(tmp_path / "in.jpg", tmp_path / "out.jpg", aspect="7:3", method="harmonic")
    with Image.open(tmp_path / "out.jpg") as wider, Image.open(tmp_path / "in.jpg") as original:
        assert abs(np.divide(*ImageOps.exif_transpose(wider).size) - 7 / 3) < 0.02
        assert wider.quantization == original.quantization


def test_other_margins_encode_a_jpeg_again_and_say_so(tmp_path):
    Image.fromarray(IMAGE).save(tmp_path / "in.jpg", icc_profile=ICC)
    with pytest.warns(UnholeWarning, match="multiples of 16"):
        unhole.extend_file(tmp_path / "in.jpg", tmp_path / "out.jpg", left=5, method="harmonic")
    before, after = (images.read_picture(tmp_path / name) for name in ("in.jpg", "out.jpg"))
    assert error(after.pixels[:, 5:], before.pixels).mean() < 2
    assert after.metadata.icc == ICC


def test_a_geotiff_stays_in_its_place(tmp_path):
    tags = [(33922, 12, 6, (0, 0, 0, 500, 900, 0)), (34264, 12, 16, (2, 0, 0, 500, 0, -2, 0, 900, *[0] * 7, 1))]
    tifffile.imwrite(tmp_path / "in.tif", IMAGE[..., 0].astype(np.float32), extratags=tags)
    unhole.extend_file(tmp_path / "in.tif", tmp_path / "out.tif", left=5, top=3, method="harmonic")
    with tifffile.TiffFile(tmp_path / "out.tif") as file:
        assert tuple(file.pages[0].tags[33922].value) == (5, 3, 0, 500, 900, 0)
        assert tuple(file.pages[0].tags[34264].value[3:8:4]) == (490, 906)
