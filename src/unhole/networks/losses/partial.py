"""How networks of partial convolutions learn (Liu et al. 2018): from pixel, perceptual and style losses alone."""

import functools
from collections.abc import Iterator
from typing import ClassVar

import torch
from torch.optim import Adam, Optimizer

from unhole.networks.layers.basic import composite, freeze_batch_norm, standardised
from unhole.networks.losses.adversarial import feature_distance
from unhole.networks.losses.perceptual import pooled, style_distance
from unhole.networks.losses.pixel import total_variation, weighted_l1
from unhole.networks.pretrained import Vgg
from unhole.networks.recipe import Batch, Moment, Network, Options, Recipe, Stage, Update


class PartialRecipe(Recipe):
    frozen: ClassVar[str] = ""  # the part whose batch norm fine-tuning freezes; by default the whole network

    def __init__(self, net: Network, options: Options, size: int) -> None:
        super().__init__(net, options, size)
        self.vgg = Vgg(stages=3)

    def stages(self) -> list[Stage]:
        return [
            Stage("train", 1, 6, functools.partial(self._optimisers, 2e-4), self._step),
            Stage("fine-tune", 0.5, 6, functools.partial(self._optimisers, 5e-5, frozen=True), self._step),
        ]

    def _optimisers(self, rate: float, frozen: bool = False) -> dict[str, Optimizer]:
        """Holes skew the statistics of batch norm, so fine-tuning freezes it."""
        freeze_batch_norm(self.net.get_submodule(self.frozen), frozen)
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
