"""The two-phase search of A. Abdulla and M. Ahmed (2020, 2021): first by likeness, then by likeness and nearness."""

from typing import Annotated

import numpy as np

from unhole.methods.base import Request, Result
from unhole.methods.options import Range
from unhole.methods.patch.front import Matches, PatchSide, fill_from_front


def fill(
    request: Request,
    *,
    patch: PatchSide = 9,
    candidates: Annotated[int, Range(1, 64)] = 16,
    nearness: Annotated[float, Range(0, 100)] = 0.2,
) -> Result:
    """Of the most similar `candidates`, copy the one whose error plus `nearness` times its distance is least."""

    def choose(matches: Matches) -> np.ndarray:
        return matches.patches[np.argmin(matches.errors + nearness * matches.distances)]

    return fill_from_front(request, patch, candidates, choose)
