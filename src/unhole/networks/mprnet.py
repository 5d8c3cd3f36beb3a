"""Zamir et al., "Multi-Stage Progressive Image Restoration", 2021.

Two U-Nets work on parts of the picture, and a last stage on all of it at full resolution. Each gives a picture, which
decides what the next one is told. The paper removes blur, rain and noise; this is its deraining network, given a mask.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.optim import Adam, Optimizer

from unhole.networks.layers.basic import blanked, conv
from unhole.networks.recipe import Batch, Moment, Network, Recipe, Scalable, Stage, Update

Activation = Callable[[Tensor], Tensor]
ROWS, COLUMNS = 2, 3  # axes


class AttentionBlock(nn.Module):
    """A residual block whose channels are scaled according to their means."""

    def __init__(self, channels: int, activation: Activation) -> None:
        super().__init__()
        self.a, self.activation, self.b = _conv(channels, channels), activation, _conv(channels, channels)
        narrow = channels // 4
        self.scale = nn.Sequential(_conv(channels, narrow, 1), nn.ReLU(), _conv(narrow, channels, 1), nn.Sigmoid())

    def forward(self, x: Tensor) -> Tensor:
        y = self.b(self.activation(self.a(x)))
        return x + y * self.scale(y.mean((2, 3), keepdim=True))


class SupervisedAttention(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.paint, self.gate, self.value = _conv(channels, 3, 1), _conv(3, channels, 1), _conv(channels, channels, 1)

    def forward(self, x: Tensor, image: Tensor) -> tuple[Tensor, Tensor]:
        """Features for the next stage, and this stage's picture."""
        painted = self.paint(x) + image
        return x + self.value(x) * self.gate(painted).sigmoid(), painted


class Subnetwork(nn.Module):
    """A U-Net of three levels. It encodes its input's two halves apart, and decodes them together."""

    def __init__(self, widths: Sequence[int], activation: Activation) -> None:
        super().__init__()
        pairs = list(itertools.pairwise(widths))
        self.encoders, self.decoders = (nn.ModuleList(_blocks(w, 2, activation) for w in widths) for _ in range(2))
        self.down = nn.ModuleList([nn.Identity(), *(nn.Sequential(nn.AvgPool2d(2), _conv(a, b, 1)) for a, b in pairs)])
        self.up = nn.ModuleList(_rising(b, a) for a, b in pairs)
        self.skips = nn.ModuleList(AttentionBlock(a, activation) for a, _ in pairs)

    def forward(self, x: Tensor, axis: int, earlier: Sequence[Tensor] = ()) -> list[Tensor]:
        """Takes halves, as `_split` gives them. Returns each level's encoding, and then each level's decoding."""
        encoded = []
        for level, (down, encoder) in enumerate(zip(self.down, self.encoders, strict=True)):
            x = encoder(down(x))
            x = x + earlier[level] + earlier[level + 3] if earlier else x
            encoded.append(_joined(x, axis))
        decoded = [self.decoders[2](encoded[2])]
        for level in (1, 0):
            decoded.insert(0, self.decoders[level](self.up[level](decoded[0]) + self.skips[level](encoded[level])))
        return encoded + decoded


