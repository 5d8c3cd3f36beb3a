"""Equations of higher order than Laplace's on any set of pixels, in time and memory linear in their number.

Conjugate gradients, preconditioned by a V-cycle. The merged unknowns of `laplacian` make steps, which such equations
punish without bound, so here each coarser level is made of quadratic B-splines.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from unhole.kernels import kernel
from unhole.methods.smooth.nodes import Nodes

Operator = Callable[[np.ndarray], np.ndarray]
DIRECT = 100  # a level with no more unknowns is solved outright


def laplacian(nodes: Nodes) -> sparse.csr_array:
    """Minus the Laplacian over the nodes, with no flow past the outermost."""
    count = len(nodes.links)
    columns = np.column_stack([nodes.links, np.arange(count, dtype=np.int32)])
    return _by_rows(columns, np.tile([-1.0, -1, -1, -1, 4], (count, 1)), count)


class Multigrid:
    """For a positive definite matrix over the pixels of a hole, row by row."""

    def __init__(self, matrix: sparse.csr_array, hole: np.ndarray) -> None:
        self.matrix, self.levels = matrix, []
        while matrix.shape[0] > DIRECT:
            up, hole = _splines(hole)
            down = up.T.tocsr()
            self.levels.append((matrix, 1 / matrix.diagonal(), up, down))
            matrix = down @ matrix @ up
        self.inverse = np.linalg.inv(matrix.toarray())

    def solve(
        self, wanted: np.ndarray, tolerance: float, steps: int = 200, operator: Operator | None = None
    ) -> np.ndarray:
        """The N×C values that the matrix, or an `operator` much like it, turns into `wanted`."""
        threes = (wanted[:, first : first + 3] for first in range(0, wanted.shape[1], 3))
        return np.hstack([self._solve(part, tolerance, steps, operator) for part in threes])

    def _solve(self, wanted: np.ndarray, tolerance: float, steps: int, operator: Operator | None) -> np.ndarray:
        """Three channels take little longer than one, so the loops are written for three."""
        channels, residual = wanted.shape[1], _three(wanted)
        solution, direction, previous = np.zeros_like(residual), np.zeros_like(residual), 1.0
        for _ in range(steps):
            guess = self._cycle(residual, 0)
            if max(guess.max(), -guess.min()) <= tolerance:
                break
            energy = np.einsum("ij,ij", residual, guess)
            direction *= energy / previous
            direction += guess
            bent = _times(self.matrix, direction) if operator is None else _three(operator(direction[:, :channels]))
            length, previous = energy / np.einsum("ij,ij", direction, bent), energy
            solution += np.multiply(direction, length, out=guess)
            residual -= np.multiply(bent, length, out=bent)
        return solution[:, :channels]

    def _cycle(self, wanted: np.ndarray, level: int) -> np.ndarray:
        if level == len(self.levels):
            return self.inverse @ wanted
        matrix, scale, up, down = self.levels[level]
        guess = np.zeros_like(wanted)
        _relax(*_parts(matrix), scale, wanted, guess, False)
        for _ in range(2 if level else 1):  # coarse levels are cheap, and their splines fit the rim badly
            guess += _times(up, self._cycle(_times(down, wanted - _times(matrix, guess)), level + 1))
        _relax(*_parts(matrix), scale, wanted, guess, True)
        return guess


def _three(values: np.ndarray) -> np.ndarray:
    padded = np.zeros((len(values), 3))
    padded[:, : values.shape[1]] = values
    return padded


def _splines(hole: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    """The matrix that enlarges the next level's unknowns, and where they are: on squares wholly in the hole."""
    coarse = np.pad(hole, [(0, side % 2) for side in hole.shape], "edge")
    coarse = coarse[::2] & coarse[1::2]
    coarse = coarse[:, ::2] & coarse[:, 1::2]
    index = np.pad(np.where(coarse, coarse.cumsum(dtype=np.int32).reshape(coarse.shape) - 1, -1), 1, "edge")
    rows, cols = ((at // 2 + 1, at // 2 + 2 * (at % 2)) for at in np.nonzero(hole))
    columns = np.column_stack([index[y, x] for y in rows for x in cols])
    weights = np.array([9, 3, 3, 1]) / 16 * (columns >= 0)
    return _by_rows(columns, weights, int(coarse.sum())), coarse


def _by_rows(columns: np.ndarray, values: np.ndarray, width: int) -> sparse.csr_array:
    kept = values != 0
    starts = np.append(np.int32(0), kept.sum(1).cumsum(dtype=np.int32))
    return sparse.csr_array((values[kept], columns[kept], starts), (len(columns), width))


def _parts(matrix: sparse.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Indices are unsigned so that Numba does not test them for wrapping."""
    starts, columns = (part.astype(np.int32, copy=False).view(np.uint32) for part in (matrix.indptr, matrix.indices))
    return starts, columns, matrix.data


def _times(matrix: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    result = np.empty((matrix.shape[0], values.shape[1]))
    _multiply(*_parts(matrix), values, result)
    return result


@kernel
def _row(starts: np.ndarray, columns: np.ndarray, data: np.ndarray, values: np.ndarray, i: int) -> tuple[float, ...]:
    first = second = third = 0.0
    for k in range(starts[i], starts[i + 1]):
        first += data[k] * values[columns[k], 0]
        second += data[k] * values[columns[k], 1]
        third += data[k] * values[columns[k], 2]
    return first, second, third


@kernel
def _multiply(starts: np.ndarray, columns: np.ndarray, data: np.ndarray, values: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(out)):
        out[i, 0], out[i, 1], out[i, 2] = _row(starts, columns, data, values, i)


@kernel
def _relax(
    starts: np.ndarray, columns: np.ndarray, data: np.ndarray, scale: np.ndarray,
    wanted: np.ndarray, values: np.ndarray, backwards: bool,
) -> None:  # fmt: skip
    """One Gauss-Seidel sweep."""
    for n in range(len(values)):
        i = len(values) - 1 - n if backwards else n
        for c, have in enumerate(_row(starts, columns, data, values, i)):
            values[i, c] += scale[i] * (wanted[i, c] - have)
