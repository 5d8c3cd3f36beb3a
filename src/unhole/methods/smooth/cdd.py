"""T. Chan and J. Shen, "Nontexture inpainting by curvature-driven diffusions", 2001.

The conductance is |curvature|^power / |gradient|, so a level line rests only when it is straight. It is frozen for a
few sweeps at a time, in which each pixel becomes a weighted mean of its neighbours.
"""

import math
from typing import Annotated

import numpy as np

from unhole.kernels import kernel
from unhole.methods.base import Request, Result
from unhole.methods.options import Range
from unhole.methods.smooth.nodes import DOWN, LEFT, RIGHT, UP, Nodes
from unhole.methods.smooth.pyramid import Level, coarse_to_fine
from unhole.pixels import contrast_of

SWEEPS = 3
RENEWAL = 0.2  # the share of the curvature term that a round replaces: all at once, it would oscillate
FLAT, STRAIGHT = 0.01, 0.2  # the least gradient, over the window's contrast, and the least curvature


def fill(
    request: Request, *, power: Annotated[float, Range(0, 2)] = 1.0, rounds: Annotated[int, Range(1, 500)] = 40
) -> Result:
    """On each level of a pyramid the conductance is renewed `rounds` times. A `power` of 0 is total variation."""
    flat = FLAT * contrast_of(request.image, ~request.hole)

    def improve(level: Level) -> np.ndarray:
        nodes = Nodes(level.hole, 3)
        values, links = level.image[nodes.places], nodes.links.view(np.uint32)
        free, weights = np.flatnonzero(nodes.free).astype(np.uint32), np.empty(links.shape, np.float32)
        curvature, drive = np.zeros((2, len(links)), np.float32)
        for turn in range(rounds):
            _measure(values, links, flat, weights, curvature)
            drive += max(RENEWAL, 1 / (turn + 1)) * ((np.square(curvature) + STRAIGHT**2) ** float(power / 2) - drive)
            _relax(values, links, free, weights, drive)
        return nodes.pasted(level.image, values)

    return Result(coarse_to_fine(Level(request.image, request.hole), 3, improve))


@kernel
def _measure(u: np.ndarray, links: np.ndarray, flat: float, weights: np.ndarray, curvature: np.ndarray) -> None:
    """1 / |gradient| halfway along each link, and the size of the curvature at each node. Channels share both."""
    for i in range(len(u)):
        for side, back, before, after in ((RIGHT, LEFT, UP, DOWN), (DOWN, UP, LEFT, RIGHT)):
            j, total = links[i, side], flat * flat
            a, b, c, d = links[i, after], links[j, after], links[i, before], links[j, before]
            for k in range(u.shape[1]):
                total += (u[j, k] - u[i, k]) ** 2 + (u[a, k] + u[b, k] - u[c, k] - u[d, k]) ** 2 / 16
            weights[i, side] = 0 if j == i else 1 / math.sqrt(total)
            weights[i, back] = 0 if links[i, back] == i else weights[links[i, back], side]
        total = 0.0
        for k in range(u.shape[1]):
            divergence = 0.0
            for side in range(4):
                divergence += weights[i, side] * (u[links[i, side], k] - u[i, k])
            total += divergence * divergence
        curvature[i] = math.sqrt(total)


@kernel
def _relax(u: np.ndarray, links: np.ndarray, free: np.ndarray, weights: np.ndarray, drive: np.ndarray) -> None:
    for i in free:
        total = 0.0
        for side in range(4):
            weights[i, side] *= drive[i] + drive[links[i, side]]
            total += weights[i, side]
        for side in range(4):
            weights[i, side] /= total
    for _ in range(SWEEPS):
        for i in free:
            for k in range(u.shape[1]):
                change = np.float32(0)
                for side in range(4):
                    change += weights[i, side] * (u[links[i, side], k] - u[i, k])
                u[i, k] += change
