import functools

import pytest
import torch
from networks import kit

from unhole.networks.edge_fsm import guidance
from unhole.networks.layers.attention import nearest_known, self_arrangement
from unhole.networks.layers.basic import convolutions, to_tokens
from unhole.networks.layers.discriminators import PatchDiscriminator
from unhole.networks.layers.edges import steered
from unhole.networks.layers.translator import DilatedResidual
from unhole.networks.losses.adversarial import feature_distance
from unhole.networks.recipe import Moment

recipe = functools.partial(kit.recipe, "edge-fsm")


def maps():
    torch.manual_seed(0)
    hole = torch.zeros(1, 1, 6, 8)
    hole[..., 2:5, 3:7] = 1
    return torch.rand(1, 16, 6, 8), torch.rand(1, 16, 6, 8), hole


def batch():
    hole = torch.zeros(2, 1, 32, 32)
    hole[..., 8:24, 8:24] = 1
    edges = (torch.rand_like(hole) > 0.9).float()
    return {"image": torch.rand(2, 3, 32, 32) * 2 - 1, "hole": hole, "contours": edges, "true_edges": edges}


def test_the_hole_gets_exact_copies_of_known_features_and_the_rest_zero():
    encoded, decoded, hole = maps()
    moved, inside = to_tokens(self_arrangement(encoded, decoded, hole))[0], hole.flatten() > 0
    assert (moved[inside, None] == to_tokens(encoded)[0, ~inside]).all(2).any(1).all()
    assert not moved[~inside].any()
    assert not self_arrangement(encoded, decoded, torch.ones_like(hole)).any()


def test_the_match_is_by_cosine_and_never_in_the_hole():
    encoded, decoded, hole = maps()
    encoded[..., 2, 3] = encoded[..., 5, 1]
    encoded[..., 0, 0] *= 100
    decoded[..., 3, 4] = 3 * encoded[..., 5, 1]
    assert nearest_known(decoded, encoded, hole).view(6, 8)[3, 4] == 5 * 8 + 1


def test_the_gradient_counts_how_often_a_cell_was_chosen():
    encoded, decoded, hole = maps()
    self_arrangement(encoded.requires_grad_(), decoded.requires_grad_(), hole).sum().backward()
    chosen = nearest_known(decoded, encoded, hole)[0, hole.flatten() > 0]
    assert torch.equal(encoded.grad[0, 0].flatten(), torch.bincount(chosen, minlength=48).float())
    assert decoded.grad is None


def test_guidance_looks_only_at_the_hole():
    encoded, decoded, hole = maps()
    assert guidance(decoded, encoded, hole) == guidance(decoded + 5 * (1 - hole), encoded, hole) > 0
    assert guidance(torch.where(hole > 0, encoded, decoded), encoded, hole) == 0


def test_the_discriminator_is_the_papers_patchgan():
    with torch.device("meta"):
        critic = PatchDiscriminator(2, (64, 128, 256, 512))
        assert [x.shape[2] for x in critic(torch.zeros(1, 2, 256, 256))] == [128, 64, 32, 31, 30]
    assert sum(p.numel() for p in critic.parameters()) == 2_762_752


def test_feature_matching_sums_layers_and_leaves_the_real_side_alone():
    real = [torch.ones(3, requires_grad=True), torch.ones(50, requires_grad=True)]
    assert feature_distance(real, real) == 0
    distance = feature_distance([torch.zeros(3), torch.zeros(50)], real)
    assert (distance, distance.requires_grad) == (2, False)


def test_the_edge_generator_has_eight_dilated_blocks_and_spectral_norm_throughout():
    edges = recipe().net.edges
    assert [m.body[0].dilation for m in edges.modules() if isinstance(m, DilatedResidual)] == [(2, 2)] * 8
    for layer in convolutions(edges):
        weight = layer.weight.transpose(0, 1) if layer.transposed else layer.weight
        assert torch.linalg.matrix_norm(weight.flatten(1), 2).item() == pytest.approx(1, abs=0.1)


def test_the_default_recipe_is_the_papers():
    stages = recipe().stages()
    assert [stage.batch for stage in stages] == [8, 4, 4]
    for stage in (stages[0], stages[2]):
        settings = {name: (o.defaults["lr"], o.defaults["betas"]) for name, o in stage.optimisers().items()}
        assert settings == {"generator": (1e-4, (0, 0.9)), "critic": (1e-5, (0, 0.9))}
        assert [stage.rate(Moment(0, progress, 8), "generator") for progress in (0, 0.99)] == [1, 0.1]


@pytest.mark.parametrize(
    ("index", "part", "terms"),
    [
        (0, "edges", {"adversarial", "feature_matching"}),
        (1, "painter", {"reconstruction", "guidance", "adversarial"}),
        (2, "painter", {"reconstruction", "guidance", "adversarial"}),
    ],
)
def test_each_stage_teaches_all_of_one_network_and_none_of_the_other(index, part, terms):
    whole = recipe()
    update = next(whole.stages()[index].step(batch(), Moment(0, 0, 2)))
    update.loss.backward()
    assert update.terms.keys() == terms
    for name, parameter in whole.net.named_parameters():
        assert (parameter.grad is not None) == name.startswith(part), name


def test_the_ablations_remove_their_parts():
    plain = recipe(edges=False)
    assert (plain.net.inputs, [stage.name for stage in plain.stages()]) == (["image", "hole"], ["image"])
    joined = [recipe(fsm=fsm).net.painter.up[2][0].in_channels for fsm in (True, False)]
    assert joined == [3 * 16, 2 * 16]


@torch.no_grad()
def test_known_edges_stay_and_a_drawn_line_steers_the_fill():
    net, given = recipe().net.eval(), batch()
    image, hole, contours, line = given["image"], given["hole"], given["contours"], torch.zeros(2, 1, 32, 32)
    plain = net.infer(image, hole, line, contours)
    assert torch.equal(plain["edges"][..., :7, :], contours[..., :7, :])
    assert not torch.equal(net.infer(image, hole, -hole, contours)["painted"], plain["painted"])


def test_an_edited_map_changes_only_what_was_edited():
    edges = torch.tensor([[[[0.9, 0.2, 0.1, 0.3, 0.1, 0.8]]]])
    assert torch.equal(steered(edges, 2 * (edges > 0.5) - 1), edges)
    edited = steered(edges, torch.tensor([[[[1, 1, -1, 1, -1, -1]]]]))
    assert edited.flatten().tolist() == pytest.approx([0.9, 0.2, 0.1, 1, 0.1, 0])
