"""Yi, Tang, Azizi, Jang and Xu, "Contextual Residual Aggregation for Ultra High-Resolution Image Inpainting", 2020.

A light network fills a small copy of the picture, matching patches once and using the matches at three scales. The same
matches then bring into the hole the detail that the small copy lost.
"""

import dataclasses
import functools
from collections.abc import Iterator

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unhole.methods.base import Traits
from unhole.networks.layers.attention import patch_weights, transfer_patches
from unhole.networks.layers.basic import blanked, composite, stretched, touched
from unhole.networks.layers.frame import Framed, framed
from unhole.networks.layers.stack import GatedConv, Stack
from unhole.networks.losses.contest import Terms
from unhole.networks.losses.pixel import two_stage_l1
from unhole.networks.losses.wasserstein import Criticised, WassersteinRecipe
from unhole.networks.recipe import Batch, Moment, Network, Stage, Update

CELL = 16  # pixels of the small copy, to a side of what is matched


@dataclasses.dataclass(frozen=True)
class Options(Criticised, Framed):
    published = 512
    critic_steps: int = 3


def aggregated(weights: Tensor, residual: Tensor, cells: int) -> Tensor:
    """Rebuild a picture from its own `cells` × `cells` tiles."""
    n, c, h, w = residual.shape
    tiles = residual.reshape(n, c, cells, h // cells, cells, w // cells).permute(0, 2, 4, 1, 3, 5)
    mixed = (weights @ tiles.reshape(n, cells**2, -1)).reshape(tiles.shape)
    return mixed.permute(0, 3, 1, 4, 2, 5).reshape(n, c, h, w)


class Cra(Network):
    multiple = 32

    def __init__(self, options: Options) -> None:
        super().__init__()
        (a, b, c), self.side = options.channels(32, 64, 128), options.side
        single, light = functools.partial(GatedConv, gate="single"), functools.partial(GatedConv, gate="pointwise")
        self.coarse = Stack(single, 4).halve(a, size=5).then(a).halve(b)
        self.coarse.dilate(*[1] * 6, *[2] * 5, *[4] * 4, *[8] * 2, *[1] * 3).enlarge("bilinear").then(a, a)
        self.coarse.enlarge("bilinear").append(single(a, 3, activation=nn.Identity))
        self.down = nn.ModuleList(
            [
                Stack(light, 4).halve(a).then(a),
                Stack(light, a).halve(b).then(b),
                Stack(light, b).halve(c).dilate(1, 1, 2, 4, 8, 16),
            ]
        )
        self.moved = nn.ModuleList(
            [Stack(light, c).then(c), Stack(light, b).dilate(1, 2), Stack(light, a).dilate(1, 2)]
        )
        self.up = nn.ModuleList(
            [
                Stack(light, 2 * c).then(c).enlarge("bilinear").then(b, b),
                Stack(light, 2 * b).enlarge("bilinear").then(a, a),
                Stack(light, 2 * a).enlarge("bilinear").append(light(2 * a, 3, activation=nn.Identity)),
            ]
        )

    def traits(self, name: str, size: int) -> Traits:
        """It takes windows at full resolution, and adds the detail itself."""
        return dataclasses.replace(super().traits(name, size), context=256, max_side=None, refine=False)

    def forward(self, image: Tensor, hole: Tensor) -> list[Tensor]:
        return self.paint(image, hole)[0]

    def paint(self, image: Tensor, hole: Tensor) -> tuple[list[Tensor], Tensor]:
        """For squares of the network's own side: the coarse and the refined picture, and the attention weights."""
        coarse = self.coarse(F.avg_pool2d(torch.cat([blanked(image, hole, 0), hole], 1), 2)).float().clamp(-1, 1)
        coarse = stretched(coarse, image)
        x = torch.cat([composite(coarse, image, hole), hole], 1)
        encoded = [x := layers(x) for layers in self.down]
        weights = patch_weights(x[:, :, ::2, ::2], touched(hole, CELL), 3, spread=True)
        for stride, moved, up in zip((2, 4, 8), self.moved, self.up, strict=True):
            x = up(torch.cat([x, moved(transfer_patches(weights, encoded.pop(), stride))], 1))
        return [coarse, x.float().clamp(-1, 1)], weights

    def infer(self, image: Tensor, hole: Tensor) -> dict[str, Tensor]:
        image = blanked(image, hole, 0)
        small, small_hole = framed(image, hole, self.side)
        (_, painted), weights = self.paint(small, small_hole)
        residual = blanked(image - stretched(small, image), stretched(small_hole, image), 0)
        detail = composite(aggregated(weights, residual, self.side // CELL), residual, hole)
        return {"painted": stretched(painted, image) + detail}


class CraRecipe(WassersteinRecipe):
    options = Options()
    network = Cra
    steps = 1_000_000
    critic_widths = ((64, 128, 256, 256, 256, 256),)

    def __init__(self, net: Cra, options: Options, size: int) -> None:
        super().__init__(net, options, options.side)

    def stages(self) -> list[Stage]:
        return [self.competing("train", 4, 1e-4)]

    def compete(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        image, hole = framed(batch["image"], batch["hole"], self.net.side)
        return super().compete({"image": image, "hole": hole}, moment)

    def terms(self, stages: list[Tensor], batch: Batch, moment: Moment) -> Terms:
        return {
            "hole": (1.2, two_stage_l1(stages, batch["image"], batch["hole"])),
            "valid": (1.2, two_stage_l1(stages, batch["image"], 1 - batch["hole"], by_area=True)),
        }
