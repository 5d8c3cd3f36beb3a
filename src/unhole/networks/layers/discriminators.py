"""Discriminators. They return logits."""

import itertools
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from unhole.networks.layers.basic import conv, normalise_spectra


class PatchDiscriminator(nn.ModuleList):
    """A PatchGAN under spectral norm: three halvings, then two more layers. With 4 × 4 kernels it sees 70 pixels."""

    def __init__(self, cin: int, widths: Sequence[int], size: int = 4) -> None:
        super().__init__()
        for index, (a, b) in enumerate(itertools.pairwise((cin, *widths, 1))):
            layer = nn.Conv2d(a, b, size, 2 if index < 3 else 1, 1, bias=False)
            self.append(nn.Sequential(layer, nn.LeakyReLU(0.2, inplace=True)) if index < len(widths) else layer)
        normalise_spectra(self)

    def forward(self, x: Tensor) -> list[Tensor]:
        """Every layer's output; the last is the map of logits."""
        return [x := layer(x) for layer in self]


class GlobalLocalDiscriminator(nn.Module):
    """One verdict on the whole picture and on a crop of half its side, together."""

    def __init__(self, size: int, widths: Sequence[int], features: int) -> None:
        super().__init__()
        self.whole, self.crop = _summary(size, widths, features), _summary(size // 2, widths, features)
        self.verdict = nn.Linear(2 * features, 1)

    def forward(self, image: Tensor, centres: Tensor) -> Tensor:
        return self.verdict(torch.cat([self.whole(image), self.crop(half_crops(image, centres))], 1))


def hole_centres(hole: Tensor) -> Tensor:
    """The row and column of a random pixel of each hole."""
    place = (hole + torch.rand_like(hole)).flatten(1).argmax(1)
    return torch.stack([place // hole.shape[3], place % hole.shape[3]], 1)


def half_crops(image: Tensor, centres: Tensor) -> Tensor:
    """Of each square image, the square of half its side that is most nearly on its centre."""
    side = image.shape[2] // 2
    rows, cols = ((centres - side // 2).clamp(0, side)[..., None] + torch.arange(side, device=image.device)).unbind(1)
    members = torch.arange(len(image), device=image.device)[:, None, None]
    return image[members, :, rows[:, :, None], cols[:, None]].permute(0, 3, 1, 2)


def _summary(size: int, widths: Sequence[int], features: int) -> nn.Sequential:
    """Halve down to about 4 × 4, then make one vector."""
    layers, cin = nn.Sequential(), 3
    for width in widths:
        if size > 4:
            layers.extend([conv(cin, width, 5, 2), nn.BatchNorm2d(width), nn.ReLU()])
            cin, size = width, -(-size // 2)
    return layers.extend([nn.Flatten(), nn.Linear(cin * size**2, features), nn.ReLU()])
