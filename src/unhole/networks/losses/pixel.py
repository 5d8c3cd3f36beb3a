"""Losses on pixels."""

import torch.nn.functional as F
from torch import Tensor


def weighted_l1(painted: Tensor, image: Tensor, weight: Tensor, *, by_area: bool = False) -> Tensor:
    """The mean weighted difference over the whole image, or `by_area`, over what is weighted."""
    loss = ((painted - image).abs() * weight).mean()
    return loss / weight.mean().clamp_min(1e-6) if by_area else loss


def total_variation(image: Tensor, hole: Tensor) -> Tensor:
    """Of the hole and one pixel round it."""
    region = F.max_pool2d(hole, 3, 1, 1)
    down = image.diff(dim=2).abs() * region[:, :, 1:] * region[:, :, :-1]
    across = image.diff(dim=3).abs() * region[..., 1:] * region[..., :-1]
    return down.mean() + across.mean()
