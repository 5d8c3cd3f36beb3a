"""The shipped Edge+FSM, and its edge map."""

import dataclasses

import numpy as np
import pytest
from scenes import box, disc, error
from skimage import data

import unhole
from unhole.geometry import dilate
from unhole.methods import neural, registry
from unhole.runtime import WEIGHTS

SHIPPED = WEIGHTS / "edge-fsm.onnx"
CUP, HOLE = data.coffee()[100:356, 150:406], disc((256, 256), 30, (60, 60))


def test_the_shipped_file_is_small_and_describes_itself_as_the_registry_does():
    assert SHIPPED.stat().st_size < 6e6
    assert neural.load(SHIPPED).traits == dataclasses.replace(registry.EDGE_FSM, paper="", summary="")


def test_a_broken_line_is_repaired():
    image, hole = CUP // 4, box(CUP.shape, (100, 150), (120, 136))
    image[125:] += 150
    edges = unhole.repair_edges(image * ~hole[..., None], hole)
    assert edges[122:128, 110:146].any(0).all()
    assert edges[hole].mean() < 0.15


@pytest.mark.parametrize("zoom", [1, 4])
def test_an_unedited_map_gives_the_plain_fill(zoom):
    image, hole = (array.repeat(zoom, 0).repeat(zoom, 1) for array in (CUP, disc((256, 256), 50)))
    edges = unhole.repair_edges(image, hole)
    assert edges[hole].any()
    assert np.array_equal(unhole.inpaint(image, hole, "edge-fsm", edges=edges), unhole.inpaint(image, hole, "edge-fsm"))


def test_a_drawn_line_moves_the_boundary():
    """Dark above and light below. Two maps bend the boundary, one up and one down."""
    image, hole = CUP // 8 + 40, box(CUP.shape, (100, 156), (104, 152))
    image[128:] += 150
    means = []
    for bend in (-10, 10):
        edges, cols = unhole.repair_edges(image, hole) & ~hole, np.arange(104, 152)
        edges[128 + np.rint(bend * np.sin(np.linspace(0, np.pi, 48))).astype(int), cols] = True
        means.append(unhole.inpaint(image, hole, "edge-fsm", edges=edges)[122:134, 120:136].mean())
    assert means[0] > means[1] + 30


def test_rubbing_out_changes_the_fill_and_a_sketch_only_adds():
    edges, plain = unhole.repair_edges(CUP, HOLE), unhole.inpaint(CUP, HOLE, "edge-fsm")
    assert error(unhole.inpaint(CUP, HOLE, "edge-fsm", edges=edges & ~dilate(HOLE, 1)), plain).max() > 0
    assert np.array_equal(unhole.inpaint(CUP, HOLE, "edge-fsm", sketch=HOLE & False), plain)


def test_only_a_method_with_edges_gives_or_takes_them():
    with pytest.raises(unhole.UnholeError, match="auto has no edge map"):
        unhole.inpaint(CUP, HOLE, edges=HOLE)
    with pytest.raises(unhole.UnholeError, match="telea has no edge map"):
        unhole.repair_edges(CUP, HOLE, "telea")
    with pytest.raises(unhole.UnholeError, match="not both"):
        unhole.inpaint(CUP, HOLE, "edge-fsm", edges=HOLE, sketch=HOLE)
