"""Xiong et al., "Foreground-aware Image Inpainting", 2019.

One network finds the foreground, a second completes its contour across the hole, and a third paints to that contour.
A reconstruction: the last two are DeepFill v2's generator. The paper learns from labelled foregrounds. The trainer has
only pictures, so a rule of colour contrast labels them here.
"""

import dataclasses
import functools
from collections.abc import Iterator

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from torch.optim import Adam, Optimizer

from unhole.methods.base import Traits
from unhole.networks.layers.basic import blanked, composite
from unhole.networks.layers.coarse_to_fine import GATED_CRITIC, GATED_WIDTHS, CoarseToFine
from unhole.networks.layers.discriminators import SpectralHalvings
from unhole.networks.layers.edges import steered
from unhole.networks.layers.stack import GatedConv
from unhole.networks.layers.unet import UNet
from unhole.networks.losses.contest import HINGE, Terms, adams, contest, patch_contest
from unhole.networks.losses.pixel import entropy
from unhole.networks.recipe import Batch, Moment, Network, Recipe, Scalable, Stage, Update

RATE, BATCH = 2e-4, 64


def salient(image: np.ndarray) -> np.ndarray:
    """The larger regions of an RGB uint8 picture whose colour, with texture blurred away, differs from its border's."""
    colours = cv2.GaussianBlur(cv2.cvtColor(image, cv2.COLOR_RGB2Lab), (0, 0), len(image) / 48)
    border = np.concatenate([colours[0], colours[-1], colours[:, 0], colours[:, -1]])
    contrast = np.linalg.norm(colours - np.median(border, 0), axis=2).clip(0, 255).astype(np.uint8)
    _, found = cv2.threshold(contrast, 0, 1, cv2.THRESH_OTSU)
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(found)
    return (found > 0) & (statistics[:, cv2.CC_STAT_AREA] >= found.size / 50)[labels]


def outline(foreground: Tensor) -> Tensor:
    """The pixels on either side of a binary mask's border, which are where Sobel's filter answers."""
    return F.max_pool2d(foreground, 3, 1, 1) + F.max_pool2d(-foreground, 3, 1, 1)


def contour_loss(chance: Tensor, contour: Tensor, hole: Tensor) -> Tensor:
    """Contours are sparse, so cross-entropy counts by how wrong a pixel is; in the hole, fivefold."""
    return ((1 + 4 * hole) * (chance - contour).square() * entropy(chance, contour)).mean()


class ForegroundAware(Network):
    multiple = 32

    def __init__(self, options: Scalable) -> None:
        super().__init__()
        widths = options.channels(*GATED_WIDTHS)
        self.detector = UNet(4, options.channels(32, 64, 128, 128, 128), cout=1)
        self.contours, self.painter = (CoarseToFine(GatedConv, widths, (5, 5), cout) for cout in (1, 3))

    def traits(self, name: str, size: int) -> Traits:
        return dataclasses.replace(super().traits(name, size), sketch=True, edges=True)

    def detect(self, image: Tensor, hole: Tensor) -> Tensor:
        """The chance that each pixel is foreground."""
        return 0.5 * self.detector(torch.cat([blanked(image, hole, 0), hole], 1), hole)[0] + 0.5

    def complete(self, image: Tensor, hole: Tensor) -> list[Tensor]:
        """The contour found outside the hole, then its coarse and its refined completion."""
        with torch.no_grad():
            foreground = F.avg_pool2d(self.detect(image, hole), 5, 1, 2, count_include_pad=False) > 0.5  # no specks
        shown, found = blanked(image, hole, 0), blanked(outline(foreground.float()), hole, 0)
        coarse = self.contours.coarse(torch.cat([shown, found, hole], 1)).float().sigmoid()
        return [found, coarse, self.contours.refined(torch.cat([shown, coarse, hole], 1), hole).sigmoid()]

    def contour(self, image: Tensor, hole: Tensor) -> Tensor:
        found, _, refined = self.complete(image, hole)
        return composite((refined > 0.5).float(), found, hole)

    def paint(self, image: Tensor, hole: Tensor, contour: Tensor) -> list[Tensor]:
        """The coarse and the refined picture."""
        coarse = self.painter.coarse(torch.cat([blanked(image, hole, 0), contour, hole], 1)).float().tanh()
        return [
            coarse,
            self.painter.refined(torch.cat([composite(coarse, image, hole), contour, hole], 1), hole).tanh(),
        ]

    def infer(self, image: Tensor, hole: Tensor, sketch: Tensor) -> dict[str, Tensor]:
        contour = steered(self.contour(image, hole), sketch)
        return {"painted": self.paint(image, hole, contour)[-1], "edges": contour}


class ForegroundAwareRecipe(Recipe):
    options = Scalable()
    network = ForegroundAware
    steps = 1_000_000

    def __init__(self, net: ForegroundAware, options: Scalable, size: int) -> None:
        super().__init__(net, options, size)
        widths = options.channels(*GATED_CRITIC)
        self.contour_critic, self.image_critic = (SpectralHalvings(4, size, widths) for _ in range(2))

    @staticmethod
    def annotate(image: np.ndarray, hole: np.ndarray) -> dict[str, np.ndarray]:
        return {"foreground": salient(image)}

    def stages(self) -> list[Stage]:
        completing = functools.partial(adams, self.net.contours, self.contour_critic, RATE)
        painting = functools.partial(adams, self.net.painter, self.image_critic, RATE)
        return [
            Stage("foreground", 0.1, BATCH, self._optimiser, self._detect, paints=False),
            Stage("contours", 0.2, BATCH, completing, self._complete, paints=False),
            Stage("image-without-contours", 0.4, BATCH, painting, functools.partial(self._paint, guided=False)),
            Stage("image", 0.3, BATCH, painting, functools.partial(self._paint, guided=True)),
        ]

    def _optimiser(self) -> dict[str, Optimizer]:
        return {"generator": Adam(self.net.detector.parameters(), RATE, fused=True)}

    def _detect(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        chance = self.net.detect(batch["image"], batch["hole"])
        yield Update.of("generator", entropy=(1, entropy(chance, batch["foreground"]).mean()))

    def _complete(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        """The critic's say grows by thirds: none, a little, all."""
        image, hole, contour = batch["image"], batch["hole"], outline(batch["foreground"])
        _, coarse, refined = self.net.complete(image, hole)
        real, fake = (torch.cat([image, x], 1) for x in (contour, refined))
        terms: Terms = {"content": (1, contour_loss(coarse, contour, hole) + contour_loss(refined, contour, hole))}
        return contest(HINGE, self.contour_critic, real, fake, (0, 0.01, 1)[int(3 * moment.progress)], terms)

    def _paint(self, batch: Batch, moment: Moment, guided: bool) -> Iterator[Update]:
        image, hole = batch["image"], batch["hole"]
        with torch.no_grad():
            contour = self.net.contour(image, hole) if guided else torch.zeros_like(hole)
        return patch_contest(self.image_critic, self.net.paint(image, hole, contour), image, hole)
