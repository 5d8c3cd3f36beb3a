"""M. Bertalmio, G. Sapiro, V. Caselles and C. Ballester, "Image inpainting", 2000, run from coarse to fine."""

import math
from typing import Annotated

import numpy as np

from unhole.kernels import kernel
from unhole.methods.base import Request, Result
from unhole.methods.options import Range
from unhole.methods.smooth.nodes import DOWN, LEFT, RIGHT, UP, Nodes
from unhole.methods.smooth.pyramid import Level, coarse_to_fine
from unhole.pixels import contrast_of, within_known

ROUNDS, TRANSPORTS, DIFFUSIONS = 16, 15, 2
TRANSPORT_STEP, DIFFUSION_STEP = 0.3, 0.2  # for an image of unit contrast


def fill(request: Request, *, rounds: Annotated[int, Range(1, 300)] = ROUNDS) -> Result:
    """Each level gets `rounds` of 15 steps of transport and 2 of diffusion along level lines."""
    return Result(transported(Level(request.image, request.hole), rounds))


def transported(level: Level, rounds: int = ROUNDS) -> np.ndarray:
    rate = TRANSPORT_STEP / contrast_of(level.image, ~level.hole)

    def improve(level: Level) -> np.ndarray:
        nodes = Nodes(level.hole, 2)
        planes, links = np.ascontiguousarray(level.image[nodes.places].T), nodes.links.view(np.uint32)
        free = np.flatnonzero(nodes.free).astype(np.uint32)
        for plane in planes:
            _evolve(plane, links, free, rate, int(rounds), np.empty_like(plane), np.empty_like(plane))
        return within_known(nodes.pasted(level.image, planes.T), level.hole)

    return coarse_to_fine(level, 3, improve)


@kernel
def _evolve(
    u: np.ndarray, links: np.ndarray, free: np.ndarray, rate: float, rounds: int, bend: np.ndarray, change: np.ndarray
) -> None:
    for step in range(rounds * (TRANSPORTS + DIFFUSIONS)):
        for i in range(len(u)):
            bend[i] = u[links[i, LEFT]] + u[links[i, RIGHT]] + u[links[i, UP]] + u[links[i, DOWN]] - 4 * u[i]
        transporting = step % (TRANSPORTS + DIFFUSIONS) < TRANSPORTS
        for i in free:
            left, right, up, down = links[i, LEFT], links[i, RIGHT], links[i, UP], links[i, DOWN]
            x, y = (u[right] - u[left]) / 2, (u[down] - u[up]) / 2
            if transporting:  # the change of the Laplacian along the level line, times the upwind slope
                speed = (bend[down] - bend[up]) * x - (bend[right] - bend[left]) * y
                sign, slope = math.copysign(1.0, speed), 0.0
                for side in range(4):
                    rise = sign * (u[links[i, side]] - u[i])
                    slope += (rise + abs(rise)) ** 2 / 4
                change[i] = rate * speed / 2 * math.sqrt(slope / (x * x + y * y + 1e-20))
            else:  # the second derivative along the level line
                xy = (u[links[down, RIGHT]] - u[links[down, LEFT]] - u[links[up, RIGHT]] + u[links[up, LEFT]]) / 4
                xx, yy = u[left] + u[right] - 2 * u[i], u[up] + u[down] - 2 * u[i]
                change[i] = DIFFUSION_STEP * (xx * y * y - 2 * x * y * xy + yy * x * x) / (x * x + y * y + 1e-20)
        for i in free:
            u[i] += change[i]
