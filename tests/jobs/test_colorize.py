import io
import warnings

import cv2
import numpy as np
import pytest
import tifffile
from images.kit import grey_profile
from PIL import Image, ImageCms, ImageOps
from scenes import error
from skimage import data

import unhole
from unhole import UnholeError, UnholeWarning, images
from unhole.jobs import chroma
from unhole.runtime import WEIGHTS

COLOUR = data.astronaut()[:256, 100:356]
GREY = cv2.cvtColor(COLOUR, cv2.COLOR_RGB2GRAY)


def planes(rgb):
    return chroma.split(rgb[..., :3].astype(np.float32))


def test_it_beats_grey_and_the_best_constant_tint():
    photographs = [data.astronaut(), data.rocket(), data.chelsea(), data.coffee(), data.stereo_motorcycle()[0]]
    wanted = [planes(image)[1] for image in photographs]
    given = [planes(unhole.colorize(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)))[1] for image in photographs]
    tint = np.mean([colours.mean((0, 1)) for colours in wanted], 0)

    def miss(guesses):
        return np.mean([np.linalg.norm(a - b, axis=2).mean() for a, b in zip(wanted, guesses, strict=True)])

    assert miss(given) < min(miss([0] * 5), miss([tint] * 5))


def test_skin_is_warm():
    red, green, blue = unhole.colorize(GREY)[110:150, 105:145].mean((0, 1))
    assert red > green + 12 > blue + 12


@pytest.mark.parametrize(("kind", "white"), [(np.uint8, 255), (np.uint16, 65535), (np.float32, 1)])
def test_only_chroma_changes_at_full_size_and_depth(kind, white):
    grey = (cv2.resize(GREY, (1500, 900)) * (white / 255)).astype(kind)
    coloured = unhole.colorize(grey)
    assert (coloured.shape, coloured.dtype) == ((900, 1500, 3), kind)
    assert error(planes(coloured)[0], grey).max() <= (0.51 if white > 1 else 1e-5)
    assert coloured.min() >= -1e-6
    assert coloured.max() <= white + 1e-6


def test_a_toned_print_is_like_a_grey_one_and_alpha_stays():
    sepia = (255 * chroma.joined(GREY / np.float32(255), np.full((256, 256, 2), (-0.05, 0.04), np.float32))).round()
    assert error(unhole.colorize(sepia.astype(np.uint8)), unhole.colorize(GREY)).mean() < 1
    with_alpha = unhole.colorize(np.dstack([GREY, GREY | 240]))
    assert np.array_equal(with_alpha[..., 3], GREY | 240)


def test_colours_that_are_replaced_are_mentioned():
    with pytest.warns(UnholeWarning, match="colours of its own"):
        unhole.colorize(COLOUR)


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (700, 2)])
def test_any_size_works(shape):
    assert error(planes(unhole.colorize(np.full(shape, 99, np.uint8)))[0], 99).max() < 1


@pytest.mark.parametrize(("mode", "after"), [("L", "RGB"), ("LA", "RGBA"), ("P", "RGB"), ("RGB", "RGB")])
def test_a_pillow_image_comes_back_in_colour(mode, after):
    coloured = unhole.colorize(Image.fromarray(GREY).convert(mode))
    assert coloured.mode == after
    assert np.array_equal(np.asarray(coloured)[..., :3], unhole.colorize(GREY))


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
def test_a_grey_file_keeps_its_tags_and_its_profiles_curve(tmp_path, suffix):
    exif, source, result = Image.Exif(), tmp_path / f"in{suffix}", tmp_path / f"out{suffix}"
    exif[315], exif[274] = "Ada", 6
    Image.fromarray(GREY[:, :200]).save(source, exif=exif, icc_profile=grey_profile(1.8))
    unhole.colorize_file(source, result)
    before, after = images.read_picture(source), images.read_picture(result)
    assert (after.colour, after.metadata.exif.fields[315].value) == ("rgb", b"Ada\0")
    assert error(planes(after.pixels)[0], before.pixels[..., 0]).mean() < 1.5
    ramp, screen = Image.linear_gradient("L"), ImageCms.createProfile("sRGB")
    old = ImageCms.profileToProfile(ramp, io.BytesIO(before.metadata.icc), screen, outputMode="RGB")
    new = ImageCms.profileToProfile(ramp.convert("RGB"), io.BytesIO(after.metadata.icc), screen)
    assert error(np.asarray(new), np.asarray(old))[16:].max() <= 2


def test_a_16_bit_scan_stays_16_bit(tmp_path):
    tifffile.imwrite(tmp_path / "in.tif", GREY * np.uint16(257))
    unhole.colorize_file(tmp_path / "in.tif", tmp_path / "out.tif")
    assert np.array_equal(tifffile.imread(tmp_path / "out.tif"), unhole.colorize(GREY * np.uint16(257)))


def test_bad_input_is_explained():
    with pytest.raises(UnholeError, match="grey or RGB"):
        unhole.colorize(Image.new("CMYK", (9, 9)))
    with pytest.raises(UnholeError, match="finds scratches, not one that colourises"):
        unhole.colorize(GREY, model=WEIGHTS / "scratch-net.onnx")


def test_a_faded_sepia_jpeg_is_not_taken_for_colour():
    sepia = ImageOps.colorize(Image.fromarray(data.moon() // 3 + 60), "#2b1a0a", "#fff4dc", "#a07850")
    sepia.save(file := io.BytesIO(), "JPEG", quality=50)
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        unhole.colorize(Image.open(file))
    assert not heard
