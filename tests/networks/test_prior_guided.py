"""The defining mechanism of each network of the review that repairs a contour first."""

import numpy as np
import pytest
import torch
from networks.kit import network, noise, recipe, square, taught, updates
from scenes import disc, photo
from torch.nn.utils import parametrize

from unhole.geometry import dilate
from unhole.methods.canny import canny
from unhole.networks.foreground_aware import contour_loss, outline, salient
from unhole.networks.layers.basic import convolutions
from unhole.networks.layers.edges import edge_planes


def test_a_textured_disc_has_only_its_outline_as_contour_unlike_cannys():
    shape = (128, 128)
    stripes = np.where(np.arange(128)[:, None, None] // 4 % 2, (255, 150, 60), (110, 0, 0))
    image = np.where(disc(shape, 40)[..., None], stripes, (40, 90, 160)).astype(np.uint8)
    contour, rim = (
        outline(torch.from_numpy(salient(image)).float()[None])[0].numpy() > 0,
        disc(shape, 44) & ~disc(shape, 36),
    )
    assert not (contour & ~rim).any()
    assert dilate(contour, 3)[disc(shape, 40) & ~disc(shape, 39)].all()
    assert canny(image / np.float32(255), np.zeros(shape, bool))[disc(shape, 30)].any()


def test_a_wrong_contour_costs_five_times_more_in_the_hole():
    hole = square(16, 8, 16)
    outside, inside = (contour_loss(0.7 * square(16, n, n + 2), 0 * hole, hole) for n in (2, 10))
    assert inside / outside == pytest.approx(5)


def test_the_contours_critic_joins_by_degrees():
    whole = recipe("foreground-aware")
    steps = [updates(whole, 1, progress=progress)[-1] for progress in (0.1, 0.5, 0.9)]
    weights = [((u.loss - u.terms["content"]) / u.terms.get("adversarial", 1)).item() for u in steps]
    assert weights == pytest.approx([0, 0.01, 1], abs=1e-3)


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("foreground-aware", ["detector", "contours", "painter", "painter"]),
        ("edge-connect", ["edges", "painter", "painter"]),
    ],
)
def test_each_stage_changes_one_network(name, parts):
    whole = recipe(name)
    assert [taught(whole, stage) for stage in range(len(whole.stages()))] == [{part} for part in parts]


@pytest.mark.parametrize("name", ["foreground-aware", "edge-connect"])
@torch.no_grad()
def test_lines_drawn_in_the_hole_change_the_fill(name):
    net, hole, line = network(name), square(32, 8, 24), torch.zeros(1, 1, 32, 32)
    line[..., 16, 8:24] = 1
    rest = [0 * hole] * (len(net.inputs) - 3)
    rubbed, drawn = (net.infer(noise(1, 3, 32, 32), hole, sketch, *rest) for sketch in (-hole, 2 * line - hole))
    assert rubbed["edges"][hole > 0].max() <= 0.5 < drawn["edges"][line > 0].max()
    assert not torch.equal(rubbed["painted"] * hole, drawn["painted"] * hole)


@torch.no_grad()
def test_edge_connect_keeps_cannys_edges_round_the_hole_and_finds_none_on_its_outline():
    hole, far = disc((32, 32), 8), ~disc((32, 32), 10)
    assert not edge_planes(np.full((32, 32, 3), 200, np.uint8), hole)["contours"].any()
    contours = edge_planes(photo((32, 32)), hole)["contours"]
    planes = (torch.from_numpy(plane).float()[None, None] for plane in (hole, 0 * hole, contours))
    edges = network("edge-connect").infer(noise(1, 3, 32, 32), *planes)["edges"][0, 0].numpy()
    assert contours[far].any()
    assert np.array_equal(edges[far], contours[far])


def test_edge_connect_has_spectral_norm_on_its_edge_network_but_for_the_last_layer():
    net = network("edge-connect")
    assert [parametrize.is_parametrized(layer) for layer in convolutions(net)] == [True] * 21 + [False] * 23
