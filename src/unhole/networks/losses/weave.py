"""A loss against weave: random texture, such as grass, painted as one tile repeated on the network's own grid."""

import torch
import torch.nn.functional as F
from torch import Tensor

PERIOD = 16  # pixels: the side of the transformer's patches
FLAT = 3e-5  # squared grain, of values from -1 to 1, below which an area counts as flat: 0.7 grey levels


def weave(filled: Tensor, truth: Tensor, hole: Tensor) -> Tensor:
    """How much more than the truth's the fill's grain repeats, times the hole's share. One value an image."""
    return F.relu(repetition(filled, hole) - repetition(truth, hole).clamp_min(0)) * hole.mean((1, 2, 3))


def repetition(image: Tensor, hole: Tensor) -> Tensor:
    """The correlation of the grain in the hole with itself one period away, from -1 to 1.

    The shift runs along both diagonals and the weaker counts, so that no straight line is taken for a repeat.
    """
    grey = image.float().mean(1, keepdim=True)
    grain = grey - F.avg_pool2d(grey, 5, 1, 2, count_include_pad=False)

    def diagonal(grain: Tensor, hole: Tensor) -> Tensor:
        (a, b), (p, q) = ((x[..., PERIOD:, PERIOD:], x[..., :-PERIOD, :-PERIOD]) for x in (grain, hole))
        return (a * b * p * q).sum((1, 2, 3)) / ((((a * a + b * b) / 2 + FLAT) * p * q).sum((1, 2, 3)) + 1e-2)

    return torch.minimum(diagonal(grain, hole), diagonal(grain.flip(3), hole.flip(3)))
