"""Edge+FSM: "A Generative Image Inpainting Model Based on Edge and Feature Self-Arrangement Constraints", 2022.

One network repairs the edge map. A U-Net then paints from it, copying known features into the hole at one scale.
The paper's text gives the structure, the losses and the optimiser. Kernels, widths and loss weights are a
reconstruction, after EdgeConnect for the first network and Shift-Net for the second.
"""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unhole.networks.layers.basic import (
    blanked,
    convolutions,
    push_pull,
    shrunk,
)
from unhole.networks.layers.discriminators import PatchDiscriminator, half_crops, hole_centres
from unhole.networks.layers.edges import EdgeGenerator, edge_planes, steered
from unhole.networks.layers.unet import FSM_LEVEL, WIDTHS, Levelled, UNet
from unhole.networks.losses.adversarial import logistic_critic, logistic_generator
from unhole.networks.losses.edges import edge_adams, repair_edges
from unhole.networks.losses.perceptual import Lpips
from unhole.networks.pretrained import Vgg
from unhole.networks.recipe import Batch, Moment, Network, Recipe, Scalable, Stage, Update


@dataclass(frozen=True)
class Options(Levelled):
    edges: bool = True  # false: the paper's ablation without the edge prior
    fsm: bool = True  # false: its ablation without the self-arrangement module
    edge_width: float = 1.0  # of the edge network, times `width`
    adversarial: float = 0.002  # the weight of the image's adversarial loss
    # The rest are not in the paper. They make a short run learn much more.
    smooth: bool = False  # the U-Net corrects a smooth fill, and does not paint from white
    edge_entropy: float = 0.0  # the weight of a cross-entropy between the repaired and the true edges
    perceptual: float = 0.0  # the weight of LPIPS's first three stages, on a crop at the hole
    drawn: float = 0.0  # share of the last stage's maps that are edited to the truth, so that edits keep their effect

    @property
    def edge_widths(self) -> list[int]:
        return Scalable(self.width * self.edge_width).channels(*WIDTHS[:4])


class EdgeFsm(Network):
    def __init__(self, options: Options) -> None:
        super().__init__()
        self.multiple = 2**options.levels
        self.edges = EdgeGenerator(options.edge_widths[:3]) if options.edges else None
        self.smooth, widths = options.smooth, options.channels(*WIDTHS[: options.levels])
        self.painter = UNet(3 + options.smooth + options.edges, widths, options.fsm)
        if options.smooth:
            nn.init.zeros_(convolutions(self.painter.up[0])[0].weight)

    @property
    def inputs(self) -> list[str]:
        return super().inputs[: 4 if self.edges else 2]

    def paint(self, image: Tensor, hole: Tensor, edges: list[Tensor]) -> tuple[Tensor, Tensor]:
        x = self.shown(image, hole, edges)
        painted, decoded = self.painter(x, hole)
        return x[:, :3] + hole * painted if self.smooth else painted, decoded

    def shown(self, image: Tensor, hole: Tensor, edges: list[Tensor]) -> Tensor:
        """The U-Net's input. The paper gives it no mask, so a white hole is its only cue."""
        planes = [push_pull(image, hole), hole] if self.smooth else [blanked(image, hole, 1)]
        return torch.cat([*planes, *edges], 1)

    def infer(
        self, image: Tensor, hole: Tensor, sketch: Tensor | None = None, contours: Tensor | None = None
    ) -> dict[str, Tensor]:
        if self.edges is None or sketch is None or contours is None:
            return {"painted": self.paint(image, hole, [])[0]}
        edges = steered(self.edges.repaired(image, hole, contours), sketch)
        return {"painted": self.paint(image, hole, [edges])[0], "edges": edges}


def guidance(decoded: Tensor, encoded: Tensor, hole: Tensor) -> Tensor:
    """In the hole, the decoder's features should be those that the encoder gives for the undamaged picture."""
    return ((decoded.float() - encoded.float()).square() * hole).mean()


class EdgeFsmRecipe(Recipe):
    options = Options()
    network = EdgeFsm
    steps = 1_000_000
    annotate = staticmethod(edge_planes)

    def __init__(self, net: EdgeFsm, options: Options, size: int) -> None:
        super().__init__(net, options, size)
        self.weights = options
        self.image_critic = PatchDiscriminator(3, options.channels(*WIDTHS[:4]))
        if options.edges:
            self.edge_critic = PatchDiscriminator(2, options.edge_widths)
        if options.perceptual:
            self.vgg, self.lpips = Vgg(stages=3), Lpips(floor=1e-6)

    def stages(self) -> list[Stage]:
        painting = functools.partial(edge_adams, self.net.painter, self.image_critic)
        if self.net.edges is None:
            return [Stage("image", 1, 4, painting, self._unguided, _dropping)]
        repairing = functools.partial(edge_adams, self.net.edges, self.edge_critic)
        return [
            Stage("edges", 0.3, 8, repairing, self._repair, _dropping, paints=False),
            Stage("image-on-true-edges", 0.2, 4, painting, self._on_true_edges),
            Stage("image", 0.5, 4, painting, self._on_repaired_edges, _dropping),
        ]

    def accelerate(self) -> None:
        for part in (*self.net.children(), *(child for child in self.children() if child is not self.net)):
            part.compile(dynamic=False)

    def _repair(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        return repair_edges(self.net.edges, self.edge_critic, batch, self.weights.edge_entropy)

    def _unguided(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        return self._paint(batch, [], [])

    def _on_true_edges(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        return self._paint(batch, [batch["true_edges"]], [batch["true_edges"]])

    def _on_repaired_edges(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        with torch.no_grad():
            edges = self.net.edges.eval().repaired(batch["image"], batch["hole"], batch["contours"])
            if self.weights.drawn:
                edited = torch.rand_like(edges[:, :, :1, :1]) < self.weights.drawn
                edges = steered(edges, (2 * batch["true_edges"] - 1) * batch["hole"] * edited)
        return self._paint(batch, [edges], [batch["true_edges"]])

    def _paint(self, batch: Batch, edges: list[Tensor], true_edges: list[Tensor]) -> Iterator[Update]:
        image, hole = batch["image"], batch["hole"]
        painted, decoded = self.net.paint(image, hole, edges)
        with torch.no_grad():
            undamaged = self.net.shown(image, torch.zeros_like(hole), true_edges)
            encoded = F.relu(self.net.painter.encode(undamaged, FSM_LEVEL)[-1])
        yield Update.of(
            "generator",
            reconstruction=(1, F.l1_loss(painted, image)),
            guidance=(0.01, guidance(decoded, encoded, shrunk(hole, 2**FSM_LEVEL))),
            adversarial=(self.weights.adversarial, logistic_generator(self.image_critic(painted)[-1])),
            perceptual=(self.weights.perceptual, self._perceptual(painted, image, hole)),
        )
        on_real, on_fake = self.image_critic(torch.cat([image, painted.detach()]))[-1].chunk(2)
        yield Update.of("critic", critic=(1, logistic_critic(on_real, on_fake)))

    def _perceptual(self, painted: Tensor, image: Tensor, hole: Tensor) -> Tensor:
        if not self.weights.perceptual:
            return painted.new_zeros(())
        centres = hole_centres(hole)
        return self.lpips(*(self.vgg(half_crops(x, centres)) for x in (painted, image))).mean()


def _dropping(moment: Moment, optimiser: str) -> float:
    """The paper cuts the rate tenfold once the loss has levelled off; here, for the last fifth."""
    return 1.0 if moment.progress < 0.8 else 0.1
