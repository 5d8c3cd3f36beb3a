"""The generator that repairs an edge map, as in EdgeConnect (Nazeri et al. 2019) and Edge+FSM."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unhole.methods.canny import GREY, canny
from unhole.networks.layers.basic import blanked, composite, normalise_spectra
from unhole.networks.layers.translator import translator


def grey(image: Tensor) -> Tensor:
    """From RGB in [-1, 1] to one channel in [0, 1]."""
    return ((0.5 * image + 0.5) * image.new_tensor(GREY).view(1, 3, 1, 1)).sum(1, keepdim=True)


def edge_planes(image: np.ndarray, hole: np.ndarray) -> dict[str, np.ndarray]:
    """For a batch: the edges that can be found round the hole, and those of the undamaged picture."""
    image = image / np.float32(255)
    return {"contours": canny(image, hole), "true_edges": canny(image, np.zeros_like(hole))}


def steered(edges: Tensor, sketch: Tensor) -> Tensor:
    """An edge map with lines added where `sketch` is 1, and rubbed out where it is -1.

    Where the sketch agrees with the map, to a pixel, the map stays: so an edited map changes only what was edited.
    """
    found = (edges > 0.5).float()
    added = (sketch > 0) & (F.max_pool2d(found, 3, 1, 1) == 0)
    return edges.masked_fill((sketch < 0) & (found > 0), 0).masked_fill(added, 1)


class EdgeGenerator(nn.Module):
    """Under spectral norm throughout, or with a `plain_end`, all but the last layer."""

    def __init__(self, widths: Sequence[int], *, plain_end: bool = False) -> None:
        super().__init__()
        self.layers = translator(3, widths, 1, bias=False)
        normalise_spectra(self.layers[:-1] if plain_end else self)

    def forward(self, image: Tensor, hole: Tensor, contours: Tensor) -> Tensor:
        """The chance of an edge at each pixel. `contours` are the edges found outside the hole."""
        x = torch.cat([grey(blanked(image, hole, 1)), blanked(contours, hole, 0), hole], 1)
        return self.layers(x.contiguous(memory_format=torch.channels_last)).float().sigmoid()

    def repaired(self, image: Tensor, hole: Tensor, contours: Tensor) -> Tensor:
        """The found edges, with predicted ones in the hole and on its rim, where Canny finds none."""
        return composite(self(image, hole, contours), contours, F.max_pool2d(hole, 3, 1, 1))
