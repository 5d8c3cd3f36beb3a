"""Flat colour, gradients, screens, pages and grain."""

import cv2
import numpy as np
import pytest
from scenes import box, disc, error, lettering, page
from skimage import data

import unhole
from unhole.geometry import dilate
from unhole.pipeline.exact.page import _letters

PAPER = (245, 240, 228)


def fill(image, hole):
    return unhole.inpaint((image.T * ~hole.T).T, hole)


def screen(shape, period, degrees):
    y, x = np.indices(shape)
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    u, v = ((axis % period) - period / 2 for axis in (x * cos + y * sin, y * cos - x * sin))
    return np.where(np.hypot(u, v) < period / 3, 0, 255).astype(np.uint8)


def test_flat_colour_has_no_tint():
    image = np.full((700, 700, 3), (201, 97, 33), np.uint8)
    assert np.array_equal(fill(image, box(image.shape, (200, 500), (200, 500))), image)


@pytest.mark.parametrize("hole", [lettering((200, 300)), box((200, 300), (0, 90), (220, 300))], ids=["text", "corner"])
def test_a_ramp_between_two_colours_is_restored(hole):
    share = (np.indices(hole.shape).T @ [0.3, 1] / 360).T[..., None]
    image = (share * [250, 180, 20] + (1 - share) * [10, 60, 200]).round().astype(np.uint8)
    assert error(fill(image, hole), image).max() <= 1


def test_a_16_bit_ramp_is_restored_at_16_bits():
    y, x = np.indices((96, 96))
    image = np.dstack([600 * x + 7, 500 * y + 3 * x, 60000 - 300 * (x + y)]).astype(np.uint16)
    assert error(fill(image, disc(image.shape, 20)), image).max() <= 1


@pytest.mark.parametrize(("period", "degrees"), [(6, 45), (6 / 2**0.5, 45), (5, 0), (8, 15), (12, 45)])
def test_a_screen_continues_in_phase(period, degrees):
    image = screen((256, 256), period, degrees)
    hole = lettering(image.shape)
    assert (fill(image, hole) == image)[hole].mean() >= 0.98


def test_a_chequerboard_continues_across_a_hole_much_larger_than_its_squares():
    y, x = np.indices((900, 900)) // 15
    image = np.uint8([[200, 30, 30], [30, 30, 200]])[(x + y) % 2]
    assert np.array_equal(fill(image, disc(image.shape, 260)), image)


def test_a_speech_bubble_is_left_pure_white():
    image = screen((240, 320), 6, 45)
    for colour, thickness in ((255, -1), (0, 3)):
        cv2.ellipse(image, (160, 120), (100, 60), 0, 0, 360, colour, thickness)
    assert np.array_equal(fill(image, lettering(image.shape)), image)


@pytest.mark.parametrize("hole", [box((220, 300), (91, 111), (76, 124)), disc((220, 300), 50)], ids=["word", "stamp"])
def test_a_hole_in_a_page_leaves_clean_paper(hole):
    assert (fill(page(hole.shape), hole)[hole] == PAPER).all()


def test_many_words_on_a_large_page_all_leave_clean_paper():
    image, hole = page((1500, 1500), leading=22), np.zeros((1500, 1500), bool)
    for top in range(110, 1400, 110):
        for left in range(60, 1400, 150):
            hole[top + 2 : top + 22, left : left + 45] = True
    assert (error(fill(image, hole)[hole], PAPER).max(1) <= 2).mean() > 0.999


def test_scanned_paper_keeps_its_grain():
    hole = box((220, 300), (91, 111), (60, 160))
    image = (page(hole.shape, (230, 225, 210)) + np.random.default_rng(0).normal(0, 4, (220, 300, 1))).astype(np.uint8)
    red = fill(image, hole)[hole][:, 0]
    assert (red.mean(), red.std()) == pytest.approx((229.5, 4), abs=0.8)


