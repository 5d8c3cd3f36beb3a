"""Ding, Ram and Rodríguez, "Image inpainting using nonlocal texture matching and nonlinear filtering", 2019."""

from typing import Annotated

import numpy as np

from unhole.methods.base import Request, Result
from unhole.methods.options import Range
from unhole.methods.patch.front import PatchSide, fill_from_front
from unhole.methods.patch.nearest import bell


def fill(
    request: Request,
    *,
    patch: PatchSide = 9,
    candidates: Annotated[int, Range(1, 64)] = 5,
    trim: Annotated[float, Range(0, 0.5)] = 0.2,
) -> Result:
    """Each patch of the front is the trimmed mean of the best `candidates` under a Gaussian-weighted distance."""
    return fill_from_front(request, patch, candidates, lambda matches: trimmed_mean(matches.patches, trim), bell)


def trimmed_mean(values: np.ndarray, trim: float) -> np.ndarray:
    """Along the first axis, without the share `trim` at either end: 0 gives the mean, and 0.5 the median."""
    cut = min(int(trim * len(values)), (len(values) - 1) // 2)
    return np.sort(values, 0)[cut : len(values) - cut].mean(0)
