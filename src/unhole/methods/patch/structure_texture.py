"""M. Bertalmio, L. Vese, G. Sapiro and S. Osher, "Simultaneous structure and texture image inpainting", 2003.

The picture is split into a cartoon, which `bscb` fills, and the texture left over, which is copied from known patches.
"""

from typing import Annotated

import numpy as np

from unhole.methods.base import Request, Result
from unhole.methods.options import Range
from unhole.methods.patch.patchmatch import match
from unhole.methods.patch.stage import SMALLEST
from unhole.methods.patch.synthesis import assemble
from unhole.methods.smooth import bscb
from unhole.methods.smooth.nodes import Nodes
from unhole.methods.smooth.push_pull import push_pull
from unhole.methods.smooth.pyramid import Level
from unhole.methods.smooth.variation import grid, minimise
from unhole.pixels import contrast_of, within_known

STEPS, ROUNDS = 30, 6  # of the split, and of bscb


def fill(request: Request, *, smoothing: Annotated[float, Range(0.01, 10)] = 0.3) -> Result:
    """More `smoothing` leaves less in the cartoon and more in the texture."""
    level = Level(request.image, request.hole)
    structure = cartoon(level, smoothing)
    filled = bscb.transported(Level(structure, level.hole), ROUNDS)
    if min(level.hole.shape) >= SMALLEST:
        # Matching on the whole picture, not on its texture alone, takes each texture from where it belongs.
        filled += assemble(match(level, request.seed), Level(level.image - structure, level.hole))
    return Result(within_known(filled, level.hole))


def cartoon(level: Level, smoothing: float) -> np.ndarray:
    """Total variation denoising (Rudin, Osher and Fatemi 1992), with the hole left out of the data term."""
    image, contrast = push_pull(level.image, ~level.hole), contrast_of(level.image, ~level.hole)
    fidelity = ~level.hole.ravel() / (smoothing * contrast)
    links, weights = grid(Nodes(np.ones_like(level.hole), 0))
    return minimise(image.reshape(len(links), -1), links, weights, fidelity, 0.2 * contrast, STEPS).reshape(image.shape)
