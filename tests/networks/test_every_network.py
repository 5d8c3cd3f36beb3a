"""What every trainable network promises."""

import pytest
import torch

from unhole import UnholeError
from unhole.methods import registry
from unhole.methods.trainable import RECIPES
from unhole.training.settings import Design

SIZE = 64


@pytest.fixture(scope="module", params=RECIPES)
def net(request):
    torch.manual_seed(0)
    scalable = hasattr(Design(request.param).recipe.options, "width")
    return Design(request.param, {"width": 0.125} if scalable else {}, SIZE).build().eval()


@torch.no_grad()
def painted(net, image, hole):
    zeros = torch.zeros_like(hole)
    inputs = [{"image": image, "hole": hole}.get(name, zeros) for name in net.inputs]
    if net.integer:  # its `infer` takes one picture
        return net(*inputs)["image"]
    return net.infer(*inputs)["painted"]


def scene():
    torch.manual_seed(1)
    hole = torch.zeros(2, 1, SIZE, 2 * SIZE)
    hole[0, :, 10:40, 20:70], hole[1, :, 30:, 90:] = 1, 1
    return torch.rand(2, 3, SIZE, 2 * SIZE) * 2 - 1, hole


def test_what_lies_under_the_mask_has_no_influence(net):
    image, hole = scene()
    assert torch.equal(painted(net, image.masked_fill(hole > 0, torch.nan), hole), painted(net, image, hole))


def test_what_lies_round_it_has(net):
    image, hole = scene()
    assert not torch.equal(painted(net, image, hole) * hole, painted(net, -image, hole) * hole)


@pytest.mark.parametrize("value", [0, 1])
def test_an_empty_or_full_mask_gives_finite_output(net, value):
    image, hole = scene()
    result = painted(net, image, hole.fill_(value))
    assert result.shape == image.shape
    assert result.isfinite().all()


def test_a_batch_gives_what_its_pictures_give_alone(net):
    image, hole = scene()
    alone = torch.cat([painted(net, image[i : i + 1], hole[i : i + 1]) for i in range(2)])
    torch.testing.assert_close(painted(net, image, hole), alone, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("name", sorted(RECIPES.keys() - registry.METHODS.keys()))
def test_asking_for_one_without_weights_gives_the_command_that_trains_it(name):
    with pytest.raises(UnholeError, match=f"unhole train {name} --data"):
        registry.find(name)


@pytest.mark.parametrize(
    ("design", "part", "count"),
    [
        (Design("edge-fsm"), "edges", 10_761_089),
        (Design("edge-fsm"), "painter", 54_944_771),
        (Design("edge-fsm", {"fsm": False}), "painter", 54_420_483),
        (Design("global-local"), "", 6_072_131),
        (Design("pconv"), "", 25_779_796),
        (Design("pconv", size=512), "", 32_859_732),
        (Design("pen-net"), "", 10_231_538),
        (Design("context-encoder"), "", 71_130_531 + 65_728),  # and the doubling that paints the whole square
        (Design("gmcnn"), "", 12_561_891),
        (Design("dmfn"), "", 9_037_443),
        (Design("old-photo"), "", 2 * 872_131 + 51_344_704),
        (Design("rfr-net"), "", 31_224_065),
        (Design("gap-net"), "", 14_165_411),
        (Design("contextual-attention"), "", 3_601_542),
        (Design("gated-conv"), "", 4_052_478),
        (Design("gated-conv", {"sketch": True}), "", 4_053_678),
        (Design("pepsi"), "", 3_655_347),
        (Design("cra"), "", 2_722_791),
        (Design("coherent-attention"), "", 132_111_750),
        (Design("mprnet"), "", 3_638_329),
        (Design("foreground-aware"), "contours", 4_056_842),
        (Design("foreground-aware"), "painter", 4_057_278),
        (Design("edge-connect"), "", 21_535_684),
    ],
)
def test_the_full_network_has_the_published_layers(design, part, count):
    with torch.device("meta"):
        assert sum(p.numel() for p in design.build().get_submodule(part).parameters()) == count
