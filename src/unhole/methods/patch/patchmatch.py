"""A. Newson, A. Almansa, Y. Gousseau and P. Pérez, "Non-local patch-based image inpainting", 2017.

Wexler's scheme: on each level of a pyramid, PatchMatch finds a source for every patch that touches the hole, and the
sources vote on its pixels, in turn. Patches are compared on texture as well as on colour.
"""

from typing import Annotated

import numpy as np

from unhole.geometry import depth
from unhole.methods.base import Request, Result
from unhole.methods.options import Range
from unhole.methods.patch.field import Field
from unhole.methods.patch.stage import SMALLEST, Stage
from unhole.methods.patch.synthesis import assemble, described
from unhole.methods.smooth import harmonic
from unhole.methods.smooth.pyramid import Level, pyramid

TEXTURE, ROUNDS = 1.5, 7
LARGE = 50_000  # pixels in a level's hole; with more, the layout is settled and only detail is left to find
NEARNESS = 0.5  # a source as far away as the hole is deep costs about this share more
TOLERANCES = 0.0, 0.15, 0.35  # of hole in a source, from the finest level on: coarse levels have few clean patches


def fill(
    request: Request,
    *,
    texture: Annotated[float, Range(0, 10)] = TEXTURE,
    rounds: Annotated[int, Range(1, 100)] = ROUNDS,
) -> Result:
    """`texture` weighs the amount of detail against colour. Coarse levels get `rounds` of search and vote."""
    level = Level(request.image, request.hole)
    if min(level.hole.shape) < SMALLEST:
        return harmonic.fill(request)
    return Result(assemble(match(level, request.seed, texture, rounds), level))


def match(level: Level, seed: int, texture: float = TEXTURE, rounds: int = ROUNDS) -> Field:
    """Sources for the patches that cover the hole."""
    rng, deep, stage = np.random.default_rng(seed), float(depth(level.hole).max()), None
    for index, small in reversed(list(enumerate(pyramid(described(level, texture), 2, smallest=16, shrink=True)))):
        large, first, anywhere = np.count_nonzero(small.hole) > LARGE, stage is None, max(small.hole.shape)
        stage = Stage(small, 4 if large else 2, TOLERANCES[min(index, 2)], stage)
        count, reach = (2, 8) if large else (rounds, anywhere) if index else ((rounds + 1) // 2, 16)
        searches = [(4, anywhere) if first else (1, 1), *[(2, anywhere if first else reach)] * count]
        for number, (passes, radius) in enumerate(searches):
            stage.field.improve(
                stage.features, rng, passes=passes, reach=radius, coherence=0.8 if large else 1.0,
                least=2, pull=NEARNESS / (deep / 2**index + 16), banded=True,
            )  # fmt: skip
            if index or number < count:
                stage.repaint()
    assert stage is not None
    return stage.field
