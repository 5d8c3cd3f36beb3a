"""A smooth ground, and its grain."""

from typing import NamedTuple

import numpy as np

from unhole.geometry import dilate, where
from unhole.methods.patch.field import clean_corners
from unhole.methods.patch.search import PATCH

CONSTANT, PLANE, QUADRATIC = 1, 3, 6  # terms
# In median errors: within which a pixel is fitted to, and is on the surface; and least visible differences besides.
CLOSE, TOLERANCE, TOLERANCE_LEVELS = 3, 6, 2
SIMPLER = 1.03  # a surface with fewer terms is preferred up to so many times the noise
ROUNDING = 0.35  # of the step between values: noise that rounding alone leaves
GRAIN_REACH, FEWEST_SQUARES = 3 * PATCH, 16  # pixels within which grain is taken; with fewer squares, it is made up
GRAIN_MEAN = 0.25  # of the noise: the most of a square's mean that is itself grain
RIDGE = 0, 1e-7, 1e-7, 1e-3, 1e-3, 1e-3  # for each term


class Surface(NamedTuple):
    """A polynomial in row and column that most of a set of pixels lies on."""

    centre: np.ndarray
    radius: float
    weights: np.ndarray  # terms × channels
    noise: float
    tolerance: float  # a pixel farther than this from the surface is not on it
    on: np.ndarray  # which of the pixels are

    def at(self, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
        return _terms(rows, cols, self.centre, self.radius)[..., : len(self.weights)] @ self.weights

    def over(self, shape: tuple[int, ...]) -> np.ndarray:
        """`at` for every pixel of an image, without holding every term."""
        y, x = ((np.arange(shape[i]) - self.centre[i]) / self.radius for i in (0, 1))
        w = np.pad(self.weights, ((0, QUADRATIC - len(self.weights)), (0, 0)))[:, None]
        x = x[:, None]
        by_power = np.stack([w[0] + w[2] * x + w[5] * x * x, w[1] + w[4] * x, w[3] + 0 * x]).reshape(3, -1)
        return (np.vander(y, 3, increasing=True) @ by_power).astype(np.float32).reshape(*shape, -1)


def fit_surface(image: np.ndarray, rows: np.ndarray, cols: np.ndarray, level: float) -> Surface:
    """The simplest surface that fits the better part of these pixels."""
    values = image[rows, cols].astype(np.float64)
    centre = np.array([rows.mean(), cols.mean()])
    radius = float(max(np.ptp(rows), np.ptp(cols), 2)) / 2
    terms = _terms(rows, cols, centre, radius)
    mix = np.full(image.shape[2], 1 / image.shape[2])
    error = np.abs(values - values[np.argsort(values @ mix)[len(values) // 2]]) @ mix
    for count in (PLANE, PLANE, QUADRATIC, QUADRATIC):
        close = error <= max(CLOSE * _median(error), level / 2)
        error = np.abs(values - terms[:, :count] @ _least_squares(terms[close, :count], values[close])) @ mix
    tolerance = TOLERANCE * _median(error) + TOLERANCE_LEVELS * level
    on = error <= tolerance
    terms, values = terms[on], values[on]
    fits = [_least_squares(terms[:, :count], values) for count in (CONSTANT, PLANE, QUADRATIC)]
    noises = [float(np.sqrt(np.mean((values - terms[:, : len(fit)] @ fit) ** 2))) for fit in fits]
    best = next(i for i, noise in enumerate(noises) if noise <= SIMPLER * noises[-1] + 1e-7)
    return Surface(centre, radius, fits[best], noises[best], tolerance, on)


def grain(
    residual: np.ndarray, clean: np.ndarray, target: np.ndarray, noise: float, step: float, rng: np.random.Generator
) -> tuple[np.ndarray | float, float]:
    """Random squares of the clean residual near the target, and how far off zero their means were."""
    if noise <= ROUNDING * step + 1e-6:
        return 0.0, 0.0
    rows, cols = where(clean_corners(~clean) & dilate(target, GRAIN_REACH))
    if len(rows) < FEWEST_SQUARES:
        return np.repeat(noise * rng.standard_normal((*target.shape, 1), np.float32), residual.shape[2], 2), 0.0
    picks = rng.integers(len(rows), size=[-(-side // PATCH) for side in target.shape])
    squares = np.lib.stride_tricks.sliding_window_view(residual, (PATCH, PATCH), (0, 1))[rows[picks], cols[picks]]
    mean = squares.mean((3, 4), keepdims=True)
    squares -= mean - mean.clip(-GRAIN_MEAN * noise, GRAIN_MEAN * noise)
    tiled = squares.transpose(0, 3, 1, 4, 2).reshape(len(picks) * PATCH, -1, residual.shape[2])
    return tiled[: target.shape[0], : target.shape[1]], float(np.abs(mean).mean())


def _median(values: np.ndarray) -> float:
    return float(np.partition(values, len(values) // 2)[len(values) // 2])


def _terms(rows: np.ndarray, cols: np.ndarray, centre: np.ndarray, radius: float) -> np.ndarray:
    y, x = (rows - centre[0]) / radius, (cols - centre[1]) / radius
    return np.array([np.ones_like(y), y, x, y * y, y * x, x * x]).T


def _least_squares(terms: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A ring is nearly a conic or a line, on which some polynomials vanish; a slight ridge keeps those at zero."""
    ridge = np.diag(RIDGE[: terms.shape[1]]) * len(terms)
    return np.linalg.solve(terms.T @ terms + ridge, terms.T @ values)
