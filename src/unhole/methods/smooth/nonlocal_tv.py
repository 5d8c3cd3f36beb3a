"""G. Gilboa and S. Osher, "Nonlocal operators with applications to image processing", 2008.

Total variation on a graph that links each pixel of the hole to those whose patches are most like its own.
"""

from typing import Annotated

import numpy as np

from unhole.methods.base import Request, Result
from unhole.methods.options import Range
from unhole.methods.patch.features import describe, exposure
from unhole.methods.patch.nearest import Searcher, bell
from unhole.methods.smooth.nodes import Nodes
from unhole.methods.smooth.pyramid import Level
from unhole.methods.smooth.tv import PACE, flattest
from unhole.methods.smooth.variation import grid, minimise
from unhole.pixels import contrast_of, within_known

PATCH, NEIGHBOURS, STEPS = 7, 5, 25
LOCAL = 0.2  # the weight of the two ordinary links, which keep every pixel tied to the rim
DOUBT = 8  # a known pixel counts this many times as much in a patch as a filled one


def fill(
    request: Request, *, radius: Annotated[int, Range(1, 16)] = 8, rounds: Annotated[int, Range(1, 20)] = 2
) -> Result:
    """Like patches are sought within `radius`, and sought again in each of the `rounds`."""
    hole, half = request.hole, PATCH // 2
    image, nodes = flattest(Level(request.image, hole), 60), Nodes(hole, radius)
    pace, tone = PACE * contrast_of(image, ~hole), exposure(image)
    trust = np.pad(np.where(hole, np.uint8(1), np.uint8(DOUBT)), half)
    targets, (near, _) = np.argwhere(hole), grid(nodes)
    links, weights = near[:, [0, 1] + [0] * NEIGHBOURS], np.zeros((len(near), 2 + NEIGHBOURS), np.float32)
    weights[:, :2] = LOCAL
    for turn in range(rounds):
        features = np.pad(describe(image, 0, *tone), ((half, half), (half, half), (0, 0)), "symmetric")
        # At first only known pixels are worth a link: the smooth start is most like itself.
        usable = np.pad(~hole | (turn > 0), (0, 2 * half))
        costs, found = Searcher(features, trust, usable, bell(PATCH)).nearest(targets, NEIGHBOURS, int(radius))
        links[nodes.free, 2:] = nodes.index[found[..., 0], found[..., 1]]
        weights[nodes.free, 2:] = _likeness(costs)
        values = minimise(image[nodes.places], links, weights, np.where(nodes.free, 0, np.inf), pace, STEPS)
        image = nodes.pasted(image, values)
    return Result(within_known(image, hole))


def _likeness(costs: np.ndarray) -> np.ndarray:
    """The square root of a Gaussian of the patch distance, whose width is that of the best match."""
    best = np.minimum(costs[:, :1], 1e6)
    return np.exp((best - costs) / (2 * best + 1))
