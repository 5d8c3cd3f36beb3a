"""The biharmonic fill: the hole bends as little as it can, like a thin plate clamped at the rim."""

import numpy as np
from scipy import sparse

from unhole.methods.base import Request, Result
from unhole.methods.smooth.multigrid import Multigrid, laplacian
from unhole.methods.smooth.nodes import Nodes
from unhole.methods.smooth.push_pull import push_pull


def fill(request: Request) -> Result:
    image = push_pull(request.image, ~request.hole)
    matrix, force = _equations(image, request.hole)
    image[request.hole] += Multigrid(matrix, request.hole).solve(force, max(request.step / 50, 1e-7))
    return Result(image)


def _equations(image: np.ndarray, hole: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    """For the change that makes the image biharmonic in the hole."""
    nodes = Nodes(hole, 2)
    bend = laplacian(nodes)
    rows = bend[nodes.free]
    return rows @ rows.T, -(rows @ (bend @ image[nodes.places]))
