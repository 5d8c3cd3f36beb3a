import importlib.util
import io

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image
from scenes import box, captioned, disc, error, photo
from skimage import data

import unhole
from unhole import UnholeError, UnholeWarning
from unhole.detect import lines
from unhole.geometry import dilate
from unhole.runtime import WEIGHTS

PHOTO, HOLE = data.coffee(), disc((96, 128), 14)
SMALL = photo((96, 128))


@pytest.mark.parametrize("kind", ["scratches", "text"])
@pytest.mark.parametrize("shape", [(1, 1), (3, 2000), (40, 5)])
def test_nothing_is_found_in_a_blank_of_any_size(kind, shape):
    found = unhole.find_mask(np.full(shape, 90, np.uint8), kind)
    assert (found.shape, found.dtype, found.any()) == (shape, bool, False)


@pytest.mark.parametrize("style", [{}, {"outline": 2}, {"shadow": 2}, {"size": 16}, {"size": 70, "ink": (255, 230, 0)}])
def test_strokes_are_found_with_their_outline_and_shadow_but_not_their_box(style):
    spoiled, strokes = captioned(PHOTO, place=(30, 300), **style)
    found = unhole.find_text(spoiled)
    assert found[strokes].mean() >= 0.97
    assert found.sum() <= 2.5 * strokes.sum()


@pytest.mark.parametrize("place", [(10, 5), (420, 360)])
def test_a_date_stamp_goes_wherever_it_is(place):
    spoiled, strokes = captioned(PHOTO, "2004/12/31", place, ink=(255, 255, 120))
    filled = unhole.inpaint(spoiled, find="text")
    assert error(filled, PHOTO)[strokes].mean() < 0.16 * error(spoiled, PHOTO)[strokes].mean()
    assert np.array_equal(filled[~dilate(strokes, 6)], spoiled[~dilate(strokes, 6)])


def test_an_orange_date_is_found_on_a_green_as_bright_as_itself():
    grass = (data.grass()[:400, :, None] * np.array([0.5, 0.6, 0.3]) + (60, 90, 30)).astype(np.uint8)
    spoiled, strokes = captioned(grass, "2004/12/31", (380, 360), 18, ink=(255, 100, 20))
    assert unhole.find_text(spoiled)[strokes].mean() > 0.97


def test_a_clean_file_is_unchanged(tmp_path):
    Image.fromarray(PHOTO).save(tmp_path / "in.jpg")
    with pytest.warns(UnholeWarning, match="Nothing was found"):
        unhole.inpaint_file(tmp_path / "in.jpg", None, tmp_path / "out.jpg", find="text")
    assert (tmp_path / "out.jpg").read_bytes() == (tmp_path / "in.jpg").read_bytes()


def test_without_the_extra_text_gives_the_install_command_and_the_rest_works(monkeypatch):
    real = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda name, *rest: None if name == "rapidocr" else real(name, *rest)
    )
    lines.model.cache_clear()
    with pytest.raises(UnholeError, match=r'pip install "\.\[text\]"'):
        unhole.find_text(SMALL)
    assert not np.array_equal(unhole.inpaint(SMALL, HOLE), SMALL)


@pytest.mark.parametrize("name", ["color:#ff00ff", "colour:magenta", "color:#F0F"])
def test_a_key_colour_is_found_exactly(name):
    painted = np.where(HOLE[..., None], np.uint8([255, 0, 255]), SMALL)
    assert np.array_equal(unhole.find_mask(painted, name), HOLE)
    assert np.array_equal(unhole.find_mask(painted * np.uint16(257), name), HOLE)


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_the_soft_edge_of_a_key_colour_goes_too(kind):
    painted = cv2.line(SMALL.copy(), (20, 20), (100, 70), (255, 0, 255), 9, cv2.LINE_AA)
    Image.fromarray(painted).save(file := io.BytesIO(), kind, quality=90)
    found, tinted = unhole.find_mask(Image.open(file), "color:#ff00ff"), error(painted, SMALL).max(2) > 12
    assert found[tinted].mean() > 0.99
    assert not found[~dilate(tinted, 2)].any()
    filled = np.asarray(unhole.inpaint(Image.open(file), find="color:#ff00ff")).astype(int)
    assert (np.minimum(filled[..., 0], filled[..., 2]) - filled[..., 1]).max() < 45  # no magenta is left


