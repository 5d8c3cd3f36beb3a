"""Wang, Tao, Qi, Shen and Jia, "Image Inpainting via Generative Multi-column Convolutional Neural Networks", 2018.

Three encoders with kernels of different sizes work side by side. The pixel loss trusts the hole's rim more than its
middle, and a loss on VGG's features asks that every patch of the truth be used once.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.optim import Adam, Optimizer

from unhole.networks.layers.attention import cell_scores
from unhole.networks.layers.basic import blanked, composite
from unhole.networks.layers.discriminators import half_crops, hole_centres
from unhole.networks.layers.stack import Stack, elu_conv
from unhole.networks.losses.contest import Terms
from unhole.networks.losses.perceptual import Perceiving
from unhole.networks.losses.pixel import weighted_l1
from unhole.networks.losses.wasserstein import Criticised, WassersteinRecipe
from unhole.networks.pretrained import VggTaps
from unhole.networks.recipe import Batch, Moment, Network, Stage, Update


@dataclass(frozen=True)
class Options(Criticised, Perceiving):
    pass


class Gmcnn(Network):
    def __init__(self, options: Options) -> None:
        super().__init__()
        last, a, b, c = options.channels(16, 32, 64, 128)

        def column(size: int) -> Stack:
            return Stack(elu_conv, 4, size).then(a).halve(b).then(b).halve(c).dilate(1, 1, 2, 4, 8, 16, 1, 1)

        self.columns = nn.ModuleList(
            [
                column(7).enlarge("bilinear", 4),
                column(5).enlarge().then(b, b).enlarge("bilinear"),
                column(3).enlarge().then(b, b).enlarge().then(a, a),
            ]
        )
        self.head = Stack(elu_conv, a + b + c).then(last).end(3)

    def forward(self, image: Tensor, hole: Tensor) -> list[Tensor]:
        x = torch.cat([blanked(image, hole, 0), hole], 1)
        return [self.head(torch.cat([column(x) for column in self.columns], 1)).float().clamp(-1, 1)]

    def infer(self, image: Tensor, hole: Tensor) -> dict[str, Tensor]:
        return {"painted": self(image, hole)[-1]}


def confidence(hole: Tensor) -> Tensor:
    """What seeps into the hole from the known pixels in seven blurs, each 65 pixels wide at 256."""
    radius, weight = hole.shape[2] // 8, torch.zeros_like(hole)
    for _ in range(7):
        padded = F.pad(1 - hole + weight, [radius] * 4, "reflect")
        weight = F.avg_pool2d(F.avg_pool2d(padded, (2 * radius + 1, 1), 1), (1, 2 * radius + 1), 1) * hole
    return weight


def id_mrf(fake: Tensor, real: Tensor) -> Tensor:
    """The implicit diversified Markov random field: low if each real vector is some fake vector's clear favourite."""
    mean = real.float().mean(1, keepdim=True)
    with torch.autocast(fake.device.type, enabled=False):
        distance = ((1 - cell_scores(*(F.normalize(x - mean, dim=1) for x in (fake, real)))) / 2).clamp_min(0)
    favour = ((1 - distance / (distance.amin(2, keepdim=True) + 1e-5)) / 0.5).softmax(2)
    return -favour.amax(1).mean(1).log().mean()


class GmcnnRecipe(WassersteinRecipe):
    options = Options()
    network = Gmcnn
    steps = 500_000
    critic_widths = ((64, 128, 256, 512, 256, 128),) * 2

    def __init__(self, net: Gmcnn, options: Options, size: int) -> None:
        super().__init__(net, options, size)
        self.vgg = VggTaps(("relu3_2", "relu4_2"), vgg19=options.vgg19)

    def stages(self) -> list[Stage]:
        return [Stage("pre-train", 1, 16, self._optimiser, self._reconstruct), self.competing("fine-tune", 8, 1e-5)]

    def terms(self, stages: list[Tensor], batch: Batch, moment: Moment) -> Terms:
        image, hole, centres = batch["image"], batch["hole"], hole_centres(batch["hole"])
        fake, real = (self.vgg(half_crops(x, centres)) for x in (composite(stages[-1], image, hole), image))
        diversity = id_mrf(fake[0], real[0]) + 2 * id_mrf(fake[1], real[1])
        return _pixel_terms(stages[-1], image, hole) | {"id_mrf": (0.05 * moment.batch, diversity)}  # a sum, not a mean

    def _optimiser(self) -> dict[str, Optimizer]:
        return {"generator": Adam(self.net.parameters(), 1e-4, (0.5, 0.9), fused=True)}

    def _reconstruct(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        image, hole = batch["image"], batch["hole"]
        yield Update.of("generator", **_pixel_terms(self.net(image, hole)[-1], image, hole))


def _pixel_terms(painted: Tensor, image: Tensor, hole: Tensor) -> Terms:
    return {
        "confidence": (1.4, weighted_l1(painted, image, confidence(hole)) / hole.mean().clamp_min(1e-6)),
        "valid": (1.2, weighted_l1(painted, image, 1 - hole, by_area=True)),
    }
