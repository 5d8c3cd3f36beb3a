"""What every registered method promises."""

import numpy as np
import pytest
from scenes import box, disc, error, photo, texture
from skimage import data

import unhole

pytestmark = pytest.mark.parametrize("method", unhole.list_methods())
SHAPE = (72, 90)
HOLE = disc(SHAPE, 14) | box(SHAPE, (0, 6), (80, 90))
# The biharmonic fill continues the slopes of noise; scikit-image's answer to the same equation is 0.160 out as well.
TONE_ERROR = {"biharmonic": 0.165}
# As a share of the error of a flat fill. Copied texture is sharp but out of place, and flat level sets miss shading:
# PyPatchMatch has 0.55 here, and OpenCV's Navier-Stokes 0.51.
PHOTO_ERROR = dict.fromkeys(["nearest", "navier-stokes", "bscb", "tv", "patchmatch", "structure-texture"], 0.6)
PHOTO_ERROR |= dict.fromkeys(["mrf", "sparse"], 0.67) | dict.fromkeys(
    ["criminisi", "two-phase", "nonlocal-texture"], 0.8
)


@pytest.mark.parametrize("channels", [(), (1,), (2,), (3,), (4,), (7,)])
@pytest.mark.parametrize(
    ("kind", "low", "span"), [("u1", 0, 255), ("u2", 0, 65535), ("i2", -9000, 8000), ("f4", 0, 1), ("f8", 1e6, 3)]
)
def test_only_the_hole_changes_and_it_takes_the_surrounding_tone(method, kind, low, span, channels):
    planes = np.dstack([texture(SHAPE, seed) for seed in range(3)]).astype(float)
    image = (low + span * (planes[..., : channels[0]] if channels else planes[..., 0])).astype(kind)
    before, mask = image.copy(), HOLE.copy()
    result = unhole.inpaint(image, mask, method)
    assert (result.shape, result.dtype) == (image.shape, image.dtype)
    assert np.array_equal(image, before)
    assert np.array_equal(mask, HOLE)
    assert np.array_equal(result[~HOLE], image[~HOLE])
    assert not np.array_equal(result, image)
    assert error(result, image)[HOLE].mean() < TONE_ERROR.get(method, 0.15) * span


@pytest.mark.parametrize("junk", [0, 1e30, np.nan, -np.inf])
def test_what_lies_under_the_mask_has_no_influence(method, junk):
    image = texture(SHAPE)
    spoiled = np.where(HOLE[..., None], np.float32(junk), image)
    assert np.array_equal(unhole.inpaint(spoiled, HOLE, method), unhole.inpaint(image, HOLE, method))


def test_nan_outside_the_hole_stays_and_does_not_spread(method):
    image = texture(SHAPE)
    image[34:38, :40, 1] = np.nan
    result = unhole.inpaint(image, HOLE, method)
    assert np.array_equal(np.isnan(result), np.isnan(image) & ~HOLE[..., None])


def test_a_rasters_no_data_value_is_like_nan(method):
    gap = box(SHAPE, (30, 40), (0, 25))[..., None]
    marked, blank = (np.where(gap, value, 1000 + 30 * texture(SHAPE)) for value in (np.finfo("f4").min, np.nan))
    assert np.array_equal(unhole.inpaint(marked, HOLE, method)[HOLE], unhole.inpaint(blank, HOLE, method)[HOLE])


def test_avoided_pixels_stay_and_have_no_influence(method):
    image, avoid = photo(SHAPE), box(SHAPE, (0, 72), (50, 70))
    marked = np.where(avoid[..., None], np.uint8([255, 0, 0]), image)
    result = unhole.inpaint(marked, HOLE, method, avoid=avoid)
    assert np.array_equal(result[~HOLE], marked[~HOLE])
    assert np.array_equal(result[HOLE], unhole.inpaint(image, HOLE, method, avoid=avoid)[HOLE])


@pytest.mark.parametrize("value", [np.float32(128), np.float32(0.5), np.uint8(77), np.uint16(40001), np.int16(-7)])
@pytest.mark.parametrize("side", [5, 60])
def test_a_constant_is_continued(method, value, side):
    hole = box((side, side), (side // 5, -side // 5), (side // 5, -side // 5))
    result = unhole.inpaint(np.full((side, side), value), hole, method)
    assert error(result, value).max() <= 1e-3


def test_corner_pixels_are_filled_from_their_neighbours(method):
    image, corners = np.full((25, 25, 3), (255, 0, 255), np.uint8), np.zeros((25, 25), bool)
    corners[::24, ::24] = True
    result = unhole.inpaint(image * ~corners[..., None], corners, method)
    assert error(result, image).max() == 0


@pytest.mark.parametrize("shape", [(1, 50), (50, 1), (1, 2), (7, 13), (256, 265), (3, 2000)])
def test_any_size_works(method, shape):
    image = (255 * texture(shape, scales=(8, 32))).astype(np.uint8)
    hole = box(shape, (shape[0] // 2, shape[0] // 2 + 2), (shape[1] // 2, shape[1] // 2 + 3))
    result = unhole.inpaint(image * ~hole[..., None], hole, method)
    assert np.array_equal(result[~hole], image[~hole])
    assert error(result, image)[hole].mean() < 15


def test_memory_layout_does_not_matter(method):
    image = photo(SHAPE)
    expected = unhole.inpaint(image, HOLE, method)
    frozen = image.copy()
    frozen.flags.writeable = False
    for view in (np.asfortranarray(image), np.repeat(image, 2, 1)[:, ::2], image[::-1].copy()[::-1], frozen):
        assert np.array_equal(unhole.inpaint(view, np.asfortranarray(HOLE), method), expected)


def test_a_photograph_is_filled_better_than_by_its_mean(method):
    image = data.chelsea()[60:220, 100:300]
    hole = box(image.shape, (0, 160), (60, 68)) | box(image.shape, (100, 106), (0, 200))
    result = unhole.inpaint(image * ~hole[..., None], hole, method)
    flat = error(image, image[~hole].mean(0))[hole].mean()
    assert error(result, image)[hole].mean() < PHOTO_ERROR.get(method, 0.5) * flat


def test_an_unknown_option_is_named(method):
    with pytest.raises(unhole.UnholeError, match="no option 'colour'"):
        unhole.inpaint(photo(SHAPE), HOLE, method, colour=3)
