"""After J. Bai and X.-C. Feng, "Fractional-order anisotropic diffusion for image denoising", 2007.

The gradient of order a is the ordinary gradient of (-Δ)^((a-1)/2) u, a filter that the cosine transform applies. The
diffusion is not stepped through: its steady state is solved for with the conductance frozen, a few times over.
"""

import functools
from typing import Annotated

import numpy as np
from scipy import fft

from unhole.geometry import depth
from unhole.methods.base import Request, Result
from unhole.methods.options import Range
from unhole.methods.smooth.multigrid import Multigrid, laplacian
from unhole.methods.smooth.nodes import Nodes
from unhole.methods.smooth.push_pull import push_pull
from unhole.pixels import channel_mean, contrast_of, times

ROUNDS, STEPS = 2, 12  # with a conductance, after the first solve without
EDGE = 0.05  # the fractional gradient, over the window's contrast, that halves the conductance


def fill(
    request: Request, *, order: Annotated[float, Range(1, 2)] = 1.3, damping: Annotated[float, Range(0, 0.95)] = 0.8
) -> Result:
    """`order` 1 is harmonic and 2 biharmonic, if `damping`, the share of the flow that an edge can stop, is 0."""
    height, width = request.hole.shape
    margins = [(0, fft.next_fast_len(side, real=True) - side) for side in (height, width)]
    hole = np.pad(request.hole, margins, "symmetric")
    image = np.pad(push_pull(request.image, ~request.hole), [*margins, (0, 0)], "symmetric")
    solver, gains, inside = _solver(hole, order), gains_of(hole.shape, order), np.flatnonzero(hole)
    pixels, contrast = image.reshape(hole.size, -1), contrast_of(request.image, ~request.hole)

    def on_hole(conductance: np.ndarray, values: np.ndarray) -> np.ndarray:
        whole = np.zeros((hole.size, values.shape[1]), np.float32)
        whole[inside] = values
        return flow(whole.reshape(*hole.shape, -1), gains, conductance).reshape(whole.shape)[inside]

    conductance: np.ndarray = np.ones(hole.shape, np.float32)
    for turn in range(1 + ROUNDS * (damping > 0)):
        if turn:
            steepness = channel_mean(np.square(np.hypot(*_gradient(image, gains)) / (EDGE * contrast)))
            conductance = 1 - damping + damping / (1 + steepness)
        force = -flow(image - pixels[inside[0]], gains, conductance).reshape(pixels.shape)[inside]
        operator = functools.partial(on_hole, conductance)
        pixels[inside] += solver.solve(
            force, max(request.step / 10, 1e-4 * contrast), STEPS * (1 if turn else 3), operator
        )
    return Result(image[:height, :width])


def flow(image: np.ndarray, gains: np.ndarray, conductance: np.ndarray) -> np.ndarray:
    """The fractional gradient, times the conductance, through that gradient's adjoint."""
    down, across = (times(part, conductance) for part in _gradient(image, gains))
    total = -down - across
    total[1:] += down[:-1]
    total[:, 1:] += across[:, :-1]
    return _filtered(total, gains)


def _gradient(image: np.ndarray, gains: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rough = _filtered(image, gains)
    return np.diff(rough, axis=0, append=rough[-1:]), np.diff(rough, axis=1, append=rough[:, -1:])


def _filtered(image: np.ndarray, gains: np.ndarray) -> np.ndarray:
    return fft.idctn(times(fft.dctn(image, axes=(0, 1)), gains), axes=(0, 1), overwrite_x=True)


def gains_of(shape: tuple[int, ...], order: float) -> np.ndarray:
    """Of (-Δ)^((order-1)/2), for each cosine."""
    down, across = (2 - 2 * np.cos(np.pi * np.arange(side) / side) for side in shape)
    return (np.add.outer(down, across) ** ((order - 1) / 2)).astype(np.float32)


def _solver(hole: np.ndarray, order: float) -> Multigrid:
    """The mixture of -Δ and Δ² that is most like (-Δ)^order over the wavelengths that fit in the hole."""
    nodes, middle = Nodes(hole, 2), 4 / float(depth(hole).max())
    rows = laplacian(nodes)[nodes.free]
    first, second = (2 - order) * middle ** (order - 1), (order - 1) * middle ** (order - 2)
    return Multigrid(first * rows[:, nodes.free] + second * (rows @ rows.T), hole)
