"""The defining mechanism of each single-stage network of the review."""

import math

import numpy as np
import pytest
import torch
from networks.kit import network, noise, recipe, square, taught, updates
from scenes import error, photo

from unhole.networks import context_encoder, dmfn, gap_net, gmcnn, old_photo, rfr_net


@torch.no_grad()
def test_the_channel_wise_layer_joins_all_positions_of_one_channel_and_no_others():
    layer, x = network("context-encoder", channelwise=True).middle[0], noise(1, 32, 4, 4)
    nudged = x.clone()
    nudged[0, 5, 1, 2] += 1
    assert (layer(nudged) != layer(x)).sum((0, 2, 3)).tolist() == [16 * (channel == 5) for channel in range(32)]


def test_an_error_in_the_overlap_costs_ten_times_one_in_the_hole():
    hole, image = square(32, 8, 24), torch.zeros(1, 3, 32, 32)
    far, band, centre = (context_encoder.overlapping_l2(square(32, n, n + 1), image, hole) for n in (3, 4, 16))
    assert (far, band / centre) == (0, pytest.approx(10))


def test_confidence_fades_towards_the_middle_of_the_hole():
    hole = square(256, 64, 192)
    weight = gmcnn.confidence(hole)
    assert not weight[hole == 0].any()
    assert weight[0, 0, [64, 128], 128].tolist() == pytest.approx([0.851, 0.495], abs=0.002)


def test_id_mrf_accepts_any_arrangement_of_the_truth_but_not_one_patch_everywhere():
    real = noise(1, 64, 6, 6)
    assert max(gmcnn.id_mrf(fake, real) for fake in (real, real.flip(2, 3))) < 0.02
    assert gmcnn.id_mrf(real[..., :1, :1].expand_as(real), real).item() == pytest.approx(math.log(36), abs=0.01)


def test_gmcnn_has_three_kernels_and_learns_from_pixels_first():
    whole = recipe("gmcnn")
    assert [column[0][0].kernel_size[0] for column in whole.net.columns] == [7, 5, 3]
    first, second = (updates(whole, stage)[-1].terms.keys() for stage in (0, 1))
    assert (first, second - first) == ({"confidence", "valid"}, {"id_mrf", "adversarial"})


@torch.no_grad()
def test_a_fusion_block_without_its_fusion_is_the_identity():
    block, x = dmfn.FusionBlock(8), noise(1, 8, 12, 12)
    assert not torch.allclose(block(x), x, atol=0.1)
    block.fuse.weight.zero_(), block.fuse.bias.zero_()
    assert torch.equal(block(x), x)


def test_guidance_peaks_at_the_worst_pixel_and_is_zero_outside_the_hole():
    image, hole = noise(1, 3, 16, 16), square(16, 4, 12)
    guide = dmfn.guidance(image + 0.1 * hole + square(16, 6, 7), image)
    assert (guide.argmax(), guide.max().item()) == (6 * 16 + 6, pytest.approx(1))
    assert torch.equal(guide > 0, hole > 0)
    assert not dmfn.guidance(image, image).any()


def test_alignment_minds_where_a_feature_is_on_both_axes_and_not_how_strong():
    blob = square(16, 4, 8)
    assert dmfn.alignment(5 * blob, blob) < 1e-9
    assert min(dmfn.alignment(blob.roll(3, axis), blob) for axis in (2, 3)) > 0.05


@torch.no_grad()
def test_the_non_local_block_reads_only_known_cells_and_writes_only_the_hole():
    block, x, hole = old_photo.PartialNonLocal(8), noise(1, 8, 8, 8), square(8, 2, 6)
    block.out.weight.normal_()
    assert torch.equal(block(x, hole) != x, hole.expand_as(x) > 0)
    weights = block.weights(x, hole)
    torch.testing.assert_close(weights.sum(2), torch.ones(1, 64))
    assert not weights[..., hole.flatten() > 0].any()


def test_each_of_old_photos_stages_changes_one_network():
    whole = recipe("old-photo")
    assert [taught(whole, stage) for stage in range(3)] == [{"old"}, {"clean"}, {"mapping"}]


def test_ageing_varies_and_leaves_the_picture_recognisable():
    image = photo((32, 32))
    errors = [error(old_photo.aged(image, np.random.default_rng(seed)), image).mean() for seed in range(20)]
    assert len(set(errors)) > 15
    assert 5 < np.mean(errors) < 30


@torch.no_grad()
def test_each_recurrence_fills_a_ring_six_cells_deep():
    hole = square(96, 8, 88)
    rings = network("rfr-net", recurrences=3).rings((noise(1, 3, 96, 96), 1 - hole))
    for (features, known), first in zip(rings, (9, 15, 21, 27), strict=True):
        assert torch.equal(known, 1 - square(48, first, 48 - first + 1))
        assert first == 9 or not (features * (1 - known)).any()


@torch.no_grad()
def test_attention_averages_with_its_memory_where_a_cell_was_known():
    attention, known, x = rfr_net.ConsistentAttention(4), square(4, 0, 2), noise(2, 4, 4, 4)
    (_, memory), (_, (new, _)) = attention(x[:1], known, None), attention(x[1:], known, None)
    _, (blended, _) = attention(x[1:], torch.ones_like(known), memory)
    torch.testing.assert_close(blended, torch.where(known.view(1, 16, 1) > 0, (memory[0] + new) / 2, new))


@torch.no_grad()
def test_rfr_net_remembers_nothing_from_one_picture_to_the_next():
    net, image, hole = network("rfr-net"), noise(1, 3, 32, 32), square(32, 8, 24)
    assert torch.equal(net(image, hole), net(image, hole))


@torch.no_grad()
def test_self_attention_starts_as_the_identity_and_then_reaches_far():
    block, x = gap_net.SelfAttention(8), noise(1, 8, 16, 16)
    assert torch.equal(block(x), x)
    block.gain.fill_(1)
    assert not torch.equal(block(x + square(16, 12, 16))[..., 0, 0], block(x)[..., 0, 0])


@torch.no_grad()
def test_gap_net_has_five_side_outputs_and_gates_that_can_silence_its_encoder():
    net, image, hole = network("gap-net", 64), noise(1, 3, 64, 64), square(64, 8, 24)
    painted, pyramid = net(image, hole)
    assert [level.shape[2] for level in pyramid] == [2, 4, 8, 16, 32]
    assert not torch.equal(net(-image, hole)[0], painted)
    net.down[0].gate.bias.fill_(-200)
    assert torch.equal(net(-image, hole)[0], net(image, hole)[0])
