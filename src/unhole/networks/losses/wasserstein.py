"""Wasserstein critics with a gradient penalty (Gulrajani et al. 2017), which take several steps to a generator's."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self, cast

import torch
from torch import Tensor, nn

from unhole import checks
from unhole.networks.layers.basic import composite
from unhole.networks.layers.discriminators import Critic, half_crops, hole_centres
from unhole.networks.losses.contest import Terms, adams
from unhole.networks.recipe import Batch, Moment, Network, Recipe, Scalable, Stage, Update


@dataclass(frozen=True)
class Criticised(Scalable):
    critic_steps: int = 5  # to each of the generator's

    def fitted(self, size: int) -> Self:
        checks.whole("critic_steps", self.critic_steps, 1)
        return cast(Self, super().fitted(size))


def gradient_penalty(critic: Callable[[Tensor], Tensor], real: Tensor, fake: Tensor, hole: Tensor) -> Tensor:
    """Between the real and the fake, the critic's slope within the hole should be 1."""
    blend = torch.lerp(real, fake, torch.rand_like(real[:, :1, :1, :1])).detach().requires_grad_()
    (slope,) = torch.autograd.grad(critic(blend).sum(), blend, create_graph=True)
    return ((slope * hole).flatten(1).norm(dim=1) - 1).square().mean()


class WassersteinRecipe(Recipe):
    """Its network returns a list of pictures, the finished one last. Each step takes a new batch."""

    critic_widths: ClassVar[Sequence[Sequence[int]]]  # for the whole picture, and perhaps for a crop at the hole

    def __init__(self, net: Network, options: Criticised, size: int) -> None:
        super().__init__(net, options, size)
        self.critic_steps = options.critic_steps
        self.critics = nn.ModuleList(
            Critic(size >> index, options.channels(*widths)) for index, widths in enumerate(self.critic_widths)
        )

    def terms(self, stages: list[Tensor], batch: Batch, moment: Moment) -> Terms:
        """The generator's, besides the adversarial one."""
        raise NotImplementedError

    def accelerate(self) -> None:
        self.net.compile(dynamic=False)  # the penalty needs second derivatives, which compiled code lacks

    def competing(self, name: str, batch: int, rate: float) -> Stage:
        return Stage(name, 1, batch, functools.partial(adams, self.net, self.critics, rate, (0.5, 0.9)), self.compete)

    def compete(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        image, hole, turn = batch["image"], batch["hole"], moment.step % self.critic_steps == 0
        with torch.set_grad_enabled(turn):
            stages = self.net(image, hole)
        whole, centres = (image, composite(stages[-1], image, hole), hole), hole_centres(hole)
        views = list(zip(self.critics, (whole, [half_crops(x, centres) for x in whole]), strict=False))
        gaps = [critic(fake.detach()).mean() - critic(real).mean() for critic, (real, fake, _) in views]
        penalties = [gradient_penalty(critic, *view) for critic, view in views]
        yield Update.of("critic", critic=(1, torch.stack(gaps).sum()), penalty=(10, torch.stack(penalties).sum()))
        if turn:
            fooled = -torch.stack([critic(fake).mean() for critic, (_, fake, _) in views]).sum()
            yield Update.of("generator", **self.terms(stages, batch, moment), adversarial=(0.001, fooled))
