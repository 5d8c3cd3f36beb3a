"""Liu et al., "Image Inpainting for Irregular Holes Using Partial Convolutions", 2018.

A U-Net whose convolutions read only known pixels, so that the hole closes layer by layer. It has no discriminator.
"""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.optim import Adam, Optimizer

from unhole.errors import UnholeError
from unhole.networks.layers.basic import blanked, composite, imagenet_scale, standardised
from unhole.networks.layers.partial import Masked, PartialConv
from unhole.networks.losses.adversarial import feature_distance
from unhole.networks.losses.perceptual import pooled, style_distance
from unhole.networks.losses.pixel import total_variation, weighted_l1
from unhole.networks.pretrained import Vgg
from unhole.networks.recipe import Batch, Moment, Network, Recipe, Scalable, Stage, Update

WIDTHS, KERNELS = (64, 128, 256, 512, 512, 512, 512, 512), (7, 5, 5, 3, 3, 3, 3, 3)


@dataclass(frozen=True)
class Options(Scalable):
    levels: int = 0  # 0 to halve down to about 2 × 2: seven at 256 px, eight at 512

    def fitted(self, size: int) -> "Options":
        most = min((size & -size).bit_length() - 1, size.bit_length() - 2, len(WIDTHS))
        if self.levels and not 2 <= self.levels <= most:
            raise UnholeError(f"With a size of {size}, levels must be from 2 to {most}.")
        return self.replace(levels=self.levels or most)


class Block(nn.Module):
    def __init__(self, layer: PartialConv, *after: nn.Module) -> None:
        super().__init__()
        self.layer, self.after = layer, nn.Sequential(*after)

    def forward(self, *parts: Masked) -> Masked:
        x, known = self.layer(*parts)
        return self.after(x), known


class PConv(Network):
    def __init__(self, options: Options) -> None:
        super().__init__()
        self.multiple, self.down, self.up = 2**options.levels, nn.ModuleList(), nn.ModuleList()
        widths = options.channels(*WIDTHS[: options.levels])
        self.down.append(Block(PartialConv(3, widths[0], KERNELS[0], 2), nn.ReLU()))
        self.up.append(Block(PartialConv(widths[0] + 3, 3, bias=True)))
        for outer, inner, size in zip(widths, widths[1:], KERNELS[1:], strict=False):
            self.down.append(Block(PartialConv(outer, inner, size, 2), nn.BatchNorm2d(inner), nn.ReLU()))
            self.up.append(Block(PartialConv(inner + outer, outer), nn.BatchNorm2d(outer), nn.LeakyReLU(0.2)))

    def forward(self, image: Tensor, hole: Tensor) -> Tensor:
        skips = [(standardised(blanked(image, hole, 0)), 1 - hole)]
        for block in self.down:
            skips.append(block(skips[-1]))
        x = skips.pop()
        for block in reversed(self.up):
            x = block(tuple(F.interpolate(part, scale_factor=2.0) for part in x), skips.pop())
        mean, deviation = imagenet_scale(image)
        return x[0] * deviation + mean

    def infer(self, image: Tensor, hole: Tensor) -> dict[str, Tensor]:
        return {"painted": self(image, hole)}


class PConvRecipe(Recipe):
    options = Options()
    network = PConv
    steps = 1_000_000

    def __init__(self, net: PConv, options: Options, size: int) -> None:
        super().__init__(net, options, size)
        self.vgg = Vgg(stages=3)

    def stages(self) -> list[Stage]:
        return [
            Stage("train", 1, 6, functools.partial(self._optimisers, 2e-4), self._step),
            Stage("fine-tune", 0.5, 6, functools.partial(self._optimisers, 5e-5, frozen=True), self._step),
        ]

    def _optimisers(self, rate: float, frozen: bool = False) -> dict[str, Optimizer]:
        """Holes skew the statistics of the encoder's batch norm, so fine-tuning freezes it."""
        for norm in self.net.down.modules():
            if isinstance(norm, nn.BatchNorm2d):
                norm.train(not frozen).requires_grad_(not frozen)
        return {"generator": Adam([p for p in self.net.parameters() if p.requires_grad], rate, fused=True)}

    def _step(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        image, hole = batch["image"], batch["hole"]
        painted = self.net(image, hole)
        filled = composite(painted, image, hole)
        with torch.no_grad():
            real = pooled(self.vgg(image))
        raw, whole = pooled(self.vgg(painted)), pooled(self.vgg(filled))
        ours, theirs = standardised(painted), standardised(image)  # the units that the paper's weights suit
        yield Update.of(
            "generator",
            valid=(1, weighted_l1(ours, theirs, 1 - hole)),
            hole=(6, weighted_l1(ours, theirs, hole)),
            perceptual=(0.05, feature_distance(raw, real) + feature_distance(whole, real)),
            style=(120, style_distance(raw, real) + style_distance(whole, real)),
            variation=(0.1, total_variation(standardised(filled), hole)),
        )
