"""Cut a grid in two along the cheapest seam."""

import numpy as np

from unhole.kernels import kernel

STEPS = 400
FORBIDDEN = -1e3  # a gain that no seam can make up for


def cheapest_cut(gain: np.ndarray, toll: np.ndarray) -> np.ndarray:
    """The cells to take, for the most `gain` less the `toll` of every cell at each side of the seam. Both are H×W.

    This is a minimum cut, found by Chambolle and Pock's (2011) primal-dual steps on its convex relaxation.
    """
    taken = (gain > 0).astype(np.float32)
    _relax(
        taken, gain.astype(np.float32), toll.astype(np.float32), taken.copy(), np.zeros((2, *gain.shape), np.float32)
    )
    return taken > 0.5


@kernel
def _relax(taken: np.ndarray, gain: np.ndarray, toll: np.ndarray, ahead: np.ndarray, flow: np.ndarray) -> None:
    height, width = gain.shape
    step = np.float32(0.35)  # its square, times the gradient's squared norm of 8, must stay under 1
    for _ in range(STEPS):
        for y in range(height):
            for x in range(width):
                if y + 1 < height:
                    limit = toll[y, x] + toll[y + 1, x]
                    flow[0, y, x] = min(max(flow[0, y, x] + step * (ahead[y + 1, x] - ahead[y, x]), -limit), limit)
                if x + 1 < width:
                    limit = toll[y, x] + toll[y, x + 1]
                    flow[1, y, x] = min(max(flow[1, y, x] + step * (ahead[y, x + 1] - ahead[y, x]), -limit), limit)
                # Index -1 is the last row or column, whose flow stays zero.
                inflow = flow[0, y, x] - flow[0, y - 1, x] + flow[1, y, x] - flow[1, y, x - 1]
                new = min(max(taken[y, x] + step * (inflow + gain[y, x]), np.float32(0)), np.float32(1))
                ahead[y, x], taken[y, x] = 2 * new - taken[y, x], new
