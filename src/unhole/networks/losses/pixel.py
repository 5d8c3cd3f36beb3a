"""Losses on pixels."""

import torch.nn.functional as F
from torch import Tensor


def weighted_l1(painted: Tensor, image: Tensor, weight: Tensor, *, by_area: bool = False) -> Tensor:
    """The mean weighted difference over the whole image, or `by_area`, over what is weighted."""
    loss = ((painted - image).abs() * weight).mean()
    return loss / weight.mean().clamp_min(1e-6) if by_area else loss


def line_entropy(chance: Tensor, lines: Tensor, hole: Tensor) -> Tensor:
    """Cross-entropy, mostly in the hole. Lines are rare, so they count fourfold: a chance of a fifth then shows."""
    entropy = -4 * lines * (chance + 1e-6).log() - (1 - lines) * (1 + 1e-6 - chance).log()
    return (entropy * (0.1 + hole)).mean()


def total_variation(image: Tensor, hole: Tensor) -> Tensor:
    """Of the hole and one pixel round it."""
    region = F.max_pool2d(hole, 3, 1, 1)
    down = image.diff(dim=2).abs() * region[:, :, 1:] * region[:, :, :-1]
    across = image.diff(dim=3).abs() * region[..., 1:] * region[..., :-1]
    return down.mean() + across.mean()
