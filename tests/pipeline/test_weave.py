import numpy as np
import pytest
from scenes import disc, fine_energy, texture
from skimage import data

import unhole
from unhole.pipeline.weave import unweave


def repeat(patch):
    """The strongest autocorrelation at a shift of 7 pixels or more."""
    likeness = np.fft.fftshift(np.fft.ifft2(abs(np.fft.fft2(patch - patch.mean(), (160, 160))) ** 2).real)
    return likeness[np.hypot(*(np.mgrid[:160, :160] - 80)) >= 7].max() / likeness.max()


@pytest.mark.parametrize(("row", "col", "radius"), [(130, 140, 60), (380, 360, 70), (260, 400, 58)])
def test_grass_does_not_repeat_and_keeps_its_contrast(row, col, radius):
    image, hole = data.grass(), disc((512, 512), radius, (row, col))
    result = unhole.inpaint(image, hole)
    assert repeat(result[row - 40 : row + 40, col - 40 : col + 40]) < 0.16
    assert fine_energy(result, hole) > 0.7 * fine_energy(image, hole)


def test_a_real_pattern_of_that_period_and_straight_lines_stay():
    hole = disc((256, 256), 60)
    tiled, striped = np.tile(texture((16, 16)), (16, 16, 1)), np.tile(texture((256, 1)), (1, 256, 1))
    for image in (tiled, striped):
        assert unweave(image.copy(), hole) is None
    assert unweave(np.where(hole[..., None], tiled, texture((256, 256), 1)), hole) is not None
