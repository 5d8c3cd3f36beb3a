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


def feature_distance(fake: Sequence[Tensor], real: Sequence[Tensor]) -> Tensor:
    """The sum over layers of the mean absolute difference. No gradient reaches the real side."""
    return torch.stack([F.l1_loss(a.float(), b.detach().float()) for a, b in zip(fake, real, strict=True)]).sum()
