import cv2
import numpy as np
import pytest
from scenes import box
from skimage import data

import unhole
from unhole.geometry import dilate

SHAPE = 400, 512
LAWN = (data.grass()[:400, :, None] * 0.25 + 110) * (0.8, 1.1, 0.45)
POST = box(SHAPE, (120, 280), (300, 335))
CAST = cv2.ellipse(np.zeros(SHAPE, np.uint8), (220, 290), (100, 14), -8, 0, 360, 1, -1).view(bool) & ~POST
SHADE = 0.42, 0.46, 0.58


def scene(shaded=CAST, shade=SHADE):
    image = LAWN * (1 + cv2.GaussianBlur(shaded * 1.0, (0, 0), 1.5)[..., None] * (np.array(shade) - 1))
    image[POST] = 200, 30, 30
    return image.astype(np.uint8)


def added(image, hole=POST, **given):
    return unhole.find_mask(image, mask=hole, shadows=True, **given) & ~hole


@pytest.mark.parametrize("zoom", [1, 4])
def test_the_shadow_at_the_foot_is_added_and_another_is_not(zoom):
    image, hole, cast = (a.repeat(zoom, 0).repeat(zoom, 1) for a in (scene(CAST | np.roll(CAST, 70, 0)), POST, CAST))
    found = added(image, hole)
    assert found[dilate(cast, zoom) & ~hole].all()
    assert not (found & ~dilate(cast, 10 * zoom)).any()


def test_the_fill_is_lit_ground_and_owes_nothing_to_what_the_hole_held():
    image, other = scene(), scene()
    other[POST] = 0
    filled = unhole.inpaint(image, POST, "harmonic", shadows=True)
    assert abs(filled[CAST].mean() - LAWN[CAST].mean()) < 4
    assert np.array_equal(filled, unhole.inpaint(other, POST, "harmonic", shadows=True))
    assert np.array_equal(unhole.inpaint(image, POST, "harmonic")[CAST], image[CAST])


@pytest.mark.parametrize(
    "image",
    [scene(shade=(1, 1, 1)), scene(shade=(0.9, 0.2, 0.5)), scene(box(SHAPE, (275, 310), (0, 512)))],
    ids=["no shadow", "a red rug", "the shade of a wall"],
)
def test_what_is_not_its_shadow_stays(image):
    assert not added(image).any()


def test_what_is_protected_stays():
    avoid = box(SHAPE, (0, 400), (0, 200))
    found = added(scene(), avoid=avoid)
    assert found[CAST & ~avoid].all()
    assert not found[avoid].any()


@pytest.mark.parametrize("hole", [np.zeros(SHAPE, bool), np.ones(SHAPE, bool), box(SHAPE, (300, 400), (0, 20))])
def test_any_hole_and_a_grey_deep_picture_can_be_given(hole):
    assert not added(scene()[..., 1] * np.uint16(257), hole).any()
