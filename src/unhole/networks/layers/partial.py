"""Partial convolution (Liu et al. 2018)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unhole.networks.layers.basic import conv

Masked = tuple[Tensor, Tensor]  # features, and one channel that is 1 where they are known


class PartialConv(nn.Module):
    """A convolution of the known inputs alone, scaled up by how few they are. Padding is not known."""

    def __init__(self, cin: int, cout: int, size: int = 3, stride: int = 1, *, bias: bool = False) -> None:
        super().__init__()
        self.size, self.stride = size, stride
        self.conv = conv(cin, cout, size, stride, bias=False)
        self.bias = nn.Parameter(torch.zeros(cout, 1, 1)) if bias else None

    def forward(self, *parts: Masked) -> Masked:
        """The parts are joined, each with its own mask. The output is known wherever any input was."""
        x = torch.cat([features * known.to(features.dtype) for features, known in parts], 1)
        count = torch.cat([known * features.shape[1] for features, known in parts], 1).sum(1, keepdim=True)
        share = F.avg_pool2d(count, self.size, self.stride, self.size // 2) / self.conv.in_channels
        known = (share > 0).float()
        y = self.conv(x)
        y = y * (known / share.clamp_min(1e-8)).to(y.dtype)
        return y if self.bias is None else y + self.bias * known, known


class PartialBlock(nn.Module):
    """A partial convolution, then layers that know nothing of masks."""

    def __init__(self, layer: PartialConv, *after: nn.Module) -> None:
        super().__init__()
        self.layer, self.after = layer, nn.Sequential(*after)

    def forward(self, *parts: Masked) -> Masked:
        x, known = self.layer(*parts)
        return self.after(x), known
