import cv2
import numpy as np
import pytest
from scenes import box, error, texture

import unhole
from unhole.pipeline.lines import bridge_lines

SHAPE = (700, 1100)
HOLE = box(SHAPE, (170, 530), (380, 720))
GROUND = 0.6 + 0.15 * (texture(SHAPE) - 0.5)


def ruled(*lines, ground=GROUND, width=7, shade=0.15):
    cover = np.zeros(SHAPE, np.uint8)
    for line in lines:
        cv2.line(cover, *line, 255, width, cv2.LINE_AA)
    return np.float32(ground + (shade - ground) * cover[..., None] / 255), cover > 200


def bridged(image, hole=HOLE):
    image = image * ~hole[..., None]
    return image, hole & ~bridge_lines(image, hole, 2.0)


def slats(slope):
    return [((0, top), (1100, top + slope)) for top in range(200, 400, 45)]


@pytest.mark.parametrize("slope", [0, 37, 110])
def test_slats_cross_a_wide_hole_straight(slope):
    image, lines = ruled(*slats(slope))
    result = unhole.inpaint(image, HOLE)
    assert np.mean(error(result, image)[lines & HOLE] < 0.15) > 0.95


def test_a_line_that_varies_along_its_length_is_left_to_the_network():
    image, lines = ruled(*slats(20))
    assert bridged(image)[1][lines & HOLE].mean() > 0.9
    sunlit = np.where(np.arange(SHAPE[1]) // 22 % 2, np.float32(1.5), np.float32(0.8))[:, None]
    image[180:420] *= sunlit
    assert not bridged(image)[1].any()


def test_a_post_that_crosses_the_slats_is_not_cut():
    image, post = ruled(((560, 0), (560, 700)), ground=ruled(*slats(20))[0], width=24, shade=0.95)
    assert np.mean(error(unhole.inpaint(image, HOLE), image)[post & HOLE] < 0.25) > 0.85
    painted, where = bridged(image)
    assert painted[where & post].min(initial=1) > 0.5


def test_lines_of_other_colours_or_out_of_line_are_not_joined():
    left, right = ruled(((150, 350), (540, 350)))[0], ruled(((560, 400), (950, 400)))[0]
    assert not bridged(np.hstack([left[:, :550], right[:, 550:]]))[1].any()
    tinted = left[:, ::-1] * np.float32([1.6, 1, 0.1])
    assert not bridged(np.hstack([left[:, :550], tinted[:, 550:]]))[1][:, :530].any()


def test_a_rail_with_one_end_goes_on_straight():
    hole = box(SHAPE, (250, 650), (200, 900))
    image, rail = ruled(((900, 0), (300, 420)), width=5, shade=1)
    near = rail & hole & (np.indices(SHAPE)[0] < 370)
    assert np.mean(unhole.inpaint(image, hole)[near] > 0.8) > 0.9
