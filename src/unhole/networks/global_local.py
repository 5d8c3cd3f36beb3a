"""Iizuka, Simo-Serra and Ishikawa, "Globally and Locally Consistent Image Completion", 2017.

Dilated convolutions widen the view without further halving, and one discriminator judges the whole picture together
with a crop at the hole. The paper's Poisson blending of the result is left out.
"""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.optim import Adadelta, Optimizer

from unhole.networks.layers.basic import batch_normed, blanked, composite, conv, dilated, doubling
from unhole.networks.layers.discriminators import GlobalLocalDiscriminator, hole_centres
from unhole.networks.losses.adversarial import logistic_critic, logistic_generator
from unhole.networks.recipe import Batch, Moment, Network, Recipe, Scalable, Stage, Update

ADVERSARIAL = 0.0004


class GlobalLocal(Network):
    def __init__(self, options: Scalable) -> None:
        super().__init__()
        last, a, b, c = options.channels(32, 64, 128, 256)
        layers: list[nn.Conv2d | nn.ConvTranspose2d] = [
            *(conv(4, a, 5), conv(a, b, 3, 2), conv(b, b), conv(b, c, 3, 2)),
            *(dilated(c, c, dilation) for dilation in (1, 1, 2, 4, 8, 16, 1, 1)),
            *(doubling(c, b), conv(b, b), doubling(b, a), conv(a, last)),
        ]
        self.layers = nn.Sequential(*map(batch_normed, layers), conv(last, 3), nn.Sigmoid())

    def forward(self, image: Tensor, hole: Tensor) -> Tensor:
        """Inside, values run from 0 to 1 and the hole is mid-grey."""
        return 2 * self.layers(torch.cat([0.5 * blanked(image, hole, 0) + 0.5, hole], 1)).float() - 1

    def infer(self, image: Tensor, hole: Tensor) -> dict[str, Tensor]:
        return {"painted": self(image, hole)}


class GlobalLocalRecipe(Recipe):
    options = Scalable()
    network = GlobalLocal
    steps = 500_000

    def __init__(self, net: GlobalLocal, options: Scalable, size: int) -> None:
        super().__init__(net, options, size)
        *widths, features = options.channels(64, 128, 256, 512, 512, 512, 1024)
        self.critic = GlobalLocalDiscriminator(size, widths, features)

    def stages(self) -> list[Stage]:
        return [
            Stage("generator", 90, 96, self._optimisers, self._reconstruct),
            Stage("critic", 10, 96, self._optimisers, self._judge, paints=False),
            Stage("joint", 400, 96, self._optimisers, self._compete),
        ]

    def _optimisers(self) -> dict[str, Optimizer]:
        return {"generator": Adadelta(self.net.parameters()), "critic": Adadelta(self.critic.parameters())}

    def _filled(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The composite, and its squared error on a scale of 0 to 1."""
        filled = composite(self.net(batch["image"], batch["hole"]), batch["image"], batch["hole"])
        return filled, ((filled - batch["image"]) / 2).square().mean()

    def _reconstruct(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        yield Update.of("generator", reconstruction=(1, self._filled(batch)[1]))

    def _judge(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        with torch.no_grad():
            filled, _ = self._filled(batch)
        yield self._critic_update(batch["image"], filled, hole_centres(batch["hole"]))

    def _compete(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        (filled, error), centres = self._filled(batch), hole_centres(batch["hole"])
        yield self._critic_update(batch["image"], filled.detach(), centres)
        fooled = logistic_generator(self.critic(filled, centres))
        yield Update.of("generator", reconstruction=(1, error), adversarial=(ADVERSARIAL, fooled))

    def _critic_update(self, real: Tensor, fake: Tensor, centres: Tensor) -> Update:
        """The paper weights the critic's loss too, which under Adadelta slows it."""
        loss = logistic_critic(self.critic(real, centres), self.critic(fake, centres))
        return Update.of("critic", critic=(2 * ADVERSARIAL, loss))
