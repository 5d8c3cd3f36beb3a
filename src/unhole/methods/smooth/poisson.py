"""P. Pérez, M. Gangnet and A. Blake, "Poisson image editing", 2003."""

import numpy as np

from unhole.methods.smooth.laplacian import solve_laplace
from unhole.pixels import put


def blend(image: np.ndarray, source: np.ndarray, hole: np.ndarray, tolerance: float = 1e-4) -> np.ndarray:
    """A copy of an H×W×C float32 image that has the gradients of `source` in the hole, and no step at its rim."""
    result = source + solve_laplace(image - source, hole, tolerance)
    put(result, image, ~hole)
    return result
