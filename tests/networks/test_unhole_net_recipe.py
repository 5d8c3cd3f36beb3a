import pytest
import torch

from unhole.networks import targets, variations
from unhole.networks.muon import Muon, orthogonalised
from unhole.networks.recipe import Moment
from unhole.training.settings import Design


def test_muon_evens_out_singular_values_and_descends():
    torch.manual_seed(0)
    for shape in ((2, 12, 40), (2, 40, 12)):
        values = torch.linalg.svdvals(orthogonalised(torch.randn(shape) * torch.linspace(0.1, 3, shape[2])))
        assert 0.6 < values.min() <= values.max() < 1.25
    kernels = [torch.nn.Parameter(torch.randn(8, 4, 3, 3)) for _ in range(2)]
    optimiser = Muon([{"params": kernels, "lr": 0.1}])
    for _ in range(60):
        optimiser.zero_grad()
        (loss := sum(kernel.square().mean() for kernel in kernels)).backward()
        optimiser.step()
    assert loss < 0.1


def test_the_best_source_of_a_hidden_patch_is_its_known_twin():
    torch.manual_seed(0)
    image, hole = torch.rand(1, 3, 64, 64), torch.zeros(1, 1, 64, 64)
    image[..., 32:56, 32:56], hole[..., 32:56, 32:56] = image[..., :24, 8:32], 1
    wanted = targets.best_sources(image, hole)[0].view(8, 8, 8, 8)
    assert wanted[5, 5, 1, 2] > 0.9
    assert wanted[:, :, 4:7, 4:7].max() < 1e-6


def test_ridges_are_thin_and_on_the_edge():
    image = torch.zeros(1, 3, 32, 48)
    image[..., 20], image[..., 21:] = 0.5, 1
    assert (targets.ridges(image)[0, 0] > 0.05).nonzero()[:, 1].tolist() == [20] * 32


@pytest.mark.parametrize(
    ("progress", "judged", "fooling"), [(0.05, False, False), (0.15, True, False), (0.5, True, True)]
)
def test_from_scratch_the_perceptual_and_adversarial_terms_join_in_turn(progress, judged, fooling):
    design = Design("unhole-net", size=32)
    recipe = design.recipe(design.build(), design.parsed(), 32)
    recipe.initialise()
    (stage,) = recipe.stages()
    taught = [p for optimiser in stage.optimisers().values() for g in optimiser.param_groups for p in g["params"]]
    assert sorted(map(id, taught)) == sorted(map(id, recipe.parameters()))
    hole = torch.zeros(2, 1, 32, 32)
    hole[..., 8:24, 8:24] = 1
    (update,) = stage.step({"image": torch.rand(2, 3, 32, 32), "hole": hole}, Moment(0, progress, 2))
    assert ("critic" in update.optimisers) == ("lpips" in update.terms) == judged
    assert update.loss.isfinite()
    if judged:
        assert bool(torch.autograd.grad(update.loss, update.terms["fool_vgg"])[0].any()) == fooling


@pytest.fixture(scope="module")
def recipe():
    design = Design("unhole-net", size=32)
    return design.recipe(design.build(), design.parsed(), 32)


def test_cudnns_attention_is_off(recipe):
    assert not torch.backends.cuda.cudnn_sdp_enabled()


def test_the_network_sees_the_rim_and_the_critic_sees_a_larger_picture_twice_without_it(recipe, monkeypatch):
    monkeypatch.setattr(variations, "rimmed", lambda image, hole: torch.full_like(image, 7))
    seen, hole = {}, torch.zeros(1, 1, 64, 64)
    hole[..., 8:56, 8:56] = 1
    (stage,) = recipe.stages()
    stage.optimisers()
    with (
        recipe.net.register_forward_pre_hook(lambda _, given: seen.update(shown=given[0])),
        recipe.critic.register_forward_pre_hook(lambda _, given: seen.update(views=given)),
    ):
        (update,) = stage.step({"image": torch.rand(1, 3, 64, 64), "hole": hole}, Moment(0, 0.5, 2))
    fake, real, holes = seen["views"]
    assert (seen["shown"] == 7).all()
    assert fake.shape == real.shape == (2, 3, 28, 28)
    assert holes[1].mean() == pytest.approx(hole.mean().item(), abs=0.02)
    assert real.abs().max() <= 1
    assert torch.equal(fake * (holes == 0), real * (holes == 0))
    assert update.loss.isfinite()
    assert torch.autograd.grad(update.loss, update.terms["weave"])[0] > 0
