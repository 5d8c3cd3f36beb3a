"""Sagong, Shin, Kim, Park and Ko, "PEPSI: Fast Image Inpainting with Parallel Decoding Network", 2019.

One encoder and one decoder do the work of a coarse and a fine network. In training the decoder also runs without the
attention, which teaches the encoder to fill the hole roughly. Patches are matched by distance, not by angle.
"""

import functools
from collections.abc import Iterator, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unhole.networks.layers.attention import source_weights, transfer_patches
from unhole.networks.layers.basic import blanked, composite, touched
from unhole.networks.layers.discriminators import SpectralHalvings
from unhole.networks.layers.stack import Stack, elu_conv
from unhole.networks.losses.contest import HINGE, Terms, adams, contest
from unhole.networks.recipe import Batch, Moment, Network, Recipe, Scalable, Stage, Update


def distance_weights(features: Tensor, hole: Tensor) -> Tensor:
    """Attention by the Euclidean distance between 3 × 3 patches, standardised for each cell and then truncated."""
    patches, sources = (F.unfold(x.float(), 3, padding=1) for x in (features, features * (1 - hole)))
    # A cell's own squared length is the same for all its sources, so standardising would remove it.
    distance = sources.square().sum(1, keepdim=True) - 2 * patches.transpose(1, 2) @ sources
    distance = distance - distance.mean(2, keepdim=True)
    nearness = (-distance * (distance.square().mean(2, keepdim=True) + 1e-8).rsqrt()).tanh()
    return source_weights(50 * nearness, F.avg_pool2d(hole, 3, 1, 1))


class Pepsi(Network):
    multiple = 8

    def __init__(self, options: Scalable) -> None:
        super().__init__()
        last, a, b, c, d = options.channels(16, 32, 64, 128, 256)
        self.encoder = Stack(elu_conv, 4).then(a, size=5).halve(b).then(b).halve(c).then(c).halve(d).dilate(2, 4, 8, 16)
        self.join = elu_conv(2 * d, d, 1)
        self.decoder = Stack(elu_conv, d).then(c, c)
        for width in (b, a, last):
            self.decoder.enlarge().then(width, width)
        self.decoder.end(3)

    def forward(self, image: Tensor, hole: Tensor) -> tuple[Tensor, Tensor]:
        """The painted image, and the encoder's features."""
        x, cells = self.encoder(torch.cat([blanked(image, hole, 0), hole], 1)), touched(hole, 8)
        moved = transfer_patches(distance_weights(x, cells), x * (1 - cells), stride=1)
        return self.decoded(self.join(torch.cat([composite(moved, x, cells), x], 1))), x

    def decoded(self, features: Tensor) -> Tensor:
        return self.decoder(features).float().clamp(-1, 1)

    def infer(self, image: Tensor, hole: Tensor) -> dict[str, Tensor]:
        return {"painted": self(image, hole)[0]}


class RegionEnsemble(nn.Module):
    """Each cell of the last map has a linear layer of its own, whose spectral norm is simply its length."""

    def __init__(self, size: int, widths: Sequence[int]) -> None:
        super().__init__()
        self.layers = SpectralHalvings(3, size, widths)
        self.weight = nn.Parameter(0.02 * torch.randn(self.layers.shape))
        self.bias = nn.Parameter(torch.zeros(self.layers.shape[1:]))

    def forward(self, image: Tensor) -> Tensor:
        return (self.layers(image) * F.normalize(self.weight, dim=0)).sum(1) + self.bias


class PepsiRecipe(Recipe):
    options = Scalable()
    network = Pepsi
    steps = 1_000_000

    def __init__(self, net: Pepsi, options: Scalable, size: int) -> None:
        super().__init__(net, options, size)
        self.critic = RegionEnsemble(size, options.channels(64, 128, 256, 256, 256, 512))

    def stages(self) -> list[Stage]:
        optimisers = functools.partial(adams, self.net, self.critic, 1e-4, (0.5, 0.9), pace=4)
        return [Stage("train", 1, 8, optimisers, self._step)]

    def _step(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        image, hole = batch["image"], batch["hole"]
        painted, features = self.net(image, hole)
        terms: Terms = {
            "reconstruction": (10, F.l1_loss(painted, image)),
            "coarse": (5 * (1 - moment.progress), F.l1_loss(self.net.decoded(features), image)),
        }
        return contest(HINGE, self.critic, image, composite(painted, image, hole), 0.1, terms)
