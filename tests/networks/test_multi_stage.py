"""The defining mechanism of each multi-stage network of the review."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from networks.kit import network, noise, recipe, square, updates
from scenes import box

from unhole.networks import cra, mprnet, pepsi
from unhole.networks.coherent_attention import coherent_attention
from unhole.networks.contextual_attention import ContextualAttentionRecipe
from unhole.networks.layers.basic import to_tokens


def test_the_discount_falls_by_one_factor_for_each_pixel_inwards():
    discount = ContextualAttentionRecipe.annotate(None, box((16, 16), (3, 13), (3, 13)))["discount"]
    for line in (discount[8], np.diagonal(discount)):
        assert line[2:8].tolist() == pytest.approx([0, 1, 0.9, 0.81, 0.729, 0.6561])


@torch.no_grad()
def test_a_sketch_counts_only_in_the_hole():
    net, image, hole = network("gated-conv", sketch=True), noise(1, 3, 32, 32), square(32, 8, 24)
    plain, inside, outside = (net.infer(image, hole, sketch)["painted"] for sketch in (0 * hole, hole, 1 - hole))
    assert (torch.equal(inside, plain), torch.equal(outside, plain)) == (False, True)
    assert (net.traits("", 32).sketch, network("gated-conv").traits("", 32).sketch) == (True, False)


def test_a_guided_network_learns_from_the_edges_in_its_hole():
    whole = recipe("gated-conv", sketch=True)
    updates(whole)[-1].loss.backward()
    assert whole.net.stages.coarse[0].features.weight.grad[:, 3].any()


def test_pepsis_one_decoder_runs_twice_in_training_and_once_after():
    whole, calls = recipe("pepsi"), []
    whole.net.decoder.register_forward_hook(lambda *_: calls.append(1))
    whole.net.infer(noise(1, 3, 32, 32), square(32, 8, 24))
    assert len(calls) == 1
    assert "coarse" in updates(whole)[-1].terms
    assert len(calls) == 3
    assert "coarse" not in updates(whole, progress=1)[-1].terms


def test_pepsi_prefers_an_exact_copy_to_a_scaled_one():
    features = noise(1, 8, 10, 10)
    features[..., :3, :3], features[..., :3, 6:9] = 5 * features[..., 6:9, 6:9], features[..., 6:9, 6:9]
    weights = pepsi.distance_weights(features, square(10, 6, 9))[0, 77]
    assert weights.argmax() == 17
    assert weights[11] < 1e-6


def test_a_tile_gets_exactly_its_sources_residual():
    residual = noise(1, 3, 12, 20)
    assert torch.equal(cra.aggregated(torch.eye(16).roll(4, 1)[None], residual, 4), residual.roll(-3, 2))


@torch.no_grad()
def test_cra_runs_at_one_size_and_only_aggregation_brings_back_the_finest_detail(monkeypatch):
    net, sizes, hole = network("cra", 128), [], square(512, 200, 312)
    net.down[0].register_forward_pre_hook(lambda _, inputs: sizes.append(inputs[0].shape[2:]))
    board = ((torch.arange(512)[:, None] + torch.arange(512)) % 2 - 0.5).expand(1, 3, 512, 512)

    def contrast():
        return (4 * net.infer(board, hole)["painted"] * board)[..., 200:312, 200:312].mean().item()

    assert contrast() == pytest.approx(1, abs=0.02)
    monkeypatch.setattr(cra, "aggregated", lambda weights, residual, cells: 0 * residual)
    assert contrast() == pytest.approx(0, abs=0.02)
    net.infer(board[..., :64, :96], hole[..., :64, :96])
    assert sizes == [(128, 128)] * 3


def test_coherent_attention_follows_the_papers_recurrence():
    x, hole = noise(1, 8, 6, 6) + 0.3, square(6, 2, 5)
    cells, inside = to_tokens(x)[0], hole.flatten() > 0
    wanted, last = cells.clone(), None
    for index in inside.nonzero()[:, 0]:
        likeness, best = F.cosine_similarity(cells[index], cells[~inside]).max(0)
        adjacent = 0 if last is None else F.cosine_similarity(cells[index], last, 0).clamp_min(0)
        wanted[index] = last = (likeness * cells[~inside][best] + (adjacent * last if adjacent else 0)) / (
            adjacent + likeness
        )
    torch.testing.assert_close(to_tokens(coherent_attention(x, hole))[0], wanted)


@pytest.mark.parametrize(("column", "matters"), [(2, True), (4, False)])
def test_a_cell_depends_on_the_one_filled_before_it_and_not_the_one_after(column, matters):
    x, hole = noise(1, 8, 6, 6).abs(), square(6, 2, 5)
    changed = x.clone()
    changed[..., 2, column] = x[..., 5, 0]
    assert torch.equal(*(coherent_attention(y, hole)[..., 2, 3] for y in (x, changed))) != matters


@torch.no_grad()
def test_mprnets_first_stage_sees_half_of_the_picture_and_its_last_all():
    net, image, hole = network("mprnet"), noise(1, 3, 32, 48), torch.zeros(1, 1, 32, 48)
    before, after = net(image, hole), net(torch.cat([image[:, :, :16], -image[:, :, 16:]], 2), hole)
    assert [stage.shape for stage in before] == [image.shape] * 3
    assert [torch.equal(a[:, :, :16], b[:, :, :16]) for a, b in zip(before, after, strict=True)] == [True, False, False]


@torch.no_grad()
def test_supervised_attention_paints_a_correction_to_its_input():
    module, image = mprnet.SupervisedAttention(4), noise(1, 3, 8, 8)
    module.paint.weight.zero_()
    assert torch.equal(module(noise(1, 4, 8, 8), image)[1], image)


def test_the_laplacian_keeps_fine_detail_and_drops_flat_colour():
    stripes = (torch.arange(16) % 2 - 0.5).expand(1, 3, 16, 16)
    torch.testing.assert_close(mprnet.laplacian(stripes + 3), stripes)
