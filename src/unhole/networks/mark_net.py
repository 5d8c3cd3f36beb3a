"""A U-Net that marks pixels: those of scratches, or of lettering. It is cheap enough to read a whole scan unreduced.

Nothing is computed at full size: each 2 × 2 block of pixels goes in, and comes out, as channels. The features of
MobileNetV3, as published, are added on the way down: they tell a collar or a twig from a crack of the same shape.
"""

import itertools
from collections.abc import Iterator

import numpy as np
import torch.nn.functional as F
from torch import Tensor, nn
from torch.optim import Optimizer

from unhole.data.damage import damaged
from unhole.data.lettering import lettered
from unhole.networks.layers.basic import conv, normed
from unhole.networks.mobilenet import MobileNet
from unhole.networks.muon import optimisers_for
from unhole.networks.recipe import Batch, Moment, Network, Recipe, Scalable, Stage, Update, rise_and_fall


class MarkNet(Network):
    multiple = 16

    def __init__(self, options: Scalable) -> None:
        super().__init__()
        widths = options.channels(16, 32, 64, 96)
        self.down = nn.ModuleList(
            nn.Sequential(_unit(a, b, 6 if a == 3 else 3, 2), _unit(b, b)) for a, b in itertools.pairwise((3, *widths))
        )
        self.middle = nn.ModuleList(_unit(widths[-1], widths[-1]) for _ in range(3))
        self.narrow = nn.ModuleList(normed(b, a) for a, b in itertools.pairwise(widths))
        self.up = nn.ModuleList(_unit(width, width) for width in widths[:-1])
        self.last = conv(widths[0], 4)
        nn.init.constant_(self.last.get_parameter("bias"), -3)  # marks are rare
        self.known = MobileNet(3).requires_grad_(False)
        self.hints = nn.ModuleList(normed(a, b) for a, b in zip(self.known.widths, widths[1:], strict=True))

    def forward(self, image: Tensor) -> Tensor:
        """The logit of each pixel's being marked."""
        x = first = self.down[0](image)
        stages = zip(self.down[1:], self.hints, self.known(image.mean(1, keepdim=True)), strict=True)
        *skips, x = first, *[x := stage(x) + hint(features) for stage, hint, features in stages]
        for block in self.middle:
            x = x + block(x)
        for skip, narrow, up in zip(skips[::-1], self.narrow[::-1], self.up[::-1], strict=True):
            x = up(skip + F.interpolate(narrow(x), scale_factor=2.0))
        return F.pixel_shuffle(self.last(x), 2).float()

    def infer(self, image: Tensor) -> dict[str, Tensor]:
        return {"marked": self(image)}


class ScratchNet(MarkNet):
    task = "scratches"


class StrokeNet(MarkNet):
    task = "strokes"


class MarkNetRecipe(Recipe):
    """Its examples' `hole` is what is to be marked."""

    options = Scalable()
    steps = 20_000
    caution = 1.0  # how much more a pixel marked in error counts than one missed

    def initialise(self) -> None:
        self.net.known.load_published()

    def stages(self) -> list[Stage]:
        return [Stage("train", 1, 32, self._optimisers, self._step, rise_and_fall)]

    def _optimisers(self) -> dict[str, Optimizer]:
        hidden = [
            p for p in self.net.parameters() if p.dim() == 4 and p.requires_grad and p is not self.net.last.weight
        ]
        return optimisers_for(self.net, hidden, 4e-3)

    def _step(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        logits, truth = self.net(batch["image"]), batch["hole"]
        found = logits.sigmoid()
        # Overlap is taken picture by picture, or else one wide crack would outweigh all the hairlines and dust.
        both, either = (found * truth).sum((1, 2, 3)), (found + truth).sum((1, 2, 3))
        overlap = (1 - (2 * both + 30) / (either + 30)).mean()
        entropy = F.binary_cross_entropy_with_logits(logits, truth, self.caution - (self.caution - 1) * truth)
        yield Update(("matrices", "others"), 6 * entropy + overlap, {"entropy": entropy, "overlap": overlap})


class ScratchNetRecipe(MarkNetRecipe):
    network = ScratchNet
    caution = 2.0

    @staticmethod
    def example(image: np.ndarray, hole: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        return damaged(image, rng)


class StrokeNetRecipe(MarkNetRecipe):
    network = StrokeNet

    @staticmethod
    def example(image: np.ndarray, hole: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        return lettered(image, rng)


def _unit(cin: int, cout: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    padding = (size - 1) // 2
    convolution = nn.Conv2d(cin, cout, size, stride, padding, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(cout), nn.ReLU(inplace=True))
