"""Adversarial losses, on logits."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor


def logistic_critic(real: Tensor, fake: Tensor) -> Tensor:
    """Binary cross-entropy, averaged over the real and the fake."""
    return (F.softplus(-real.float()).mean() + F.softplus(fake.float()).mean()) / 2


def logistic_generator(fake: Tensor) -> Tensor:
    """The non-saturating loss."""
    return F.softplus(-fake.float()).mean()


def hinge_critic(real: Tensor, fake: Tensor) -> Tensor:
    return (F.relu(1 - real.float()).mean() + F.relu(1 + fake.float()).mean()) / 2


def hinge_generator(fake: Tensor) -> Tensor:
    return -fake.float().mean()


def squares_critic(real: Tensor, fake: Tensor) -> Tensor:
    """The least-squares loss."""
    return (squares_generator(real) + fake.float().square().mean()) / 2


def squares_generator(fake: Tensor) -> Tensor:
    return (fake.float() - 1).square().mean()


def relativistic(higher: Tensor, lower: Tensor) -> Tensor:
    """Each of `higher` should beat the mean of `lower`. The critic wants that of the real, the generator the fake."""
    return logistic_critic(higher - lower.mean(), lower - higher.mean())


def feature_distance(fake: Sequence[Tensor], real: Sequence[Tensor], weights: Sequence[float] = ()) -> Tensor:
    """The sum over layers, perhaps weighted, of the mean absolute difference. No gradient reaches the real side."""
    layers = zip(fake, real, weights or [1] * len(fake), strict=True)
    return torch.stack([weight * F.l1_loss(a.float(), b.detach().float()) for a, b, weight in layers]).sum()
