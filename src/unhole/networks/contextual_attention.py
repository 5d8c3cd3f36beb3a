"""Yu et al., "Generative Image Inpainting with Contextual Attention", 2018: DeepFill v1.

A coarse fill is refined by a network that matches its patches to known ones and copies those. The pixel loss forgives
more, the deeper a pixel lies in the hole.
"""

import cv2
import numpy as np
import torch
from torch import Tensor

from unhole.networks.layers.basic import blanked, composite
from unhole.networks.layers.coarse_to_fine import CoarseToFine
from unhole.networks.layers.stack import elu_conv
from unhole.networks.losses.contest import Terms
from unhole.networks.losses.pixel import two_stage_l1
from unhole.networks.losses.wasserstein import Criticised, WassersteinRecipe
from unhole.networks.recipe import Batch, Moment, Network, Stage

DISCOUNT = 0.9  # for each pixel of depth


class ContextualAttention(Network):
    multiple = 8

    def __init__(self, options: Criticised) -> None:
        super().__init__()
        self.stages = CoarseToFine(elu_conv, options.channels(16, 32, 64, 128), (5, 5))

    def forward(self, image: Tensor, hole: Tensor) -> list[Tensor]:
        """The coarse and the refined picture. A plane of ones tells the picture from the padding."""
        planes = torch.ones_like(hole), hole
        coarse = self.stages.coarse(torch.cat([blanked(image, hole, 0), *planes], 1)).float().clamp(-1, 1)
        return [coarse, self.stages.refined(torch.cat([composite(coarse, image, hole), *planes], 1), hole).clamp(-1, 1)]

    def infer(self, image: Tensor, hole: Tensor) -> dict[str, Tensor]:
        return {"painted": self(image, hole)[-1]}


class ContextualAttentionRecipe(WassersteinRecipe):
    options = Criticised()
    network = ContextualAttention
    steps = 1_000_000
    critic_widths = ((64, 128, 256, 256), (64, 128, 256, 512))

    @staticmethod
    def annotate(image: np.ndarray, hole: np.ndarray) -> dict[str, np.ndarray]:
        depth = cv2.distanceTransform(hole.astype(np.uint8), cv2.DIST_C, 3)
        return {"discount": (DISCOUNT ** (depth - 1) * hole).astype(np.float32)}

    def stages(self) -> list[Stage]:
        return [self.competing("train", 16, 1e-4)]

    def terms(self, stages: list[Tensor], batch: Batch, moment: Moment) -> Terms:
        image, hole = batch["image"], batch["hole"]
        return {
            "hole": (1.2, two_stage_l1(stages, image, batch["discount"]) / hole.mean().clamp_min(1e-6)),
            "valid": (1.2, two_stage_l1(stages, image, 1 - hole, by_area=True)),
        }
