"""Li, Wang, Zhang, Du and Tao, "Recurrent Feature Reasoning for Image Inpainting", 2020.

One module runs again and again in feature space, each time filling a ring 12 pixels deeper into the hole. Its attention
remembers its last answer, and the rings are averaged.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unhole import checks
from unhole.networks.layers.attention import cell_scores, transfer_cells
from unhole.networks.layers.basic import batch_normed, blanked, conv, doubling, shrunk
from unhole.networks.layers.partial import Masked, PartialBlock, PartialConv
from unhole.networks.losses.partial import PartialRecipe
from unhole.networks.recipe import Network, Scalable

Memory = tuple[Tensor, Tensor] | None  # the last attention weights, and which of their cells were known


@dataclass(frozen=True)
class Options(Scalable):
    recurrences: int = 6

    def fitted(self, size: int) -> "Options":
        checks.whole("recurrences", self.recurrences, 1)
        return self


class ConsistentAttention(nn.Module):
    """Knowledge consistent attention: a cell that was known last time blends its old weights into its new ones."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.novelty, self.join = nn.Parameter(torch.ones(1)), conv(2 * channels, channels, 1)

    def forward(self, x: Tensor, known: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        keys = F.normalize(x, dim=1, eps=1e-4)
        weights = cell_scores(9 * F.avg_pool2d(x, 3, 1, 1), keys).float().softmax(2)
        if memory is not None:
            (old, trust), novelty = memory, self.novelty.abs() + 1e-8
            weights = (trust * old + novelty * weights) / (trust + novelty)
        return self.join(torch.cat([transfer_cells(weights, keys, x), x], 1)), (
            weights,
            known.flatten(2).transpose(1, 2),
        )


class Reasoning(nn.Module):
    """A U-Net with attention at a quarter of its input's size."""

    def __init__(self, a: int, b: int, c: int, d: int) -> None:
        super().__init__()
        down = [conv(cin, cout, 3, 2, bias=False) for cin, cout in ((a, b), (b, c), (c, d))]
        down += [conv(d, d, dilation=2, bias=False) for _ in range(3)]
        up: list[nn.Conv2d | nn.ConvTranspose2d] = [conv(2 * d, d, dilation=2, bias=False) for _ in range(2)]
        up += [doubling(cin, cout, bias=False) for cin, cout in ((2 * d, d), (d + c, c), (c + b, a))]
        self.down, self.up = nn.ModuleList(map(batch_normed, down)), nn.ModuleList(batch_normed(x, 0.2) for x in up)
        self.attention = ConsistentAttention(d)

    def forward(self, x: Tensor, known: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        *skips, x = [x := layer(x) for layer in self.down]
        for index, layer in enumerate(self.up):
            x = layer(torch.cat([x, skips.pop()], 1))
            if index == 2:
                x, memory = self.attention(x, shrunk(known, 4), memory)
        return x, memory


class RfrNet(Network):
    multiple = 16

    def __init__(self, options: Options) -> None:
        super().__init__()
        narrow, last, a, *wider = options.channels(8, 32, 64, 128, 256, 512)
        self.recurrences = options.recurrences
        self.stem = nn.Sequential(
            *(
                PartialBlock(PartialConv(cin, a, 7, step), nn.BatchNorm2d(a), nn.ReLU())
                for cin, step in ((3, 2), (a, 1))
            )
        )
        self.identify = nn.Sequential(
            PartialConv(a, a, 7), PartialBlock(PartialConv(a, a, 7), nn.BatchNorm2d(a), nn.LeakyReLU())
        )
        self.reason = Reasoning(a, *wider)
        self.up = batch_normed(doubling(a, a, bias=False), 0.01)
        self.join = PartialBlock(PartialConv(3 + a, last), nn.LeakyReLU())
        self.bottleneck = nn.Sequential(
            batch_normed(conv(last, narrow, 1, bias=False)),
            batch_normed(conv(narrow, narrow, bias=False)),
            *(conv(narrow, last, 1, bias=False), nn.BatchNorm2d(last)),
        )
        self.last = conv(2 * last, 3, bias=False)

    def rings(self, shown: Masked) -> Iterator[Masked]:
        """The stem's features, and those after each recurrence."""
        x, known = self.stem(shown)
        memory = None
        yield x, known
        for _ in range(self.recurrences):
            x, known = self.identify((x, known))
            x, memory = self.reason(x, known, memory)
            yield (x := x * known), known

    def forward(self, image: Tensor, hole: Tensor) -> Tensor:
        """Inside, values run from 0 to 1."""
        shown = blanked(0.5 * image + 0.5, hole, 0), 1 - hole
        features, masks = (torch.stack(parts) for parts in zip(*self.rings(shown), strict=True))
        merged = (features * masks).sum(0) / masks.sum(0).clamp_min(1)
        x, _ = self.join(shown, (self.up(merged), F.interpolate(masks[-1], scale_factor=2.0)))
        return 2 * self.last(torch.cat([x, F.relu(x + self.bottleneck(x))], 1)).float() - 1

    def infer(self, image: Tensor, hole: Tensor) -> dict[str, Tensor]:
        return {"painted": self(image, hole)}


class RfrNetRecipe(PartialRecipe):
    options = Options()
    network = RfrNet
    steps = 600_000
