import cv2
import numpy as np
import pytest
from scenes import box, disc, error, photo, texture
from skimage import data

import unhole
from unhole.pipeline import repeats
from unhole.pipeline.periods import in_fine_lattice
from unhole.pipeline.repeats.seams import FORBIDDEN, cheapest_cut


def facade(tilt=0.0, side=900):
    """One detailed panel, repeated under uneven light, with grain, and seen at an angle."""
    panel = cv2.resize(data.astronaut()[:256, 100:330], (131, 149), interpolation=cv2.INTER_AREA) / 255
    flat = np.tile(panel, (10, 11, 1)).astype(np.float32)
    square = np.float32([[0, 0], [1, 0], [1, 1], [0, 1]])
    seen = (square + np.float32([[0, 0], [0, tilt], [0, -tilt], [0, 0]])) * 1100 + 30
    image = cv2.warpPerspective(flat, cv2.getPerspectiveTransform(seen, square * side), (side, side))
    light = np.linspace(0.7, 0.95, side)[:, None]
    return (255 * (image * light + 0.1 * (texture((side, side), scales=(1,)) - 0.5))).clip(0, 255).astype(np.uint8)


def unrepeated(monkeypatch, image, hole):
    with monkeypatch.context() as patch:
        patch.setattr(repeats, "copy_repeats", lambda *given: None)
        return unhole.inpaint(image, hole)


@pytest.mark.parametrize("tilt", [0, 0.06])
def test_whole_periods_are_copied(tilt, monkeypatch):
    image = facade(tilt)
    hole = disc(image.shape, 150)
    copied, first = unhole.inpaint(image, hole), unrepeated(monkeypatch, image, hole)
    assert error(copied, image)[hole].mean() < 0.6 * error(first, image)[hole].mean()


@pytest.mark.parametrize("picture", [data.chelsea, data.coffee, lambda: photo((600, 600))])
def test_a_picture_that_does_not_repeat_is_left_to_the_first_fill(picture, monkeypatch):
    image = picture()
    hole = disc(image.shape, 60)
    assert np.array_equal(unhole.inpaint(image, hole), unrepeated(monkeypatch, image, hole))


def test_what_is_avoided_is_never_copied_however_thin():
    image = facade(side=1500)
    hole, avoid = disc(image.shape, 260), np.zeros(image.shape[:2], bool)
    avoid[1::94] = True
    avoid &= ~disc(image.shape, 300)
    marked = np.where(avoid[..., None], np.uint8([0, 255, 0]), image)
    result = unhole.inpaint(marked, hole, avoid=avoid)
    assert np.array_equal(result[hole], unhole.inpaint(image, hole, avoid=avoid)[hole])
    rows = np.where(hole, result.mean(2) - image.mean(2), 0).sum(1) / 520
    assert rows.min() > -10  # no line of the black that stands in for what is hidden


@pytest.mark.parametrize("place", [(206, 450), (694, 450), (450, 236), (450, 664), (328, 236)])
def test_a_passer_by_is_not_copied_with_the_wall(place):
    image = facade()
    hole = disc(image.shape, 100)
    image[disc(image.shape, 25, place)] = (0, 255, 0)
    result = unhole.inpaint(image, hole)[hole].astype(int)
    assert np.count_nonzero(result[:, 1] - result[:, 0] > 120) < 50


def test_a_fine_net_asks_for_a_larger_working_size_and_random_texture_does_not():
    ground, hole = texture((1000, 1000)), disc((1000, 1000), 250)
    y, x = np.indices(hole.shape)
    net = np.where((((y + x // 8) % 26 < 3) | (x % 26 < 3))[..., None], np.float32(0.1), ground)
    assert in_fine_lattice(net, hole, 1.75)
    assert not in_fine_lattice(ground, hole, 1.75)


def test_a_seam_goes_round_what_is_dear_to_cut():
    gain, toll = np.where(box((30, 40), (0, 30), (0, 21)), 0.1, -0.1), np.full((30, 40), 0.01)
    assert np.array_equal(cheapest_cut(gain, toll), gain > 0)
    toll[10:20, 14:24], gain[0, 0] = 2, FORBIDDEN
    taken = cheapest_cut(gain, toll)
    assert taken[10:20, 14:24].all()
    assert not taken[0, 0]
    assert not taken[:, 28:].any()
