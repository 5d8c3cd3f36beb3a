"""T. Chan and J. Shen, "Mathematical models for local nontexture inpaintings", 2002: the least total variation."""

from typing import Annotated

import numpy as np

from unhole.methods.base import Request, Result
from unhole.methods.options import Range
from unhole.methods.smooth.nodes import Nodes
from unhole.methods.smooth.pyramid import Level, coarse_to_fine
from unhole.methods.smooth.variation import grid, minimise
from unhole.pixels import contrast_of, within_known

PACE = 0.1  # of the window's contrast


def fill(request: Request, *, steps: Annotated[int, Range(1, 3000)] = 150) -> Result:
    """Each level of a pyramid gets this many `steps`."""
    return Result(flattest(Level(request.image, request.hole), steps))


def flattest(level: Level, steps: int) -> np.ndarray:
    pace = PACE * contrast_of(level.image, ~level.hole)

    def improve(level: Level) -> np.ndarray:
        nodes = Nodes(level.hole, 1)
        values = minimise(level.image[nodes.places], *grid(nodes), np.where(nodes.free, 0, np.inf), pace, steps)
        return nodes.pasted(level.image, values)

    return within_known(coarse_to_fine(level, 6, improve), level.hole)
