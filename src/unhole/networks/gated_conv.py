"""Yu et al., "Free-Form Image Inpainting with Gated Convolution", 2019: DeepFill v2.

Each convolution learns its own soft mask, for every pixel and channel, so that holes may have any shape and hold a
user's sketch. Every element of the critic's last map gives a verdict.
"""

import dataclasses
import functools
from collections.abc import Iterator

import torch
import torch.nn.functional as F
from torch import Tensor

from unhole.methods.base import Traits
from unhole.networks.layers.basic import blanked, composite
from unhole.networks.layers.coarse_to_fine import GATED_CRITIC, GATED_WIDTHS, CoarseToFine
from unhole.networks.layers.discriminators import SpectralHalvings
from unhole.networks.layers.edges import edge_planes
from unhole.networks.layers.stack import GatedConv
from unhole.networks.losses.contest import adams, patch_contest
from unhole.networks.recipe import Batch, Moment, Network, Recipe, Scalable, Stage, Update


@dataclasses.dataclass(frozen=True)
class Options(Scalable):
    sketch: bool = False  # takes guide lines, which in training are Canny's edges


class GatedNetwork(Network):
    multiple = 8

    def __init__(self, options: Options) -> None:
        super().__init__()
        self.guided = options.sketch
        self.stages = CoarseToFine(GatedConv, options.channels(*GATED_WIDTHS), (5 + options.sketch, 3))

    @property
    def inputs(self) -> list[str]:
        return super().inputs[: 2 + self.guided]

    def traits(self, name: str, size: int) -> Traits:
        return dataclasses.replace(super().traits(name, size), sketch=self.guided)

    def forward(self, image: Tensor, hole: Tensor, sketch: Tensor | None = None) -> list[Tensor]:
        """The coarse and the refined picture."""
        lines = [] if sketch is None else [F.relu(sketch) * hole]
        x = torch.cat([blanked(image, hole, 0), *lines, torch.ones_like(hole), hole], 1)
        coarse = self.stages.coarse(x).float().tanh()
        return [coarse, self.stages.refined(composite(coarse, image, hole), hole).tanh()]

    def infer(self, image: Tensor, hole: Tensor, sketch: Tensor | None = None) -> dict[str, Tensor]:
        return {"painted": self(image, hole, sketch)[-1]}


class GatedConvRecipe(Recipe):
    options = Options()
    network = GatedNetwork
    steps = 1_000_000
    annotate = staticmethod(edge_planes)

    def __init__(self, net: GatedNetwork, options: Options, size: int) -> None:
        super().__init__(net, options, size)
        self.critic = SpectralHalvings(4 + options.sketch, size, options.channels(*GATED_CRITIC))

    def stages(self) -> list[Stage]:
        return [Stage("train", 1, 16, functools.partial(adams, self.net, self.critic, 1e-4), self._step)]

    def _step(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        image, hole = batch["image"], batch["hole"]
        lines = [batch["true_edges"] * hole] if self.net.guided else []
        return patch_contest(self.critic, self.net(image, hole, *lines), image, hole, *lines)
