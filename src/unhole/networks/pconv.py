"""Liu et al., "Image Inpainting for Irregular Holes Using Partial Convolutions", 2018.

A U-Net whose convolutions read only known pixels, so that the hole closes layer by layer. It has no discriminator.
"""

from dataclasses import dataclass

import torch.nn.functional as F
from torch import Tensor, nn

from unhole.errors import UnholeError
from unhole.networks.layers.basic import blanked, imagenet_scale, standardised
from unhole.networks.layers.partial import PartialBlock, PartialConv
from unhole.networks.losses.partial import PartialRecipe
from unhole.networks.recipe import Network, Scalable

WIDTHS, KERNELS = (64, 128, 256, 512, 512, 512, 512, 512), (7, 5, 5, 3, 3, 3, 3, 3)


@dataclass(frozen=True)
class Options(Scalable):
    levels: int = 0  # 0 to halve down to about 2 × 2: seven at 256 px, eight at 512

    def fitted(self, size: int) -> "Options":
        most = min((size & -size).bit_length() - 1, size.bit_length() - 2, len(WIDTHS))
        if self.levels and not 2 <= self.levels <= most:
            raise UnholeError(f"With a size of {size}, levels must be from 2 to {most}.")
        return self.replace(levels=self.levels or most)


class PConv(Network):
    def __init__(self, options: Options) -> None:
        super().__init__()
        self.multiple, self.down, self.up = 2**options.levels, nn.ModuleList(), nn.ModuleList()
        widths = options.channels(*WIDTHS[: options.levels])
        self.down.append(PartialBlock(PartialConv(3, widths[0], KERNELS[0], 2), nn.ReLU()))
        self.up.append(PartialBlock(PartialConv(widths[0] + 3, 3, bias=True)))
        for outer, inner, size in zip(widths, widths[1:], KERNELS[1:], strict=False):
            self.down.append(PartialBlock(PartialConv(outer, inner, size, 2), nn.BatchNorm2d(inner), nn.ReLU()))
            self.up.append(PartialBlock(PartialConv(inner + outer, outer), nn.BatchNorm2d(outer), nn.LeakyReLU(0.2)))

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


class PConvRecipe(PartialRecipe):
    options = Options()
    network = PConv
    steps = 1_000_000
    frozen = "down"
