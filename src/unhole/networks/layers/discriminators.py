"""Discriminators. They return logits."""

import itertools
import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from unhole.networks.layers.basic import conv, instance_norm, normalise_spectra


class PatchDiscriminator(nn.ModuleList):
    """A PatchGAN: three halvings, then two more layers. With 4 × 4 kernels it sees 70 pixels.

    It is under spectral norm, or else has instance norm on its inner layers.
    """

    def __init__(self, cin: int, widths: Sequence[int], size: int = 4, *, spectral: bool = True) -> None:
        super().__init__()
        for index, (a, b) in enumerate(itertools.pairwise((cin, *widths, 1))):
            layer = nn.Conv2d(a, b, size, 2 if index < 3 else 1, 1, bias=not spectral)
            norm = [instance_norm(b, affine=False)] if index and not spectral else []
            self.append(nn.Sequential(layer, *norm, nn.LeakyReLU(0.2, inplace=True)) if index < len(widths) else layer)
        if spectral:
            normalise_spectra(self)

    def forward(self, x: Tensor) -> list[Tensor]:
        """Every layer's output; the last is the map of logits."""
        return [x := layer(x) for layer in self]


class Halvings(nn.Sequential):
    """5 × 5 convolutions of stride 2, one for each width, but no more than bring `size` down to about 4."""

    def __init__(self, cin: int, size: int, widths: Sequence[int], slope: float = 0.2, *, norm: bool = False) -> None:
        super().__init__()
        for width in widths:
            if size > 4:
                self.extend([conv(cin, width, 5, 2), *([nn.BatchNorm2d(width)] if norm else []), nn.LeakyReLU(slope)])
                cin, size = width, -(-size // 2)
        self.shape = (cin, size, size)  # of the output


class SpectralHalvings(Halvings):
    """SN-PatchGAN (Yu et al. 2019), in which every element of the output is a verdict."""

    def __init__(self, cin: int, size: int, widths: Sequence[int]) -> None:
        super().__init__(cin, size, widths)
        normalise_spectra(self)


class Critic(Halvings):
    """One score a picture. It has no norm, as a gradient penalty requires."""

    def __init__(self, size: int, widths: Sequence[int]) -> None:
        super().__init__(3, size, widths)
        self.extend([nn.Flatten(), nn.Linear(math.prod(self.shape), 1)])


class GlobalLocalDiscriminator(nn.Module):
    """One verdict on the whole picture and on a crop of half its side, together."""

    def __init__(self, size: int, widths: Sequence[int], features: int, slope: float = 0) -> None:
        super().__init__()
        self.whole, self.crop = (_summary(side, widths, features, slope) for side in (size, size // 2))
        self.verdict = nn.Linear(2 * features, 1)

    def forward(self, image: Tensor, centres: Tensor) -> Tensor:
        return self.features(image, centres)[-1]

    def features(self, image: Tensor, centres: Tensor) -> list[Tensor]:
        """The crop's map after each halving, and last the verdict."""
        x = half_crops(image, centres)
        *maps, _, _, summary = [x := layer(x) for layer in self.crop]
        return [*maps[2::3], self.verdict(torch.cat([self.whole(image), summary], 1))]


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


def _summary(size: int, widths: Sequence[int], features: int, slope: float) -> nn.Sequential:
    layers = Halvings(3, size, widths, slope, norm=True)
    return layers.extend([nn.Flatten(), nn.Linear(math.prod(layers.shape), features), nn.LeakyReLU(slope)])
