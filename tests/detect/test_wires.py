import cv2
import numpy as np
import pytest
from skimage import data

import unhole
from unhole.geometry import dilate

SHAPE = 500, 800
BLUE, OVERCAST, DUSK = (120, 170, 230), (205, 205, 208), (200, 130, 70)


def sky(colour=BLUE):
    image = np.multiply(colour, np.linspace(0.9, 1.05, SHAPE[0])[:, None, None]) * np.ones((*SHAPE, 1))
    image[400:] = data.grass()[:100, :400, None].repeat(2, 1) * (0.3, 0.5, 0.2)
    return image


def line(points, width=2):
    cover = np.zeros(np.multiply(SHAPE, 4), np.uint8)
    cv2.polylines(cover, [np.rint(4 * np.array(points)).astype(np.int32)], False, 255, round(4 * width))
    return cv2.resize(cover, SHAPE[::-1], interpolation=cv2.INTER_AREA) / 255


def sagging(left, right, sag=40, width=2):
    along = np.linspace(0, 1, 200)
    return line(np.column_stack([800 * along, left + (right - left) * along + 4 * sag * along * (1 - along)]), width)


def shot(image, *layers, zoom=1):
    for cover, colour in layers:
        image = image + cover[..., None] * (np.array(colour) - image)
    image = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    return (image + np.random.default_rng(0).normal(0, 1.5, image.shape)).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize(
    ("colour", "width", "ink"), [(BLUE, 1, 30), (OVERCAST, 3, 60), (DUSK, 2, 20), (BLUE, 2, 245)], ids=str
)
def test_wires_are_marked_and_little_else(colour, width, ink):
    cover = sum(sagging(60 + step, 110 + step, width=width) for step in (0, 12, 24, 90))
    found = unhole.find_mask(shot(sky(colour), (cover, ink)), "wires")
    assert found[cover > 0.1].mean() > 0.98
    assert not (found & ~dilate(cover > 0, 4)).any()


def test_a_wire_is_traced_on_behind_a_pole_and_a_branch_which_stay():
    wire, pole = sagging(80, 120), line([(730, 40), (730, 420)], 14)
    branch = line([(60, 420), (70, 250), (40, 170), (75, 60)], 8)
    found = unhole.find_mask(shot(sky(), (wire, 30), (pole, (70, 55, 40)), (branch, 50)), "wires")
    things = (pole + branch) > 0.9
    assert found[(wire > 0.1) & ~dilate(things, 3)].mean() > 0.99
    assert found[things & dilate(wire > 0, 2)].mean() < 0.15


def test_a_thick_wire_in_a_large_picture_leaves_no_trace():
    clean, wired = shot(sky(), zoom=3), shot(sky(), (sagging(80, 200, width=3), 30), zoom=3)
    error = cv2.blur(unhole.inpaint(wired, find="wires", method="harmonic") - clean.astype(np.float32), (3, 3))
    assert abs(error).max() < 12


@pytest.mark.parametrize(
    "cover",
    [
        line([(300, 30), (305, 400)]),
        line([(100 + 12 * step, 200 + 7 * np.sin(step**1.3)) for step in range(50)]),
        sum(line([(0, y), (800, y + 10)]) for y in range(20, 380, 45)),
    ],
    ids=["mast", "twig", "boards"],
)
def test_other_lines_stay(cover):
    assert not unhole.find_mask(shot(sky(OVERCAST), (cover, 40)), "wires").any()


@pytest.mark.parametrize("image", [data.chelsea(), data.brick(), np.zeros((1, 1), np.uint8), np.ones((9, 3000))])
def test_nothing_is_found_where_there_are_none(image):
    assert not unhole.find_mask(image, "wires").any()
