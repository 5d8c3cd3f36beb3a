"""The two-phase search of A. Abdulla and M. Ahmed (2020, 2021): first by likeness, then by likeness and nearness."""

import numpy as np

from unhole.methods.base import Request, Result, check_number, check_whole
from unhole.methods.patch.front import Matches, fill_from_front


def fill(request: Request, *, patch: int = 9, candidates: int = 16, nearness: float = 0.2) -> Result:
    """Of the most similar `candidates`, copy the one whose error plus `nearness` times its distance is least."""
    check_whole("candidates", candidates, 1, 64)
    check_number("nearness", nearness, 0, 100)

    def choose(matches: Matches) -> np.ndarray:
        return matches.patches[np.argmin(matches.errors + nearness * matches.distances)]

    return fill_from_front(request, patch, candidates, choose)
