"""Fractional-order anisotropic diffusion (Bai and Feng 2007), steered by difference curvature (Chen et al. 2010).

The gradient of order α is the ordinary gradient of (-Δ)^((α-1)/2) u, a filter that the cosine transform applies. The
diffusion is not stepped through: its steady state is solved for with the conductance frozen, a few times over.
"""

import functools

import cv2
import numpy as np
from scipy import fft

from unhole.geometry import depth
from unhole.methods.base import Request, Result, check_number
from unhole.methods.smooth.multigrid import Multigrid, laplacian
from unhole.methods.smooth.nodes import Nodes
from unhole.methods.smooth.push_pull import push_pull
from unhole.pixels import channel_mean, contrast_of, times

ROUNDS, STEPS = 2, 12  # with a conductance, after the first solve without
EDGE = 0.05  # the difference curvature, over the window's contrast, that halves the conductance


def fill(request: Request, *, order: float = 1.3, edges: float = 0.8) -> Result:
    """`order` 1 is harmonic and 2 biharmonic, if `edges`, the share of the flow that an edge can stop, is 0."""
    check_number("order", order, 1, 2)
    check_number("edges", edges, 0, 0.95)
    height, width = request.hole.shape
    margins = [(0, fft.next_fast_len(side, real=True) - side) for side in (height, width)]
    hole = np.pad(request.hole, margins, "symmetric")
    image = np.pad(push_pull(request.image, ~request.hole), [*margins, (0, 0)], "symmetric")
    solver, gains, inside = _solver(hole, order), _gains(hole.shape, order), np.flatnonzero(hole)
    pixels, contrast = image.reshape(hole.size, -1), contrast_of(request.image, ~request.hole)

    def on_hole(conductance: np.ndarray, values: np.ndarray) -> np.ndarray:
        whole = np.zeros((hole.size, values.shape[1]), np.float32)
        whole[inside] = values
        return flow(whole.reshape(*hole.shape, -1), gains, conductance).reshape(whole.shape)[inside].astype(float)

    conductance = np.ones(hole.shape, np.float32)
    for turn in range(1 + ROUNDS * (edges > 0)):
        if turn:
            conductance = 1 - edges + edges / (1 + _difference_curvature(image) / (EDGE * contrast))
        force = -flow(image - pixels[inside[0]], gains, conductance).reshape(pixels.shape)[inside]
        operator = functools.partial(on_hole, conductance)
        pixels[inside] += solver.solve(force, max(request.step / 10, 1e-4 * contrast), STEPS * (1 if turn else 3), operator)
    return Result(image[:height, :width])


def flow(image: np.ndarray, gains: np.ndarray, conductance: np.ndarray) -> np.ndarray:
    """The fractional gradient, times the conductance, through that gradient's adjoint."""
    rough = _filtered(image, gains)
    down = times(np.diff(rough, axis=0, append=rough[-1:]), conductance)
    across = times(np.diff(rough, axis=1, append=rough[:, -1:]), conductance)
    total = -down - across
    total[1:] += down[:-1]
    total[:, 1:] += across[:, :-1]
    return _filtered(total, gains)


def _filtered(image: np.ndarray, gains: np.ndarray) -> np.ndarray:
    return fft.idctn(times(fft.dctn(image, axes=(0, 1)), gains), axes=(0, 1), overwrite_x=True)


def _gains(shape: tuple[int, ...], order: float) -> np.ndarray:
    down, across = (2 - 2 * np.cos(np.pi * np.arange(side) / side) for side in shape)
    return (np.add.outer(down, across) ** ((order - 1) / 2)).astype(np.float32)


def _solver(hole: np.ndarray, order: float) -> Multigrid:
    """The mixture of -Δ and Δ² that is most like (-Δ)^order over the wavelengths that fit in the hole."""
    nodes, middle = Nodes(hole, 2), 4 / float(depth(hole).max())
    rows = laplacian(nodes)[nodes.free]
    first, second = (2 - order) * middle ** (order - 1), (order - 1) * middle ** (order - 2)
    return Multigrid(first * rows[:, nodes.free] + second * (rows @ rows.T), hole)


def _difference_curvature(image: np.ndarray) -> np.ndarray:
    """How much more the image bends across its level lines than along them: large at edges, small in noise."""
    grey = cv2.GaussianBlur(channel_mean(image), (0, 0), 1)
    x, y, xx, xy, yy = (
        cv2.Sobel(grey, -1, dx, dy, scale=scale)
        for dx, dy, scale in ((1, 0, 1), (0, 1, 1), (2, 0, 0.25), (1, 1, 0.25), (0, 2, 0.25))
    )
    across = (x * x * xx + 2 * x * y * xy + y * y * yy) / (x * x + y * y + 1e-20)
    return np.abs(np.abs(across) - np.abs(xx + yy - across))