@pytest.mark.parametrize("scale", [0.7, 1, 3])
@pytest.mark.parametrize("saved", ["jpeg", "scan", "negative"])
def test_a_page_as_really_saved_leaves_clean_paper(saved, scale):
    image = cv2.resize(page((220, 300))[..., 0], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    if saved == "jpeg":
        image = cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 80])[1], cv2.IMREAD_GRAYSCALE)
    elif saved == "scan":
        light = np.linspace(0.94, 1, image.shape[1])
        image = cv2.GaussianBlur(image, (0, 0), 0.7 * scale) * light + np.random.default_rng(0).normal(
            0, 2, image.shape
        )
    hole = box(image.shape, np.int32([91 * scale, 111 * scale]), np.int32([96 * scale, 164 * scale]))
    result = 255 - fill(255 - image, hole) if saved == "negative" else fill(image.clip(0, 255).astype(np.uint8), hole)
    assert result[hole].min() > 222


def test_an_object_that_a_mask_cuts_to_pieces_is_not_taken_for_letters():
    image = np.full((200, 200), 240, np.uint8)
    cv2.circle(image, (100, 100), 60, 30, 9)
    hole = np.zeros(image.shape, bool)
    hole[:, 20::25] = hole[100] = True
    hole = dilate(hole, 3)
    assert fill(image, hole)[hole & (image == 30)].mean() < 80


def test_a_mask_close_to_a_bubbles_outline_still_leaves_pure_white():
    image, hole = screen((240, 320), 6, 45), np.zeros((240, 320), np.uint8)
    for colour, thickness in ((255, -1), (0, 3)):
        cv2.ellipse(image, (160, 120), (100, 60), 0, 0, 360, colour, thickness)
    hole = cv2.ellipse(hole, (160, 120), (95, 40), 0, 0, 360, 1, -1) > 0
    assert np.array_equal(fill(image, hole), image)


def test_poles_continue_across_a_scratch_the_width_of_the_picture():
    image = np.full((300, 4000), 200, np.uint8)
    for x in range(40, 4000, 130):
        cv2.line(image, (x, 0), (x + x % 37, 299), 30, 9)
    hole = box(image.shape, (150, 154), (0, 4000))
    assert (fill(image, hole)[hole & (image == 30)] > 150).mean() < 0.02


def test_a_rule_crosses_a_masked_word_but_no_letters_do():
    image, hole = page((220, 300)), box((220, 300), (91, 114), (120, 170))
    image[109] = 60, 90, 200
    red = fill(image, hole)[:, 120:170, 0]
    assert red[109].max() < 70
    assert red[91:106].min() > 225


def test_a_shape_on_a_flat_ground_is_not_cut_off():
    image = np.full((200, 200), 255, np.uint8)
    cv2.circle(image, (100, 100), 50, 40, -1)
    hole = disc(image.shape, 14, (100, 158))
    assert fill(image, hole)[97:103, 145:148].mean() < 100


@pytest.mark.parametrize("blur", [0, 0.7])
@pytest.mark.parametrize(("side", "spacing"), [(200, 100), (1600, 100)], ids=["few", "many"])
def test_film_grain_keeps_its_strength(side, spacing, blur):
    grain = np.random.default_rng(0).standard_normal((side, side))
    grain = cv2.GaussianBlur(grain, (0, 0), blur) if blur else grain
    image = (128 + 8 * grain / grain.std()).round().astype(np.uint8)
    hole = np.tile(box((spacing, spacing), (40, 60), (40, 60)), (side // spacing,) * 2)
    assert fill(image, hole)[hole].std() == pytest.approx(8, rel=0.2)


@pytest.mark.parametrize(("solid", "is_page"), [(0.3, True), (1.5, False)])
def test_marks_beside_a_larger_object_are_not_lettering(solid, is_page):
    ink = page((200, 400))[..., 0] < 140
    ink[:, 200:] = False
    ink[:, 250 : 250 + int(solid * ink.sum() / 200)] = True
    assert (_letters(ink, np.zeros_like(ink)) is not None) == is_page


def test_a_straight_edge_gets_no_step_in_a_tight_window():
    image, hole = data.coffee()[164:292, 214:342] // 8 + 40, box((128, 128), (36, 92), (40, 88))
    image[64:] += 150
    assert np.array_equal(unhole.inpaint(image, hole)[..., 0] > 128, image[..., 0] > 128)
