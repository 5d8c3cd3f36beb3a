"""The defining mechanism of each of Edge+FSM's baselines."""

import pytest
import torch
import torch.nn.functional as F
from networks.kit import recipe, square

from unhole.networks.layers.attention import patch_weights, transfer_patches
from unhole.networks.layers.basic import convolutions
from unhole.networks.layers.discriminators import half_crops, hole_centres
from unhole.networks.layers.partial import PartialConv
from unhole.networks.losses.perceptual import style_distance
from unhole.networks.losses.pixel import total_variation
from unhole.networks.recipe import Moment


def test_global_local_sees_far_only_by_dilation():
    net = recipe("global-local", 64, width=0.125).net.double().eval()

    def reach():
        image = torch.rand(1, 3, 32, 256, dtype=torch.double, requires_grad=True)
        net(image, torch.zeros_like(image[:, :1]))[..., 16, 50].sum().backward()
        return bool(image.grad[..., 150:].any())

    assert reach()
    for layer in convolutions(net):
        if layer.dilation != (1, 1):
            layer.dilation = layer.padding = (1, 1)
    assert not reach()


def test_global_local_trains_its_critic_alone_between_the_other_stages():
    batch = {"image": torch.rand(2, 3, 64, 64), "hole": square(64, 10, 30, 2)}
    taught = [
        [u.optimisers[0] for u in stage.step(batch, Moment(0, 0, 2))]
        for stage in recipe("global-local", 64, width=0.125).stages()
    ]
    assert taught == [["generator"], ["critic"], ["critic", "generator"]]


def test_the_local_crop_is_at_each_pictures_own_hole():
    hole = torch.cat([square(64, 0, 3), square(64, 40, 44)])
    crops = half_crops(hole, hole_centres(hole))
    assert crops.shape == (2, 1, 32, 32)
    assert crops.sum((1, 2, 3)).tolist() == [9, 16]


@torch.no_grad()
def test_a_partial_convolution_is_a_plain_one_where_all_is_known():
    layer, x = PartialConv(3, 5), torch.rand(1, 3, 9, 9)
    torch.testing.assert_close(layer((x, 1 - square(9, 0, 0)))[0][..., 1:-1, 1:-1], F.conv2d(x, layer.conv.weight))


@torch.no_grad()
def test_a_partial_convolution_makes_up_for_what_is_missing_and_shrinks_the_hole():
    layer, known = PartialConv(5, 2, 5, bias=True), 1 - square(20, 4, 16)
    layer.conv.weight.fill_(0.1)
    layer.bias.fill_(1)
    y, now = layer((torch.ones(1, 3, 20, 20), known), (torch.ones(1, 2, 20, 20), 1 - square(20, 2, 18)))
    assert torch.equal(now, 1 - square(20, 6, 14))
    torch.testing.assert_close(y, (13.5 * now).expand_as(y))


def test_pconv_fine_tunes_with_its_encoders_batch_norm_frozen():
    whole = recipe("pconv")
    optimiser = whole.stages()[1].optimisers()["generator"]
    encoder, decoder = whole.net.down[1].after[0], whole.net.up[1].after[0]
    taught = {id(p) for p in optimiser.param_groups[0]["params"]}
    assert [(norm.training, id(norm.weight) in taught) for norm in (encoder, decoder)] == [(False, False), (True, True)]


def test_style_ignores_where_features_lie_and_variation_what_is_far_from_the_hole():
    x = torch.rand(1, 4, 8, 8)
    assert style_distance([x], [x.flip(2)]) < 1e-6 < style_distance([x], [x.flip(1)])
    assert total_variation(square(16, 0, 4), square(16, 8, 12)) == 0 < total_variation(*[square(16, 8, 12)] * 2)


def test_attention_takes_only_from_patches_free_of_hole_or_else_the_least_masked():
    deep, hole = torch.rand(1, 8, 8, 8), square(8, 2, 5)
    weights = patch_weights(deep, hole, 3)
    torch.testing.assert_close(weights.sum(2), torch.ones(1, 64))
    assert not weights[..., square(8, 1, 6).flatten() > 0].any()
    assert patch_weights(deep, 1 - square(8, 0, 1), 3)[0, :, 0].tolist() == [1] * 64


def test_transfer_copies_the_shallow_patch_that_the_weights_choose():
    shallow = torch.rand(1, 3, 16, 16)
    one_cell_down = torch.eye(64).roll(8, 1)[None]
    torch.testing.assert_close(transfer_patches(one_cell_down, shallow)[..., 1:13, 1:15], shallow[..., 3:15, 1:15])


@pytest.mark.parametrize("level", range(5))
def test_each_level_of_pen_nets_pyramid_is_taught(level):
    whole = recipe("pen-net", 64, width=0.125)
    batch = {"image": torch.rand(1, 3, 64, 64), "hole": square(64, 10, 30)}
    *_, update = whole.stages()[0].step(batch, Moment(0, 0, 1))
    update.loss.backward()
    assert whole.net.heads[level].weight.grad.any()
