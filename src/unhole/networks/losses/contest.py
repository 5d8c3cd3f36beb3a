"""How a generator and its critic take turns."""

from collections.abc import Callable, Iterator, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.optim import Adam, Optimizer

from unhole.networks.layers.basic import composite
from unhole.networks.losses import adversarial
from unhole.networks.recipe import Update

Terms = dict[str, tuple[float, Tensor]]  # as `Update.of` takes them
Game = tuple[Callable[[Tensor, Tensor], Tensor], Callable[[Tensor], Tensor]]  # the critic's and the generator's loss

HINGE: Game = adversarial.hinge_critic, adversarial.hinge_generator
LOGISTIC: Game = adversarial.logistic_critic, adversarial.logistic_generator


def adams(
    generator: nn.Module, critic: nn.Module, rate: float, betas: tuple[float, float] = (0.5, 0.999), pace: float = 1
) -> dict[str, Optimizer]:
    """The critic learns at `pace` times the generator's rate."""
    return {
        "generator": Adam(generator.parameters(), rate, betas, fused=True),
        "critic": Adam(critic.parameters(), pace * rate, betas, fused=True),
    }


def contest(
    game: Game, critic: Callable[[Tensor], Tensor], real: Tensor, fake: Tensor, weight: float, terms: Terms
) -> Iterator[Update]:
    """A step of the critic, then one of the generator on its `terms` and the adversarial one of this `weight`."""
    critic_loss, generator_loss = game
    yield Update.of("critic", critic=(1, critic_loss(critic(real), critic(fake.detach()))))
    yield Update.of("generator", **terms, adversarial=(weight, generator_loss(critic(fake))))


def patch_contest(
    critic: nn.Module, stages: Sequence[Tensor], image: Tensor, hole: Tensor, *lines: Tensor
) -> Iterator[Update]:
    """DeepFill v2's step: L1 on a coarse and a refined picture, and a critic that sees the hole and any guide lines."""
    coarse, refined = stages
    real, fake = (torch.cat([x, hole, *lines], 1) for x in (image, composite(refined, image, hole)))
    terms: Terms = {"coarse": (1, F.l1_loss(coarse, image)), "refined": (1, F.l1_loss(refined, image))}
    return contest(HINGE, critic, real, fake, 1, terms)
