import numpy as np
from scenes import disc
from skimage import color, data, feature

from unhole.geometry import dilate
from unhole.methods.canny import canny

IMAGE = data.astronaut()[::2, ::2] / np.float32(255)
HOLE = disc(IMAGE.shape, 50)


def test_it_finds_scikit_images_edges():
    ours, theirs = canny(IMAGE, HOLE), feature.canny(color.rgb2gray(IMAGE), sigma=2, mask=~HOLE)
    assert theirs.sum() > 3000
    assert dilate(ours, 1)[theirs].mean() > 0.97
    assert dilate(theirs, 1)[ours].mean() > 0.95


def test_a_holes_outline_is_no_edge():
    assert not canny(np.full_like(IMAGE, 0.9) * ~HOLE[..., None], HOLE).any()


def test_hidden_pixels_are_never_read():
    assert np.array_equal(canny(np.where(HOLE[..., None], np.float32("nan"), IMAGE), HOLE), canny(IMAGE, HOLE))
