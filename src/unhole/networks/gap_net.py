"""GAP-Net: Li et al., a pyramid inpainting network with gated convolution and self-attention, 2022.

A reconstruction from a review's description, which amounts to PEN-Net with a gated encoder, self-attention before its
output and a perceptual loss. Every width and weight is our choice.
"""

import functools

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unhole.networks.layers.attention import cell_scores, transfer_cells
from unhole.networks.layers.basic import conv
from unhole.networks.layers.stack import GatedConv
from unhole.networks.losses.adversarial import feature_distance
from unhole.networks.losses.contest import Terms
from unhole.networks.losses.perceptual import FIRSTS, Perceiving
from unhole.networks.pen_net import PenNet, PenNetRecipe
from unhole.networks.pretrained import VggTaps


class SelfAttention(nn.Module):
    """As in SAGAN (Zhang et al. 2019). Keys and values are pooled to a quarter of the side, to save memory."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.query, self.key, self.value = (conv(channels, c, 1) for c in (channels // 8, channels // 8, channels))
        self.gain = nn.Parameter(torch.zeros(1))

    def forward(self, x: Tensor) -> Tensor:
        keys, values = (F.max_pool2d(layer(x), 4) for layer in (self.key, self.value))
        return x + self.gain * transfer_cells(cell_scores(self.query(x), keys).softmax(2), values, x)


class GapNet(PenNet):
    def __init__(self, options: Perceiving) -> None:
        # PEN-Net's leaky ReLU follows each layer, and a positive gate may as well come before it.
        super().__init__(options, functools.partial(GatedConv, activation=nn.Identity))
        self.before_last = SelfAttention(2 * options.channels(32)[0])


class GapNetRecipe(PenNetRecipe):
    options = Perceiving()
    network = GapNet

    def __init__(self, net: GapNet, options: Perceiving, size: int) -> None:
        super().__init__(net, options, size)
        self.vgg = VggTaps(FIRSTS, vgg19=options.vgg19, raw=True)

    def terms(self, painted: Tensor, pyramid: list[Tensor], image: Tensor, hole: Tensor) -> Terms:
        perceptual = feature_distance(self.vgg(painted), self.vgg(image))
        return super().terms(painted, pyramid, image, hole) | {"perceptual": (0.1, perceptual)}
