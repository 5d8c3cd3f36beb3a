"""Li et al., image inpainting with a contextual coherent attention GAN, 2022.

A reconstruction from a review's description, which matches Liu, Jiang, Xiao and Yang, "Coherent Semantic Attention for
Image Inpainting", 2019; the layers follow that. One U-Net paints roughly. In a second, each cell of the hole blends its
best known match with the cell that was filled before it.
"""

import functools
import itertools
from collections.abc import Iterator

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unhole.networks.layers.attention import nearest_known, transfer_cells
from unhole.networks.layers.basic import (
    composite,
    conv,
    doubling,
    gaussian_start,
    instance_norm,
    mean_filled,
    shrunk,
    to_grid,
    to_tokens,
)
from unhole.networks.layers.discriminators import PatchDiscriminator
from unhole.networks.layers.unet import WIDTHS, Levelled, UNet
from unhole.networks.losses.contest import LOGISTIC, Terms, adams, contest
from unhole.networks.recipe import Batch, Moment, Network, Recipe, Stage, Update

ATTENTION_LEVEL = 3  # so at an eighth of the picture's size


@torch.jit.script_if_tracing  # so that the exported file has a loop, as long as its picture needs
def _carried(units: Tensor, matches: Tensor, likeness: Tensor, hole: Tensor) -> Tensor:
    """The share of the last filled cell in each next one. All is (cell, batch, channels); known cells carry it on."""
    last, shares = torch.zeros_like(matches[0]), []
    for cell in range(units.size(0)):
        length = (last * last).sum(1, keepdim=True).sqrt()
        adjacent = ((units[cell] * last).sum(1, keepdim=True) / (length + 1e-8)).clamp(min=0.0)
        share = 1 - hole[cell] + hole[cell] * adjacent / (adjacent + likeness[cell] + 1e-8)
        last = share * last + (1 - share) * matches[cell]
        shares.append(share)
    return torch.stack(shares, 1)


def coherent_attention(x: Tensor, hole: Tensor) -> Tensor:
    """Fill the hole's cells in raster order. The weights are constants to the gradient."""
    tokens = to_tokens(x).float()
    matches = tokens.gather(1, nearest_known(x, x, hole)[:, :, None].expand_as(tokens))
    with torch.no_grad():
        units = F.normalize(tokens, dim=2)
        likeness = (units * F.normalize(matches, dim=2)).sum(2, keepdim=True).clamp_min(0)
        shares = _carried(*(part.transpose(0, 1) for part in (units, matches, likeness, to_tokens(hole))))
        # What cell i keeps of cell j's match: all that j took, times the shares of the cells from j + 1 to i.
        order = torch.arange(tokens.shape[1], device=x.device)
        kept = (shares.clamp_min(1e-20).log() * (order[:, None] > order)).cumsum(1).exp()
        weights = kept * (1 - shares).transpose(1, 2) * (order[:, None] >= order)
    return composite(transfer_cells(weights, to_grid(matches, x), x), x, hole)


class Refiner(nn.Module):
    """A U-Net with two convolutions a level."""

    def __init__(self, widths: list[int]) -> None:
        super().__init__()

        def norm(channels: int) -> nn.Module:
            return instance_norm(channels, affine=True)

        def halving(channels: int) -> list[nn.Module]:
            return [nn.LeakyReLU(0.2), conv(channels, channels, 4, 2, dilation=2)]

        def doubled(channels: int) -> list[nn.Module]:
            return [nn.ReLU(), doubling(channels, channels), norm(channels)]

        pairs = list(itertools.pairwise(widths))
        self.first, self.last = conv(6, widths[0]), nn.Sequential(nn.ReLU(), conv(2 * widths[0], 3))
        self.down = nn.ModuleList(nn.Sequential(*halving(a), norm(a), nn.LeakyReLU(0.2), conv(a, b)) for a, b in pairs)
        self.norms = nn.ModuleList(norm(b) for _, b in pairs)
        self.innermost = nn.Sequential(*halving(widths[-1]), *doubled(widths[-1]))
        self.up = nn.ModuleList(nn.Sequential(nn.ReLU(), conv(2 * b, a), norm(a), *doubled(a)) for a, b in pairs)
        gaussian_start(self)

    def forward(self, x: Tensor, hole: Tensor) -> Tensor:
        skips = [self.first(x)]
        for level, (down, norm) in enumerate(zip(self.down, self.norms, strict=True), 1):
            x = down(skips[-1])
            skips.append(norm(coherent_attention(x, shrunk(hole, 2**level)) if level == ATTENTION_LEVEL else x))
        x = self.innermost(skips[-1])
        for up in (*reversed(self.up), self.last):
            x = up(torch.cat([x, skips.pop()], 1))
        return x.float()


class CoherentAttention(Network):
    def __init__(self, options: Levelled) -> None:
        super().__init__()
        self.multiple, widths = 2**options.levels, options.channels(*WIDTHS[: options.levels])
        self.coarse, self.fine = UNet(3, widths), Refiner(widths)

    def forward(self, image: Tensor, hole: Tensor) -> list[Tensor]:
        """The coarse and the refined picture."""
        shown = mean_filled(image, hole)
        coarse, _ = self.coarse(shown, hole)
        return [coarse, self.fine(torch.cat([composite(coarse, image, hole), shown], 1), hole)]

    def infer(self, image: Tensor, hole: Tensor) -> dict[str, Tensor]:
        return {"painted": self(image, hole)[-1]}


class CoherentAttentionRecipe(Recipe):
    options = Levelled()
    network = CoherentAttention
    steps = 1_000_000

    def __init__(self, net: CoherentAttention, options: Levelled, size: int) -> None:
        super().__init__(net, options, size)
        self.critic = PatchDiscriminator(3, options.channels(*WIDTHS[:4]), spectral=False)

    def stages(self) -> list[Stage]:
        return [Stage("train", 1, 1, functools.partial(adams, self.net, self.critic, 2e-4), self._step)]

    def _step(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        image = batch["image"]
        coarse, refined = self.net(image, batch["hole"])
        terms: Terms = {"coarse": (1, F.l1_loss(coarse, image)), "refined": (1, F.l1_loss(refined, image))}
        return contest(LOGISTIC, lambda x: self.critic(x)[-1], image, refined, 0.002, terms)
