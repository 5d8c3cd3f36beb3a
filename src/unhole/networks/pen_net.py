"""Zeng, Fu, Chao and Guo, "Learning Pyramid-Context Encoder Network for High-Quality Image Inpainting", 2019.

From deep to shallow, each filled feature map tells the next which of its patches to copy into the hole. Every level of
the decoder must also give a picture of its own.
"""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import ClassVar

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unhole.networks.layers.attention import patch_weights, transfer_patches
from unhole.networks.layers.basic import blanked, composite, conv, dilated, shrunk
from unhole.networks.layers.discriminators import PatchDiscriminator
from unhole.networks.losses.adversarial import hinge_critic, hinge_generator
from unhole.networks.losses.contest import Terms, adams
from unhole.networks.losses.pixel import weighted_l1
from unhole.networks.recipe import Batch, Moment, Network, Recipe, Scalable, Stage, Update


class AttentionTransfer(nn.Module):
    """The attention transfer network. The deepest one matches single cells, and does not refine."""

    def __init__(self, channels: int, deepest: bool) -> None:
        super().__init__()
        self.size = 1 if deepest else 3
        self.refine = nn.ModuleList(dilated(channels, channels // 4, d) for d in (() if deepest else (1, 2, 4, 8)))

    def forward(self, shallow: Tensor, deep: Tensor, deep_hole: Tensor) -> Tensor:
        moved = transfer_patches(patch_weights(deep, deep_hole, self.size), shallow)
        return F.relu(torch.cat([layer(moved) for layer in self.refine], 1)) if self.refine else moved


class PenNet(Network):
    multiple, unexported = 64, ("heads",)

    def __init__(self, options: Scalable, layer: Callable[[int, int, int, int], nn.Module] = conv) -> None:
        super().__init__()
        *widths, deepest = options.channels(32, 64, 128, 256, 512, 512)
        self.down = nn.ModuleList(layer(a, b, 3, 2) for a, b in itertools.pairwise((4, *widths, deepest)))
        self.transfers = nn.ModuleList(AttentionTransfer(width, n == 4) for n, width in enumerate(widths))
        self.up = nn.ModuleList(
            conv(a, b) for a, b in zip([2 * w for w in widths[1:]] + [deepest], widths, strict=True)
        )
        self.heads = nn.ModuleList(conv(2 * width, 3, 1) for width in widths)
        self.before_last: nn.Module = nn.Identity()
        self.last = nn.Sequential(conv(2 * widths[0], widths[0]), nn.ReLU(), conv(widths[0], 3))

    def forward(self, image: Tensor, hole: Tensor) -> tuple[Tensor, list[Tensor]]:
        """The painted image, and the pyramid of smaller ones, smallest first."""
        x = torch.cat([blanked(image, hole, 1), hole], 1)
        *encoded, x = [x := F.leaky_relu(layer(x), 0.2) for layer in self.down]
        x = filled = F.relu(x)
        pyramid = []
        for level in reversed(range(len(encoded))):
            filled = self.transfers[level](encoded[level], filled, shrunk(hole, 4 << level))
            x = torch.cat([F.relu(self.up[level](_doubled(x))), filled], 1)
            pyramid.append(self.heads[level](x).float().tanh())
        return self.last(_doubled(self.before_last(x))).float().tanh(), pyramid

    def infer(self, image: Tensor, hole: Tensor) -> dict[str, Tensor]:
        return {"painted": self(image, hole)[0]}


class PenNetRecipe(Recipe):
    options = Scalable()
    network: ClassVar[type[PenNet]] = PenNet
    steps = 500_000
    multiple = 64

    def __init__(self, net: PenNet, options: Scalable, size: int) -> None:
        super().__init__(net, options, size)
        self.critic = PatchDiscriminator(3, options.channels(64, 128, 256, 512), size=5)

    def stages(self) -> list[Stage]:
        return [Stage("train", 1, 16, functools.partial(adams, self.net, self.critic, 1e-4), self._step)]

    def _step(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        image, hole = batch["image"], batch["hole"]
        painted, pyramid = self.net(image, hole)
        filled = composite(painted, image, hole)
        on_real, on_fake = self.critic(torch.cat([image, filled.detach()]))[-1].chunk(2)
        yield Update.of("critic", critic=(1, hinge_critic(on_real, on_fake)))
        fooled = hinge_generator(self.critic(filled)[-1])
        yield Update.of("generator", **self.terms(painted, pyramid, image, hole), adversarial=(0.1, fooled))

    def terms(self, painted: Tensor, pyramid: list[Tensor], image: Tensor, hole: Tensor) -> Terms:
        small = [F.l1_loss(level, F.adaptive_avg_pool2d(image, level.shape[2])) for level in pyramid]
        return {
            "hole": (6, weighted_l1(painted, image, hole, by_area=True)),
            "valid": (1, weighted_l1(painted, image, 1 - hole, by_area=True)),
            "pyramid": (0.5, torch.stack(small).sum()),
        }


def _doubled(x: Tensor) -> Tensor:
    return F.interpolate(x, scale_factor=2.0, mode="bilinear", align_corners=True)
