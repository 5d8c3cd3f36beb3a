import pytest
import torch

from unhole.networks.layers.basic import pack, unpack
from unhole.networks.unhole_net import UnholeNet


def inputs(batch=1, height=64, width=96):
    torch.manual_seed(0)
    hole = torch.zeros(batch, 1, height, width)
    hole[..., 20:44, 30:60] = 1
    return torch.rand(batch, 3, height, width) * 2 - 1, hole, torch.zeros_like(hole), torch.randn_like(hole)


def test_every_parameter_gets_a_gradient():
    net = UnholeNet()
    out = net(*inputs(batch=2))
    (out["image"].square().mean() + out["edge_logits"].mean()).backward()
    assert [name for name, p in net.named_parameters() if p.grad is None or not p.grad.isfinite().all()] == []


@torch.no_grad()
def test_nan_under_the_mask_has_no_influence():
    net, (image, hole, *rest) = UnholeNet().eval(), inputs()
    assert torch.equal(
        net(image.masked_fill(hole > 0, torch.nan), hole, *rest)["image"], net(image, hole, *rest)["image"]
    )


@torch.no_grad()
def test_a_side_past_the_position_table_is_refused():
    with pytest.raises(ValueError, match="at most 576"):
        UnholeNet().eval()(*inputs(width=608))


def test_packing_stacks_each_block_and_unpacking_undoes_it():
    x = torch.arange(2 * 3 * 4 * 6.0).view(2, 3, 4, 6)
    assert torch.equal(pack(x, 2)[:, 3:6], x[:, :, ::2, 1::2])
    assert torch.equal(unpack(pack(x, 2), 2), x)
