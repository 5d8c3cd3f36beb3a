"""Hui, Li, Wang and Gao, "Image Fine-grained Inpainting", 2020.

Each block adds up convolutions of four dilations. The loss on VGG's features weighs most where the pixels are most
wrong, and another keeps each feature where it belongs. The block is that of the authors' release, not of their paper.
"""

import functools
import itertools
from collections.abc import Iterator

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unhole.networks.layers.basic import blanked, composite, conv, dilated, doubling, instance_norm, instance_normed
from unhole.networks.layers.discriminators import GlobalLocalDiscriminator, hole_centres
from unhole.networks.losses.adversarial import feature_distance, relativistic
from unhole.networks.losses.contest import adams
from unhole.networks.losses.perceptual import FIRSTS, Perceiving
from unhole.networks.pretrained import VggTaps
from unhole.networks.recipe import Batch, Moment, Network, Recipe, Stage, Update

LAYER_WEIGHTS = [1000 / channels**2 for channels in (64, 128, 256, 512, 512)]


class FusionBlock(nn.Module):
    """The dense multi-scale fusion block."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        part = channels // 4
        self.narrow = nn.Sequential(*instance_normed(conv(channels, part)))
        self.branches = nn.ModuleList(dilated(part, part, dilation) for dilation in (1, 2, 4, 8))
        self.norm, self.fuse = instance_norm(channels, affine=False), conv(channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        narrow = self.narrow(x)
        sums = torch.cat(list(itertools.accumulate(branch(narrow) for branch in self.branches)), 1)
        return x + self.norm(self.fuse(F.relu(self.norm(sums))))


class Dmfn(Network):
    def __init__(self, options: Perceiving) -> None:
        super().__init__()
        a, b, c = options.channels(64, 128, 256)
        self.layers = nn.Sequential(
            *(conv(4, a, 5), nn.ReLU()),
            *instance_normed(conv(a, b, 3, 2), conv(b, b), conv(b, c, 3, 2)),
            *(FusionBlock(c) for _ in range(8)),
            *instance_normed(conv(c, c), doubling(c, b), conv(b, b), doubling(b, a), conv(a, a)),
            conv(a, 3),
        )

    def forward(self, image: Tensor, hole: Tensor) -> Tensor:
        """The composite, for no loss teaches it what to paint outside the hole."""
        return composite(self.layers(torch.cat([blanked(image, hole, 0), hole], 1)).float().tanh(), image, hole)

    def infer(self, image: Tensor, hole: Tensor) -> dict[str, Tensor]:
        return {"painted": self(image, hole)}


def guidance(filled: Tensor, image: Tensor) -> Tensor:
    """Each pixel's squared error, as a share of its picture's worst."""
    error = (filled.detach() - image).square().mean(1, keepdim=True)
    return error / (error.amax((2, 3), keepdim=True) + 1e-8)


def alignment(fake: Tensor, real: Tensor) -> Tensor:
    """The squared distance between the centroids of each channel."""

    def centroids(x: Tensor) -> Tensor:
        share = x.float() / (x.float().sum((2, 3), keepdim=True) + 1e-6)
        margins = share.sum(3), share.sum(2)
        return torch.stack([(m * torch.linspace(-1, 1, m.shape[2], device=x.device)).sum(2) for m in margins])

    return F.mse_loss(centroids(fake), centroids(real))


class DmfnRecipe(Recipe):
    options = Perceiving()
    network = Dmfn
    steps = 500_000

    def __init__(self, net: Dmfn, options: Perceiving, size: int) -> None:
        super().__init__(net, options, size)
        *widths, features = options.channels(64, 128, 256, 512, 512, 512, 512)
        self.critic = GlobalLocalDiscriminator(size, widths, features, slope=0.2)
        self.vgg = VggTaps(FIRSTS, vgg19=options.vgg19)

    def stages(self) -> list[Stage]:
        return [Stage("train", 1, 16, functools.partial(adams, self.net, self.critic, 2e-4), self._step)]

    def _step(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        image, centres = batch["image"], hole_centres(batch["hole"])
        filled = self.net(image, batch["hole"])
        verdicts = (self.critic(x, centres) for x in (image, filled.detach()))
        yield Update.of("critic", critic=(1, relativistic(*verdicts)))
        with torch.no_grad():
            *real_maps, on_real = self.critic.features(image, centres)
        *fake_maps, on_fake = self.critic.features(filled, centres)
        fake, real, stress = self.vgg(filled), self.vgg(image), 1 + guidance(filled, image)
        for layer in (0, 1):
            fake[layer], real[layer] = (x[layer] * F.avg_pool2d(stress, 2**layer) for x in (fake, real))
        yield Update.of(
            "generator",
            reconstruction=(1, F.l1_loss(filled, image)),
            self_guided=(25, feature_distance(fake, real, LAYER_WEIGHTS)),
            feature_matching=(5, feature_distance(fake_maps, real_maps, LAYER_WEIGHTS[: len(fake_maps)])),
            alignment=(1, alignment(fake[3], real[3])),
            adversarial=(0.003, relativistic(on_fake, on_real)),
        )
