import numpy as np
import pytest
from scenes import box, error, fill

from unhole.images import from_array
from unhole.methods import registry
from unhole.pipeline.marks import Marks

SHAPE = (160, 320)
Y, X = np.indices(SHAPE)
TILE = np.float32(0.5 + 0.2 * np.sin(2 * np.pi * X / 320) + 0.2 * np.sin(2 * np.pi * Y / 160))
ROUND = {
    "on the join": np.roll(box(SHAPE, (50, 110), (130, 190)), 160, 1),
    "all the way round": box(SHAPE, (70, 90), (0, 320)),
    "on the corner": np.roll(box(SHAPE, (60, 100), (130, 190)), (80, 160), (0, 1)),
    "a frame": ~box(SHAPE, (8, 152), (8, 312)),
}


def filled(hole, wrap, method, avoid=None):
    picture = from_array(TILE * ~hole)
    return fill(picture, Marks(hole, avoid=avoid, wrap=wrap), registry.find(method), 0)[..., 0]


@pytest.mark.parametrize("method", ["auto", "harmonic"])
@pytest.mark.parametrize("name", ROUND)
def test_opposite_sides_meet_and_only_the_hole_changes(name, method):
    hole = ROUND[name]
    result = filled(hole, "xy", method)
    assert np.array_equal(result[~hole], TILE[~hole])
    assert error(result[:, 0], result[:, -1])[hole[:, 0]].mean() < 0.012
    assert error(result[0], result[-1]).mean() < 0.012
    assert error(result, TILE)[hole].mean() < 0.03


def test_without_wrapping_there_is_a_step_and_x_leaves_top_and_bottom_apart():
    plain, round_x = (filled(ROUND["on the corner"], wrap, "harmonic") for wrap in (None, "x"))
    assert error(plain[0, 0], plain[0, -1]) > 0.05
    assert error(round_x[0, 0], round_x[0, -1]) < 0.01 < error(round_x[0, 0], round_x[-1, 0])


def test_what_is_avoided_turns_with_the_picture():
    hole, avoid = ROUND["on the join"], box(SHAPE, (0, 160), (30, 50))
    spoiled = from_array(np.where(avoid, 1, TILE * ~hole))
    result = fill(spoiled, Marks(hole, avoid=avoid, wrap="x"), registry.find("harmonic"), 0)[..., 0]
    assert np.array_equal(result[hole], filled(hole, "x", "harmonic", avoid)[hole])
