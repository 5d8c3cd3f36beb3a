import cv2
import numpy as np
import pytest
from PIL import Image

import unhole
from unhole import UnholeError, UnholeWarning
from unhole.jobs import chroma, surfaces

RED, BLUE = (200, 60, 60), (90, 120, 190)
COAT, WALL = np.s_[70:170, 50:130], np.s_[:, 160:]
SCENE = np.full((240, 320), 170.0)
SCENE[60:180, 40:140] = np.linspace(90, 120, 100)
GREY = (SCENE + np.random.default_rng(0).normal(0, 4, SCENE.shape)).astype(np.uint8)


def miss(image, colour):
    wanted = chroma.split(np.float32([[colour]]))[1]
    return np.linalg.norm(chroma.split(image.astype(np.float32))[1] - wanted, axis=2)


def dabbed(ground, *dabs):
    for place, colour in dabs:
        cv2.circle(ground, place, 5, (*colour, 255), -1, cv2.LINE_AA)
    return ground


@pytest.mark.parametrize("ground", ["clear", "white", "photograph"])
def test_a_dab_fills_its_surface_and_no_other(ground, tmp_path):
    grounds = {
        "clear": np.zeros((240, 320, 4)),
        "white": np.full((240, 320, 3), 255),
        "photograph": cv2.merge([GREY] * 3),
    }
    path = tmp_path / ("hints.jpg" if ground == "photograph" else "hints.png")
    Image.fromarray(dabbed(grounds[ground].astype(np.uint8), ((60, 80), RED))).save(path, quality=95)
    coloured = unhole.colorize(GREY, hints=path)
    assert miss(coloured[COAT], RED).mean() < 10
    assert np.abs(coloured[WALL] - unhole.colorize(GREY)[WALL].astype(int)).max() <= 1


def test_each_surface_takes_its_own_dab_from_hints_of_another_size():
    hints = dabbed(np.zeros((480, 640, 4), np.uint8), ((260, 240), (128, 128, 128)), ((300, 240), BLUE))
    coloured = unhole.colorize(GREY, hints=hints)
    assert miss(coloured[COAT], (128, 128, 128)).mean() < 3
    assert miss(coloured[WALL], BLUE).mean() < 3


def test_hints_that_cannot_be_used_are_explained():
    with pytest.warns(UnholeWarning, match="no dabs"):
        assert np.array_equal(unhole.colorize(GREY, hints=GREY), unhole.colorize(GREY))
    with pytest.raises(UnholeError, match="hints is 50×50"):
        unhole.colorize(GREY, hints=np.zeros((50, 50, 4), np.uint8))


def test_a_blotch_is_evened_out_but_an_edge_is_kept():
    guess = np.zeros((*GREY.shape, 2), np.float32)
    guess[60:180, 40:140], guess[110:130, 80:100] = 0.1, 0.2
    even = surfaces.evened(GREY / np.float32(255), guess)
    assert np.ptp(even[COAT]) < 0.03
    assert even[COAT].mean() > 0.09
    assert even[WALL].max() < 0.01
