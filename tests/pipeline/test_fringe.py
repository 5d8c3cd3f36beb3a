import numpy as np
import pytest
from scenes import disc, lettering, photo
from skimage import data

import unhole
from unhole.geometry import dilate, grow_round
from unhole.pipeline.fringe import hide_fringe


def with_red_disc(ground, radius):
    y, x = np.indices(ground.shape[:2]) - len(ground) // 2
    cover = np.clip(radius + 0.5 - np.hypot(y, x), 0, 1)[..., None]
    return (ground * (1 - cover) + cover * [230, 20, 20]).round().astype(np.uint8)


def redness(pixels):
    return pixels[..., 0].astype(float) - pixels[..., 1]


@pytest.mark.parametrize("short", [1, 2])
@pytest.mark.parametrize(("side", "radius"), [(80, 7), (200, 40), (1000, 220)])
@pytest.mark.parametrize("textured", [False, True])
def test_a_tight_mask_does_not_bring_the_object_back(side, radius, short, textured):
    ground = photo((side, side)) if textured else np.full((side, side, 3), 128, np.uint8)
    image, hole = with_red_disc(ground, radius), disc(ground.shape, radius - short)
    result = unhole.inpaint(image, hole)
    assert np.array_equal(result[~hole], image[~hole])
    assert abs(redness(result[hole]).mean()) < 12
    assert redness(result[hole]).max() < (70 if textured else 2)


def test_a_speck_under_a_tight_mask_does_not_either():
    ground = photo((80, 80))
    image, hole = np.where(disc(ground.shape, 2.3)[..., None], np.uint8([250, 0, 0]), ground), disc(ground.shape, 1.2)
    assert redness(unhole.inpaint(image, hole)[hole]).max() < 40


def test_a_mask_that_slipped_to_one_side_does_not_either():
    image, hole = with_red_disc(photo((200, 200)), 40), disc((200, 200), 41, (100, 103))
    assert redness(unhole.inpaint(image, hole)[hole]).max() < 70


def test_growing_the_mask_leaves_no_red_at_all():
    image = with_red_disc(np.full((120, 120, 3), 128), 30)
    assert (unhole.inpaint(image, disc(image.shape, 29), grow=2) == 128).all()


@pytest.mark.parametrize("picture", [data.chelsea, data.coffee, data.astronaut])
def test_little_is_hidden_round_a_hole_with_no_fringe(picture):
    image = picture().astype(np.float32) / 255
    hole = lettering(image.shape, 110)
    assert (hide_fringe(image, hole, 1 / 255) & ~hole).sum() < 0.05 * (dilate(hole, 3) & ~hole).sum()


@pytest.mark.parametrize("radius", [1, 7, 300])
def test_growth_is_round_across_bands_of_rows(radius):
    seed = np.zeros((1500, 700), bool)
    seed[255, 40] = seed[1201, 699] = True
    expected = disc(seed.shape, radius + 0.5, (255, 40)) | disc(seed.shape, radius + 0.5, (1201, 699))
    assert np.array_equal(grow_round(seed, radius), expected)
