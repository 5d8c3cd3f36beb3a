"""The generator that repairs an edge map, as in EdgeConnect (Nazeri et al. 2019) and Edge+FSM."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unhole.methods.canny import GREY
from unhole.networks.layers.basic import (
    blanked,
    composite,
    conv,
    dilated,
    doubling,
    gaussian_start,
    instance_norm,
    normalise_spectra,
)


def grey(image: Tensor) -> Tensor:
    """From RGB in [-1, 1] to one channel in [0, 1]."""
    return ((0.5 * image + 0.5) * image.new_tensor(GREY).view(1, 3, 1, 1)).sum(1, keepdim=True)


def steered(edges: Tensor, sketch: Tensor) -> Tensor:
    """An edge map with lines added where `sketch` is 1, and rubbed out where it is -1.

    Where the sketch agrees with the map, to a pixel, the map stays: so an edited map changes only what was edited.
    """
    found = (edges > 0.5).float()
    added = (sketch > 0) & (F.max_pool2d(found, 3, 1, 1) == 0)
    return edges.masked_fill((sketch < 0) & (found > 0), 0).masked_fill(added, 1)


class DilatedResidual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            *_normed(dilated(channels, channels, 2, bias=False, padding="reflect")),
            dilated(channels, channels, 1, bias=False, padding="reflect"),
            instance_norm(channels, affine=False),
        )

    def forward(self, x: Tensor) -> Tensor:
        return x + self.body(x)


class EdgeGenerator(nn.Module):
    """Two halvings, eight dilated residual blocks and two doublings, all under spectral norm."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        a, b, c = widths
        self.layers = nn.Sequential(
            *_normed(nn.Conv2d(3, a, 7, padding=3, padding_mode="reflect")),
            *_normed(conv(a, b, 4, 2)),
            *_normed(conv(b, c, 4, 2)),
            *(DilatedResidual(c) for _ in range(8)),
            *_normed(doubling(c, b)),
            *_normed(doubling(b, a)),
            nn.Conv2d(a, 1, 7, padding=3, padding_mode="reflect"),
        )
        gaussian_start(self)
        normalise_spectra(self)

    def forward(self, image: Tensor, hole: Tensor, contours: Tensor) -> Tensor:
        """The chance of an edge at each pixel. `contours` are the edges found outside the hole."""
        x = torch.cat([grey(blanked(image, hole, 1)), blanked(contours, hole, 0), hole], 1)
        return self.layers(x.contiguous(memory_format=torch.channels_last)).float().sigmoid()

    def repaired(self, image: Tensor, hole: Tensor, contours: Tensor) -> Tensor:
        """The found edges, with predicted ones in the hole and on its rim, where Canny finds none."""
        return composite(self(image, hole, contours), contours, F.max_pool2d(hole, 3, 1, 1))


def _normed(layer: nn.Conv2d | nn.ConvTranspose2d) -> list[nn.Module]:
    return [layer, instance_norm(layer.out_channels, affine=False), nn.ReLU(inplace=True)]
