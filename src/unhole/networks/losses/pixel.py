"""Losses on pixels."""

from collections.abc import Sequence

import torch.nn.functional as F
from torch import Tensor


def weighted_l1(painted: Tensor, image: Tensor, weight: Tensor, *, by_area: bool = False) -> Tensor:
    """The mean weighted difference over the whole image, or `by_area`, over what is weighted."""
    loss = ((painted - image).abs() * weight).mean()
    return loss / weight.mean().clamp_min(1e-6) if by_area else loss


def two_stage_l1(stages: Sequence[Tensor], image: Tensor, weight: Tensor, *, by_area: bool = False) -> Tensor:
    """Of a coarse and a refined picture. The coarse one counts a little more, as in DeepFill."""
    coarse, refined = (weighted_l1(painted, image, weight, by_area=by_area) for painted in stages)
    return 1.2 * coarse + refined


def entropy(chance: Tensor, truth: Tensor, emphasis: float = 1) -> Tensor:
    """Each pixel's binary cross-entropy, with the true ones counting `emphasis` times."""
    return -emphasis * truth * (chance + 1e-6).log() - (1 - truth) * (1 + 1e-6 - chance).log()


def line_entropy(chance: Tensor, lines: Tensor, hole: Tensor) -> Tensor:
    """Cross-entropy, mostly in the hole. Lines are rare, so they count fourfold: a chance of a fifth then shows."""
    return (entropy(chance, lines, 4) * (0.1 + hole)).mean()


def total_variation(image: Tensor, hole: Tensor) -> Tensor:
    """Of the hole and one pixel round it."""
    region = F.max_pool2d(hole, 3, 1, 1)
    down = image.diff(dim=2).abs() * region[:, :, 1:] * region[:, :, :-1]
    across = image.diff(dim=3).abs() * region[..., 1:] * region[..., :-1]
    return down.mean() + across.mean()
