import tracemalloc

import numpy as np
import pytest
from scenes import box, disc, error, photo, texture
from skimage.restoration import inpaint_biharmonic

import unhole
from unhole.methods.smooth import multigrid


@pytest.mark.parametrize("scatter", [0, 0.5, 0.8])
def test_the_answer_is_scikit_images_where_that_does_not_clip(scatter):
    image = photo((61, 75))
    hole = disc(image.shape, 20) | box(image.shape, (0, 9), (60, 75)) | box(image.shape, (0, 61), (0, 1))
    hole |= np.random.default_rng(0).random(hole.shape) < scatter
    theirs = 255 * inpaint_biharmonic(image, hole, channel_axis=-1)
    unclipped = (theirs > image[~hole].min(0) + 0.01) & (theirs < image[~hole].max(0) - 0.01)
    assert error(unhole.inpaint(image, hole, "biharmonic"), theirs)[unclipped].max() < 0.6


@pytest.mark.parametrize("unit", [1, 3000])
def test_a_summit_above_all_that_is_known_is_recovered(unit):
    y, x = np.mgrid[-1:1:81j, -1:1:81j]
    hill, hole = unit * (1.1 - 0.4 * (x**2 + y**2) + 0.05 * x**3), disc(x.shape, 30)
    assert 0 < hill[~hole].min() < hill[~hole].max() < unit
    assert error(unhole.inpaint(np.where(hole, np.nan, hill), hole, "biharmonic"), hill).max() < 1e-4 * unit


def test_memory_is_linear_in_the_holes_area():
    """scikit-image's factorisation of a 1,500 px hole has exhausted 256 GB."""

    def bytes_a_pixel(side):
        ramp = np.indices((side + 40, side + 40), np.float32).sum(0)
        tracemalloc.start()
        result = unhole.inpaint(ramp, box(ramp.shape, (20, -20), (20, -20)), "biharmonic")
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert error(result, ramp).max() < 0.01
        return peak / side**2

    _, small, large = map(bytes_a_pixel, (30, 100, 300))  # the first loads the code
    assert large < 1.1 * small
    assert large * 1500**2 < 1.6e9


def test_work_is_close_to_linear_in_the_holes_area(monkeypatch):
    """One large star in a picture of the sky has taken scikit-image over an hour."""
    relax, terms, sky = multigrid._relax, [], texture((300, 300))[..., 0]
    monkeypatch.setattr(multigrid, "_relax", lambda *arguments: terms.append(len(arguments[2])) or relax(*arguments))
    work = []
    for width in (64, 128, 256):
        terms.clear()
        unhole.inpaint(sky, disc(sky.shape, width // 2), "biharmonic")
        work.append(sum(terms) / width**2)
    assert 0 < max(work) < 1.6 * min(work)
