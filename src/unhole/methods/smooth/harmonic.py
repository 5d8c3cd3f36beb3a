"""The harmonic fill: each pixel of the hole is the mean of its four neighbours."""

from unhole.methods.base import Request, Result
from unhole.methods.smooth.laplacian import solve_laplace


def fill(request: Request) -> Result:
    return Result(solve_laplace(request.image, request.hole, tolerance=max(request.step / 100, 1e-8)))