class Mprnet(Network):
    multiple = 8

    def __init__(self, options: Scalable) -> None:
        super().__init__()
        *widths, full = options.channels(40, 60, 80, 56)
        self.prelu = nn.PReLU()
        base, act = widths[0], self.prelu.forward  # all blocks share its one slope, which is to be stored once
        self.stems = nn.ModuleList(nn.Sequential(_conv(4, base), AttentionBlock(base, act)) for _ in range(3))
        self.subnetworks = nn.ModuleList(Subnetwork(widths, act) for _ in range(2))
        self.supervised = nn.ModuleList(SupervisedAttention(base) for _ in range(2))
        self.joins = nn.ModuleList([_conv(2 * base, base), _conv(2 * base, full)])
        self.to_second = nn.ModuleList(_conv(width, width, 1) for width in 2 * widths)
        self.to_third = nn.ModuleList(
            _rising(*widths[level::-1]).append(_conv(base, full, 1)) for level in 2 * [0, 1, 2]
        )
        self.third = nn.ModuleList(_blocks(full, 8, act).append(_conv(full, full)) for _ in range(3))
        self.last = _conv(full, 3)

    def forward(self, image: Tensor, hole: Tensor) -> list[Tensor]:
        """Each stage's picture. Inside, values run from 0 to 1 and the hole is black."""
        whole = torch.cat([blanked(0.5 * image + 0.5, hole, 0), hole], 1)
        halves = _split(whole, ROWS)
        maps = self.subnetworks[0](self.stems[0](_split(halves, COLUMNS)), COLUMNS)
        x, first = self.supervised[0](maps[3], halves[:, :3])

        x = self.joins[0](torch.cat([self.stems[1](halves), x], 1))
        maps = self.subnetworks[1](x, ROWS, [layer(m) for layer, m in zip(self.to_second, maps, strict=True)])
        x, second = self.supervised[1](maps[3], whole[:, :3])

        x = self.joins[1](torch.cat([self.stems[2](whole), x], 1))
        maps = [layer(m) for layer, m in zip(self.to_third, maps, strict=True)]
        for level, blocks in enumerate(self.third):
            x = x + blocks(x) + maps[level] + maps[level + 3]
        return [2 * painted - 1 for painted in (_joined(first, ROWS), second, self.last(x) + whole[:, :3])]

    def infer(self, image: Tensor, hole: Tensor) -> dict[str, Tensor]:
        return {"painted": self(image, hole)[-1]}


def charbonnier(error: Tensor) -> Tensor:
    return (error.square() + 1e-6).sqrt().mean()


def laplacian(image: Tensor) -> Tensor:
    """The finest octave: what blurring, halving and doubling again takes away."""
    taps = image.new_tensor([0.05, 0.25, 0.4, 0.25, 0.05])
    kernel, kept = torch.outer(taps, taps).expand(3, 1, 5, 5), torch.zeros_like(image[:1, :1])
    kept[..., ::2, ::2] = 4

    def blurred(x: Tensor) -> Tensor:
        return F.conv2d(F.pad(x, [2] * 4, "reflect"), kernel, groups=3)

    return image - blurred(blurred(image) * kept)


class MprnetRecipe(Recipe):
    options = Scalable()
    network = Mprnet
    steps = 400_000

    def stages(self) -> list[Stage]:
        return [Stage("train", 1, 16, self._optimisers, self._step, _cosine)]

    def _optimisers(self) -> dict[str, Optimizer]:
        return {"generator": Adam(self.net.parameters(), 2e-4, fused=True)}

    def _step(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        errors = [(painted - batch["image"]) / 2 for painted in self.net(batch["image"], batch["hole"])]
        yield Update.of(
            "generator",
            charbonnier=(1, torch.stack([charbonnier(error) for error in errors]).sum()),
            edges=(0.05, torch.stack([charbonnier(laplacian(error)) for error in errors]).sum()),
        )


def _cosine(moment: Moment, optimiser: str) -> float:
    """A warm-up over the first hundredth, then half a cosine down to 1e-6."""
    return 0.005 + 0.995 * min(100 * moment.progress, math.cos(math.pi / 2 * moment.progress) ** 2)


def _conv(cin: int, cout: int, size: int = 3) -> nn.Conv2d:
    return conv(cin, cout, size, bias=False)


def _blocks(channels: int, count: int, activation: Activation) -> nn.Sequential:
    return nn.Sequential(*(AttentionBlock(channels, activation) for _ in range(count)))


def _rising(*widths: int) -> nn.Sequential:
    """Through these widths, doubling the size at each. Projecting before enlarging is the same, and cheaper."""
    steps = ((_conv(a, b, 1), nn.Upsample(scale_factor=2, mode="bilinear")) for a, b in itertools.pairwise(widths))
    return nn.Sequential(*itertools.chain.from_iterable(steps))


def _split(x: Tensor, axis: int) -> Tensor:
    """Each picture's two halves, as a batch of twice the length."""
    return torch.cat(x.chunk(2, axis))


def _joined(x: Tensor, axis: int) -> Tensor:
    return torch.cat(x.chunk(2), axis)
