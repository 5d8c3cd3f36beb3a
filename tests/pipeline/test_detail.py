import cv2
import numpy as np
import pytest
from PIL import Image
from scenes import box, disc, error, fine_energy, photo, texture
from skimage import data

import unhole
from unhole.geometry import dilate


@pytest.mark.parametrize("radius", [150, 400])
def test_fine_texture_keeps_its_energy_with_no_rim(radius):
    image = photo((2048, 2048))
    hole = disc(image.shape, radius)
    result, around = unhole.inpaint(image, hole), fine_energy(image, ~hole)
    assert fine_energy(result, hole) == pytest.approx(around, rel=0.15)
    assert fine_energy(result, dilate(hole, 2) & dilate(~hole, 2)) == pytest.approx(around, rel=0.15)
    assert error(result[hole].mean(0), image.mean((0, 1))).mean() < 4


def test_the_network_alone_is_what_comes_out_soft():
    image = photo((1400, 1400))
    hole = disc(image.shape, 300)
    assert fine_energy(unhole.inpaint(image, hole, "unhole-net"), hole) < 0.5 * fine_energy(image, hole)


def test_each_side_of_a_boundary_gets_its_own_texture():
    rough = box((1200, 1200), (600, 1200), (0, 1200))
    image = np.where(rough[..., None], photo(rough.shape) // 2, np.uint8([150, 190, 240]))
    hole = disc(image.shape, 250)
    result = unhole.inpaint(image, hole)
    assert fine_energy(result, hole & ~dilate(rough, 40)) < 0.5
    assert fine_energy(result, hole & ~dilate(~rough, 40)) == pytest.approx(
        fine_energy(image, ~dilate(~rough, 9)), rel=0.2
    )


def test_a_scene_is_filled_as_well_at_any_size():
    scene, errors = data.coffee()[:, 200:], []
    for side in (256, 1024, 4096):
        image = cv2.resize(scene, (side, side), interpolation=cv2.INTER_CUBIC)
        result = unhole.inpaint(image, disc(image.shape, side // 10, (side // 2, side * 7 // 10)))
        errors.append(error(*(cv2.resize(x, (256, 256), interpolation=cv2.INTER_AREA) for x in (result, image))).mean())
    assert max(errors) < 1.4 * min(errors)


def test_detail_is_copied_at_16_bits():
    image = (30000 + 400 * texture((1000, 1000))).astype(np.uint16)  # all within two 8-bit levels
    hole = disc(image.shape, 200)
    assert fine_energy(unhole.inpaint(image, hole), hole) == pytest.approx(fine_energy(image, hole), rel=0.2)


def test_a_mask_that_leaves_no_whole_patch_is_still_filled():
    image = cv2.resize(data.chelsea(), (1200, 900))
    hole = np.random.default_rng(0).random(image.shape[:2]) < 0.6
    assert error(unhole.inpaint(image * ~hole[..., None], hole), image)[hole].mean() < 3


def test_a_dithered_picture_keeps_its_dots_and_its_tone():
    image = Image.fromarray(data.camera()[60:380, 150:470]).convert("1")
    hole = disc((320, 320), 35, (50, 240))
    assert np.asarray(unhole.inpaint(image, hole))[hole].mean() == pytest.approx(
        np.asarray(image)[hole].mean(), abs=0.05
    )
