import cv2
import numpy as np
import pytest
from scenes import box, disc, lettering

import unhole
from unhole.geometry import dilate


def drawing(paper=255, shape=(400, 500)):
    image, rng = np.full(shape, paper, np.uint8), np.random.default_rng(3)
    for x, y, a, b in rng.integers(20, 400, (7, 4)).tolist():
        cv2.ellipse(image, (x, y), (a // 2, b // 2), 30, 0, 360, 10, 2, cv2.LINE_AA)
    return image


@pytest.mark.parametrize("paper", [255, 238])
def test_paper_beside_line_art_keeps_its_colour(paper):
    image = drawing(paper)
    hole = disc(image.shape, 60)
    result = unhole.inpaint(image, hole)
    assert np.mean(result[hole & ~dilate(result < 180, 2)] == paper) > 0.98


@pytest.mark.parametrize("seed", range(3))
def test_specks_at_the_rim_of_a_thin_hole_do_not_swell(seed):
    image, hole = drawing(), lettering((400, 500), 70)
    rim = dilate(hole, 1) & ~hole & (np.random.default_rng(seed).random(hole.shape) < 0.02)
    result = unhole.inpaint(np.where(dilate(rim, 1), np.uint8(0), image), hole)
    assert np.count_nonzero(result[hole & ~dilate(image < 200, 6)] < 128) < 15


def test_one_window_of_a_stack_is_not_filled_from_the_next():
    image, hole = np.full((1500, 2400), 255, np.uint8), np.zeros((1500, 2400), bool)
    for top in range(60, 1400, 150):
        for left in range(60, 2300, 200):
            hole |= box(hole.shape, (top, top + 90), (left, left + 16))
            image[top - 40 : top - 12, left - 30 : left + 50] = np.linspace(0, 40, 80)
    assert unhole.inpaint(image, hole)[hole].min() > 240


def test_a_faint_panel_on_the_paper_is_continued():
    image = drawing()
    image[185:215] = np.minimum(image[185:215], 240)
    result = unhole.inpaint(image, disc(image.shape, 30))
    assert np.median(result[190:210, 230:270]) == pytest.approx(240, abs=4)
