"""Nazeri, Ng, Joseph, Qureshi and Ebrahimi, "EdgeConnect", 2019.

Structure first, colour second: one network repairs the edge map, and another of the same shape paints from it.
"""

import functools
from collections.abc import Iterator

import torch
import torch.nn.functional as F
from torch import Tensor

from unhole.networks.layers.basic import blanked, levelled
from unhole.networks.layers.discriminators import PatchDiscriminator
from unhole.networks.layers.edges import EdgeGenerator, edge_planes, steered
from unhole.networks.layers.translator import translator
from unhole.networks.losses.adversarial import feature_distance
from unhole.networks.losses.contest import LOGISTIC, Terms, contest
from unhole.networks.losses.edges import edge_adams, repair_edges
from unhole.networks.losses.perceptual import FIRSTS, Perceiving, style_distance
from unhole.networks.pretrained import VggTaps
from unhole.networks.recipe import Batch, Moment, Network, Recipe, Stage, Update

LAYERS = sorted([*FIRSTS, "relu2_2", "relu3_4", "relu4_4", "relu5_2"])  # those not in `FIRSTS` are for the style


class EdgeConnect(Network):
    def __init__(self, options: Perceiving) -> None:
        super().__init__()
        widths = options.channels(64, 128, 256)
        self.edges, self.painter = EdgeGenerator(widths, plain_end=True), translator(4, widths, 3, bias=True)

    def forward(self, image: Tensor, hole: Tensor, edges: Tensor) -> Tensor:
        """The painter is given values from 0 to 1 and no mask, so a white hole is its only cue."""
        return self.painter(torch.cat([0.5 * blanked(image, hole, 1) + 0.5, edges], 1)).float().tanh()

    def infer(self, image: Tensor, hole: Tensor, sketch: Tensor, contours: Tensor) -> dict[str, Tensor]:
        edges = steered(self.edges.repaired(image, hole, contours), sketch)
        return {"painted": levelled(self(image, hole, edges), image, hole), "edges": edges}


class EdgeConnectRecipe(Recipe):
    options = Perceiving()
    network = EdgeConnect
    steps = 2_000_000
    annotate = staticmethod(edge_planes)

    def __init__(self, net: EdgeConnect, options: Perceiving, size: int) -> None:
        super().__init__(net, options, size)
        widths = options.channels(64, 128, 256, 512)
        self.edge_critic, self.image_critic = PatchDiscriminator(2, widths), PatchDiscriminator(3, widths)
        self.vgg = VggTaps(LAYERS, vgg19=options.vgg19, raw=True)

    def stages(self) -> list[Stage]:
        repairing = functools.partial(edge_adams, self.net.edges, self.edge_critic)
        painting = functools.partial(edge_adams, self.net.painter, self.image_critic)
        return [
            Stage("edges", 0.3, 8, repairing, self._repair, paints=False),
            Stage("image-on-true-edges", 0.2, 8, painting, lambda batch, _: self._paint(batch, batch["true_edges"])),
            Stage("image", 0.5, 8, painting, self._on_repaired_edges),
        ]

    def _repair(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        return repair_edges(self.net.edges, self.edge_critic, batch)

    def _on_repaired_edges(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        with torch.no_grad():
            edges = self.net.edges.eval().repaired(batch["image"], batch["hole"], batch["contours"])
        return self._paint(batch, edges)

    def _paint(self, batch: Batch, edges: Tensor) -> Iterator[Update]:
        image, hole = batch["image"], batch["hole"]
        painted = self.net(image, hole, edges)
        (content, style), (true_content, true_style) = self._features(painted, hole), self._features(image, hole)
        terms: Terms = {
            "reconstruction": (1, F.l1_loss(painted, image) / 2 / hole.mean().clamp_min(1e-6)),
            "perceptual": (0.1, feature_distance(content, true_content)),
            "style": (250, style_distance(style, true_style)),
        }
        return contest(LOGISTIC, lambda x: self.image_critic(x)[-1], image, painted, 0.1, terms)

    def _features(self, image: Tensor, hole: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        """For the perceptual loss, of the whole picture; and for the style loss, of the hole alone, on black."""
        maps = dict(zip(LAYERS, self.vgg(torch.cat([image, blanked(image, 1 - hole, -1)])), strict=True))
        return [maps.pop(name)[: len(image)] for name in FIRSTS], [x[len(image) :] for x in maps.values()]
