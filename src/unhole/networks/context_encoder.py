"""Pathak et al., "Context Encoders: Feature Learning by Inpainting", 2016.

An encoder squeezes the whole picture into one vector, from which a decoder paints. The paper paints only the centre.
For holes of any shape, this has one more doubling and paints the whole square.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unhole.errors import UnholeError
from unhole.networks.layers.basic import batch_normed, blanked, composite, conv, doubling, mean_filled, stretched
from unhole.networks.layers.discriminators import half_crops, hole_centres
from unhole.networks.layers.frame import Framed, framed
from unhole.networks.losses.contest import LOGISTIC, adams, contest
from unhole.networks.recipe import Batch, Moment, Network, Recipe, Stage, Update

WIDTHS, GRID = (64, 64, 128, 256, 512), 4  # and the side of the encoder's last map
OVERLAP = 4  # pixels


@dataclass(frozen=True)
class Options(Framed):
    published = 128
    channelwise: bool = False  # the paper's channel-wise fully connected layer, in place of the one vector

    @property
    def widths(self) -> list[int]:
        return self.channels(*WIDTHS[GRID.bit_length() - self.side.bit_length() :])


class ChannelWise(nn.Module):
    """Joins all positions within each channel, and no channel to another."""

    def __init__(self, channels: int, cells: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(channels, cells, cells) / cells**0.5)

    def forward(self, x: Tensor) -> Tensor:
        return torch.einsum("ncp,cqp->ncq", x.flatten(2), self.weight).reshape(x.shape)


class ContextEncoder(Network):
    def __init__(self, options: Options) -> None:
        super().__init__()
        widths, (code,), self.side = options.widths, options.channels(4000), options.side
        deepest, self.encoder = widths[-1], _encoder(widths)
        if options.channelwise:
            self.middle = nn.Sequential(ChannelWise(deepest, GRID**2), batch_normed(conv(deepest, deepest, 1)))
        else:
            self.middle = nn.Sequential(
                batch_normed(nn.Conv2d(deepest, code, GRID), 0.2), batch_normed(nn.ConvTranspose2d(code, deepest, GRID))
            )
        doublings = (batch_normed(doubling(a, b)) for a, b in itertools.pairwise(reversed(widths)))
        self.decoder = nn.Sequential(*doublings, doubling(widths[0], 3))

    def forward(self, image: Tensor, hole: Tensor) -> Tensor:
        """For squares of the network's own side."""
        return self.decoder(self.middle(self.encoder(mean_filled(image, hole)))).float().tanh()

    def infer(self, image: Tensor, hole: Tensor) -> dict[str, Tensor]:
        return {"painted": stretched(self(*framed(blanked(image, hole, 0), hole, self.side)), image)}


def overlapping_l2(painted: Tensor, image: Tensor, hole: Tensor) -> Tensor:
    """Over the hole and a band round it, where errors count tenfold so that the fill meets its context."""
    region = F.max_pool2d(hole, 2 * OVERLAP + 1, 1, OVERLAP)
    return ((painted - image).square() * (10 * region - 9 * hole)).mean() / region.mean().clamp_min(1e-6)


class ContextEncoderRecipe(Recipe):
    options = Options()
    network = ContextEncoder
    steps = 100_000

    def __init__(self, net: ContextEncoder, options: Options, size: int) -> None:
        super().__init__(net, options, size)
        widths, self.least_batch = options.widths[1:], 1 if options.channelwise else 2
        self.critic = _encoder(widths).append(nn.Conv2d(widths[-1], 1, GRID))

    def stages(self) -> list[Stage]:
        return [Stage("train", 1, 64, functools.partial(adams, self.net, self.critic, 2e-3, pace=0.1), self._step)]

    def _step(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        if len(batch["image"]) < self.least_batch:
            raise UnholeError("context-encoder needs a batch of 2 or more, for the batch norm of its one vector.")
        image, hole = framed(batch["image"], batch["hole"], self.net.side)
        painted, centres = self.net(image, hole), hole_centres(hole)
        real, fake = (half_crops(x, centres) for x in (image, composite(painted, image, hole)))
        terms = {"reconstruction": (0.999, overlapping_l2(painted, image, hole))}
        return contest(LOGISTIC, self.critic, real, fake, 0.001, terms)


def _encoder(widths: Sequence[int]) -> nn.Sequential:
    rest = (batch_normed(conv(a, b, 4, 2), 0.2) for a, b in itertools.pairwise(widths))
    return nn.Sequential(conv(3, widths[0], 4, 2), nn.LeakyReLU(0.2), *rest)
