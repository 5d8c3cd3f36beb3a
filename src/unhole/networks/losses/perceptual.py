"""Distances between the features that VGG sees."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import safetensors.torch
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unhole.networks.losses.adversarial import feature_distance
from unhole.networks.recipe import Scalable
from unhole.runtime import WEIGHTS

FIRSTS = ("relu1_1", "relu2_1", "relu3_1", "relu4_1", "relu5_1")


@dataclass(frozen=True)
class Perceiving(Scalable):
    """Options for a paper whose losses use VGG19."""

    vgg19: bool = False  # false for the same layers of VGG16, which the other networks and the metrics use too


def style_distance(fake: Sequence[Tensor], real: Sequence[Tensor]) -> Tensor:
    """Between Gram matrices."""

    def gram(features: Tensor) -> Tensor:
        rows = features.flatten(2)
        return rows @ rows.transpose(1, 2) / rows[0].numel()

    return feature_distance([gram(x) for x in fake], [gram(x) for x in real])


class Lpips(nn.Module):
    """LPIPS 0.1 (Zhang et al. 2018), from the five stages of `Vgg`."""

    def __init__(self, floor: float = 1e-20) -> None:
        """`floor` is added to each squared norm; a loss needs more, to keep its gradient in bounds."""
        super().__init__()
        self.floor = floor
        for name, weights in safetensors.torch.load_file(WEIGHTS / "lpips-vgg.safetensors").items():
            self.register_buffer(name, weights, persistent=False)

    def maps(self, fake: Sequence[Tensor], real: Sequence[Tensor]) -> list[Tensor]:
        """Each stage's distance at each of its cells. LPIPS is the sum of their means."""

        def unit(x: Tensor) -> Tensor:
            return x.float() * (x.float().square().sum(1, keepdim=True) + self.floor).rsqrt()

        heads: list[Any] = [getattr(self, f"stage{index}") for index in range(len(fake))]
        return [((unit(a) - unit(b)).square() * w).sum(1) for a, b, w in zip(fake, real, heads, strict=True)]

    def forward(self, fake: Sequence[Tensor], real: Sequence[Tensor]) -> Tensor:
        """One value an image."""
        return torch.stack([cells.mean((1, 2)) for cells in self.maps(fake, real)]).sum(0)


def pooled(features: Sequence[Tensor]) -> list[Tensor]:
    """VGG's `pool` layers, from its stages."""
    return [F.max_pool2d(x, 2) for x in features]
