"""Layers and losses that several papers use."""

import pytest
import safetensors.torch
import torch
import torch.nn.functional as F
from networks.kit import noise, recipe, square, updates

from unhole.networks import pretrained
from unhole.networks.layers.attention import patch_weights, propagated, transfer_patches
from unhole.networks.layers.basic import box_resized, convolutions
from unhole.networks.layers.discriminators import SpectralHalvings
from unhole.networks.layers.stack import GatedConv
from unhole.networks.losses.adversarial import relativistic, squares_critic
from unhole.networks.losses.wasserstein import gradient_penalty


@torch.no_grad()
def test_gates_are_soft_and_differ_by_channel_and_an_open_one_leaves_a_plain_convolution():
    layer, x = GatedConv(3, 4), noise(1, 3, 8, 8)
    plain = F.elu(layer.features(x))
    gates = layer(x) / plain
    assert 0 < gates.min() < gates.max() < 1
    assert gates.std(1).min() > 0.001
    layer.gate.bias.fill_(50)
    assert torch.equal(layer(x), plain)


@pytest.mark.parametrize(
    ("gate", "shape"), [("full", (8, 4, 3, 3)), ("single", (1, 4, 3, 3)), ("pointwise", (8, 4, 1, 1))]
)
def test_each_kind_of_gate_halves_and_learns(gate, shape):
    layer = GatedConv(4, 8, stride=2, gate=gate).to(memory_format=torch.channels_last)
    result = layer(noise(4, 4, 64, 64).contiguous(memory_format=torch.channels_last))
    result.sum().backward()
    assert (result.shape, convolutions(layer.gate)[0].weight.grad.shape) == ((4, 8, 32, 32), shape)


def test_a_patch_attends_to_its_known_copy_and_never_to_the_hole():
    features, hole = noise(1, 8, 10, 10), square(10, 5, 8)
    features[..., 5:8, 5:8] = features[..., 1:4, 0:3]
    assert patch_weights(features, hole, 3)[0, 66].argmax() == 21
    for spread in (False, True):
        assert not patch_weights(features, hole, 3, spread=spread)[..., square(10, 4, 9).flatten() > 0].any()


def test_a_score_spreads_to_the_pairs_that_are_shifted_alike():
    scores = torch.zeros(1, 5, 6, 5, 6)
    scores[0, 1, 1, 3, 4] = 1
    spread = propagated(scores.view(1, 30, 30), torch.zeros(1, 1, 5, 6)).view(5, 6, 5, 6)
    assert spread.nonzero().tolist() == [[1 + y, 1 + x, 3 + y, 4 + x] for y in (-1, 0, 1) for x in (-1, 0, 1)]


@pytest.mark.parametrize("stride", [1, 4, 8])
def test_one_set_of_weights_moves_patches_at_any_scale(stride):
    features, one_cell_down = noise(1, 3, 8 * stride, 6 * stride), torch.eye(48).roll(6, 1)[None]
    moved = transfer_patches(one_cell_down, features, stride)[..., stride : 6 * stride, stride:-stride]
    torch.testing.assert_close(moved, features[..., 2 * stride : 7 * stride, stride:-stride])


def test_a_box_resize_takes_means_and_at_its_own_size_changes_nothing():
    x = noise(1, 3, 8, 24)
    torch.testing.assert_close(box_resized(x, 4), F.avg_pool2d(x, (2, 6)))
    assert torch.equal(box_resized(x[..., :8], 8), x[..., :8])


@torch.no_grad()
def test_sn_patchgan_gives_a_map_of_verdicts_from_weights_of_unit_norm():
    critic = SpectralHalvings(4, 256, [4, 4, 8, 8, 8, 8])
    assert critic(noise(1, 4, 256, 256)).shape == (1, 8, 4, 4)
    for layer in convolutions(critic):
        *_, weight = (layer.weight for _ in range(100))
        assert torch.linalg.matrix_norm(weight.flatten(1), 2).item() == pytest.approx(1, abs=0.01)


def test_the_gradient_penalty_measures_the_slope_in_the_hole_alone():
    real, hole = noise(2, 1, 8, 8), square(8, 0, 2)
    penalties = [gradient_penalty(lambda x, s=slope: s * x.sum((1, 2, 3)), real, -real, hole) for slope in (0.5, 2)]
    assert penalties == [0, 9]


def test_wasserstein_critics_take_five_steps_to_the_generators_one():
    whole = recipe("contextual-attention")
    turns = [[update.optimisers[0] for update in updates(whole, step=step)] for step in (0, 1, 4, 5)]
    assert turns == [["critic", "generator"], ["critic"], ["critic"], ["critic", "generator"]]


def test_the_relativistic_loss_sees_only_differences_and_least_squares_wants_one_and_zero():
    high, low = noise(4) + 3, noise(5)
    torch.testing.assert_close(relativistic(high + 9, low + 9), relativistic(high, low))
    assert relativistic(high, low) < 0.2 < 2 < relativistic(low, high)
    assert squares_critic(torch.ones(3), torch.zeros(3)) == 0 < squares_critic(torch.zeros(3), torch.ones(3))


def test_vgg16_gives_its_last_layer_of_a_stage_where_vgg19_has_more():
    image = noise(1, 3, 16, 16)
    taps = pretrained.VggTaps(["relu1_1", "relu2_2", "relu3_4"], vgg19=False)(image)
    stages = pretrained.Vgg(stages=3)(image)
    assert [torch.equal(a, b) for a, b in zip(taps, stages, strict=True)] == [False, True, True]


def test_vgg19_is_read_from_its_own_file_by_torchvisions_numbers(tmp_path, monkeypatch):
    """The file is a stand-in, in which each convolution gives its own number."""
    weights, cin, number = {}, 3, 0
    for width in (64, 64, "pool", 128, 128, "pool", 256, 256, 256, 256):
        if width != "pool":
            weights[f"features.{number}.weight"] = torch.zeros(width, cin, 3, 3)
            weights[f"features.{number}.bias"], cin = torch.full((width,), float(number)), width
        number += 1 if width == "pool" else 2
    safetensors.torch.save_file(weights, tmp_path / "file")
    monkeypatch.setattr(pretrained, "download", {"timm/vgg19.tv_in1k": tmp_path / "file"}.get)
    taps = pretrained.VggTaps(["relu2_1", "relu3_2", "relu3_4"], vgg19=True)(noise(1, 3, 8, 8))
    assert [x.mean() for x in taps] == [5, 12, 16]