def test_what_is_transparent_is_filled_and_made_opaque():
    erased = np.dstack([SMALL, np.where(HOLE, 0, np.where(dilate(HOLE, 1), 200, 255)).astype(np.uint8)])
    assert np.array_equal(unhole.find_mask(erased, "alpha"), dilate(HOLE, 1))
    filled = unhole.inpaint(erased, find="alpha")
    assert np.array_equal(filled, np.dstack([unhole.inpaint(SMALL, dilate(HOLE, 1)), np.full(HOLE.shape, 255)]))
    assert not unhole.find_mask(SMALL, "alpha").any()


@pytest.mark.parametrize("extra", ["unspecified", "unassalpha"])
def test_dust_is_taken_from_a_scanners_infrared_channel(tmp_path, extra):
    dust = disc(HOLE.shape, 4, (20, 30)) | disc(HOLE.shape, 2, (70, 100)) | disc(HOLE.shape, 11)
    infrared = (
        200 + 0.08 * SMALL[..., 0] + np.random.default_rng(0).normal(0, 2, HOLE.shape)
    )  # with a ghost of the picture
    scan = (np.dstack([SMALL, infrared]) * np.where(dust, 0.3, 1)[..., None] * 257).astype(np.uint16)
    tifffile.imwrite(tmp_path / "in.tif", scan, photometric="rgb", extrasamples=[extra])
    assert np.array_equal(unhole.find_mask(tmp_path / "in.tif", "infrared"), dilate(dust, 1))
    unhole.inpaint_file(tmp_path / "in.tif", None, tmp_path / "out.tif", find="infrared")
    filled = tifffile.imread(tmp_path / "out.tif")
    assert np.array_equal(filled[~dilate(dust, 1)], scan[~dilate(dust, 1)])
    assert error(filled[..., :3] / 257, SMALL)[dust].mean() < 0.3 * error(scan[..., :3] / 257, SMALL)[dust].mean()
    if extra == "unspecified":
        assert not unhole.find_mask(tmp_path / "in.tif", "alpha").any()


def test_a_shadow_is_added_to_a_mask_with_a_box():
    shadow = box(HOLE.shape, (55, 70), (60, 95))
    scene = np.where(HOLE, 250, np.where(shadow, 90, 160)).astype(np.uint8)
    assert error(unhole.inpaint(scene, HOLE), 160).max() > 60
    assert error(unhole.inpaint(scene, HOLE, boxes=[(60, 55, 35, 15)]), 160).max() <= 1


def test_a_box_is_cut_at_the_border_and_within_limits_only_what_is_found():
    painted = np.where(HOLE[..., None], np.uint8([0, 255, 0]), SMALL)
    found = unhole.find_mask(painted, "color:lime", within=(0, 0, 64, 500), boxes=[(120, -5, 50, 10)])
    assert np.array_equal(found, HOLE & box(HOLE.shape, (0, 96), (0, 64)) | box(HOLE.shape, (0, 5), (120, 128)))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "Nothing is marked"),
        ({"find": "ghosts"}, "text, scratches"),
        ({"find": True}, "text, scratches"),
        ({"boxes": 5}, "width and height"),
        ({"find": "color:#12"}, "not a colour"),
        ({"find": "infrared"}, "no infrared"),
        ({"find": "alpha", "invert_mask": True}, "no mask to invert"),
        ({"find": f"scratches:{WEIGHTS / 'edge-fsm.onnx'}"}, "fills holes, not one that finds scratches"),
        ({"boxes": [(0, 0, 0, 5)]}, "width and height"),
        ({"boxes": (0, 0, 5, 5)}, "width and height"),
        ({"boxes": [(500, 0, 5, 5)]}, "outside the picture"),
        ({"boxes": [(0, 0, 5, 5)], "within": (0, 0, 9, 9)}, "something to find"),
        ({"mask": HOLE, "method": WEIGHTS / "colour-net.onnx"}, "colourises, not one that fills"),
    ],
)
def test_bad_input_is_explained(options, cause):
    with pytest.raises(UnholeError, match=cause):
        unhole.inpaint(SMALL, **options)
