import cv2
import numpy as np
import pytest
from scenes import box, disc, error, lettering, photo, texture

import unhole
from unhole.methods.smooth.laplacian import solve_laplace


@pytest.mark.parametrize("seed", range(8))
def test_each_harmonic_pixel_is_the_mean_of_its_neighbours(seed):
    rng = np.random.default_rng(seed)
    shape = tuple(rng.integers(1, 90, 2) + np.array([0, 2]))
    hole = rng.random(shape) < rng.choice([0.1, 0.6, 0.97])
    hole[0, :2] = False, True
    result = solve_laplace(texture(shape, seed), hole, 1e-7)
    laplacian = cv2.Laplacian(result, -1, borderType=cv2.BORDER_REPLICATE)
    assert np.abs(laplacian[hole]).max() < 1e-5


@pytest.mark.parametrize("method", ["auto", "harmonic"])
@pytest.mark.parametrize("kind", ["i2", "f4", "f8"])
def test_gaps_in_a_plane_of_heights_are_recovered(method, kind):
    y, x = np.mgrid[:141, :141]
    plane = (-400 + 40 * x + 20 * y).astype(kind)
    gaps = disc(plane.shape, 25, (40, 40)) | box(plane.shape, (100, 130), (90, 136))
    result = unhole.inpaint(np.where(gaps, np.nan if kind != "i2" else -32768, plane).astype(kind), gaps, method)
    assert error(result, plane).max() < 0.05


def test_a_long_scratch_cut_into_windows_is_still_harmonic():
    image, hole = texture((1500, 1500), scales=(64,)), np.zeros((1500, 1500), np.uint8)
    hole = cv2.line(hole, (0, 10), (1499, 1480), 1, 9) > 0
    assert error(unhole.inpaint(image, hole, "harmonic"), solve_laplace(image, hole, 1e-7)).max() < 1e-4


def test_telea_agrees_with_opencv_and_takes_its_radius():
    image = photo((120, 200))
    hole = lettering(image.shape, 40)
    ours = {radius: unhole.inpaint(image, hole, "telea", radius=radius) for radius in (3, 9)}
    for radius, result in ours.items():
        theirs = cv2.inpaint(image, hole.astype(np.uint8), radius, cv2.INPAINT_TELEA)
        assert error(result, theirs)[hole].mean() < 2
    assert error(ours[3], ours[9])[hole].mean() > 3
    with pytest.raises(unhole.UnholeError, match="radius"):
        unhole.inpaint(image, hole, "telea", radius=0)
