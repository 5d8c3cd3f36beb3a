"""The colouriser: a light decoder on MobileNetV3, at a quarter of its input's size.

As in Zhang, Isola and Efros, "Colorful Image Colorization", 2016, it gives each place a distribution over colours,
whose sharpened mean is the answer. Fitting the colour itself would hedge everything towards brown.
"""

from collections.abc import Iterator

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.optim import AdamW, Optimizer

from unhole.jobs.chroma import TO_YCC
from unhole.networks.layers.basic import conv, normed
from unhole.networks.mobilenet import MobileNet
from unhole.networks.muon import optimisers_for
from unhole.networks.recipe import Batch, Moment, Network, Recipe, Scalable, Stage, Update, rise_and_fall

LEVELS = (-0.32, -0.17, -0.085, -0.032, 0, 0.032, 0.085, 0.17, 0.32)  # of Cb and of Cr; each pair is one colour
TEMPERATURE = 0.8  # 1 gives the plain mean, and less is bolder
FROZEN = 3  # of the encoder's stages: they are the slowest to train, and know nothing of objects
LEAST_VARIETY = 0.012  # of chroma, in a picture worth learning from; a grey or toned one has less


class ColourNet(Network):
    task, multiple = "colour", 32

    def __init__(self, options: Scalable) -> None:
        super().__init__()
        self.encoder, widths = MobileNet(), options.channels(32, 64, 96, 128)
        self.lateral = nn.ModuleList(normed(a, b) for a, b in zip(self.encoder.widths, widths, strict=True))
        self.scene = nn.Sequential(
            conv(self.encoder.widths[-1], 2 * widths[-1], 1), nn.ReLU(), conv(2 * widths[-1], widths[-1], 1)
        )
        self.mix = nn.ModuleList(
            nn.Sequential(nn.ReLU(), normed(a, a, 3), nn.ReLU(), conv(a, b, 1))
            for a, b in zip(widths, [len(LEVELS) ** 2, *widths[:-1]], strict=True)
        )

    def forward(self, grey: Tensor) -> Tensor:
        """Logits over the colours: Cb's level times their number, plus Cr's."""
        features = self.encoder(grey)
        x = self.scene(features[-1].mean((2, 3), keepdim=True))
        for level in reversed(range(len(features))):
            x = self.mix[level](x + self.lateral[level](features[level]))
            x = F.interpolate(x, scale_factor=2.0, mode="bilinear") if level else x
        return x.float()

    def infer(self, grey: Tensor) -> dict[str, Tensor]:
        levels = grey.new_tensor(LEVELS)
        colours = torch.stack([levels.repeat_interleave(len(LEVELS)), levels.repeat(len(LEVELS))])
        return {"chroma": F.conv2d((self(grey) / TEMPERATURE).softmax(1), colours[..., None, None])}


class ColourNetRecipe(Recipe):
    options = Scalable()
    network = ColourNet
    steps = 20_000
    cpu_batch = 16

    def __init__(self, net: ColourNet, options: Scalable, size: int) -> None:
        super().__init__(net, options, size)
        for part in (net.encoder.stem, net.encoder.stages[:FROZEN]):
            part.requires_grad_(False)

    def initialise(self) -> None:
        self.net.encoder.load_published()

    def stages(self) -> list[Stage]:
        return [Stage("train", 1, 64, self._optimisers, self._step, rise_and_fall)]

    def _optimisers(self) -> dict[str, Optimizer]:
        decoder = nn.ModuleList([self.net.lateral, self.net.scene, self.net.mix])
        inherited = [p for p in self.net.encoder.parameters() if p.requires_grad]
        own = optimisers_for(decoder, [p for p in decoder.parameters() if p.dim() == 4], 2e-3)
        return own | {"encoder": AdamW(inherited, 1e-4, weight_decay=0, fused=True)}

    def _step(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        with torch.autocast(batch["image"].device.type, enabled=False):
            planes = F.conv2d(batch["image"] / 2 + 0.5, batch["image"].new_tensor(TO_YCC)[..., None, None])
            grey, chroma = _printed(planes[:, :1]), F.avg_pool2d(planes[:, 1:], 4)
            wanted, worth = _shares(chroma), chroma.std((2, 3)).norm(dim=1) > LEAST_VARIETY
        entropy = F.cross_entropy(self.net(grey), wanted, reduction="none").mean((1, 2))
        entropy = (entropy * worth).sum() / worth.sum().clamp_min(1)
        yield Update(("matrices", "others", "encoder"), entropy, {"entropy": entropy})


def _printed(luma: Tensor) -> Tensor:
    """From -1 to 1, with another contrast, and some of an old print's softness and grain."""
    gamma, contrast, softness, grain = torch.rand(4, len(luma), 1, 1, 1, device=luma.device)
    grey = (2 * luma.clamp(1e-3, 1) ** (0.6 * gamma - 0.3).exp() - 1) * (1 - 0.25 * contrast**2)
    soft = F.avg_pool2d(grey, 3, 1, 1, count_include_pad=False)
    return grey.lerp(soft, softness**3) + 0.06 * grain**3 * torch.randn_like(grey)


def _shares(chroma: Tensor) -> Tensor:
    """The distribution over the four nearest colours whose mean is this chroma."""
    levels = chroma.new_tensor(LEVELS).view(-1, 1, 1)
    passed = ((chroma[:, :, None] - levels[:-1]) / levels.diff(dim=0)).clamp(0, 1)
    blue, red = (F.pad(passed, (0, 0, 0, 0, 1, 0), value=1) - F.pad(passed, (0, 0, 0, 0, 0, 1))).unbind(1)
    return (blue[:, :, None] * red[:, None]).flatten(1, 2)
