"""Exact fills for a hole in flat colour, a gradient or a page, with whatever grain they have."""

from typing import NamedTuple

import numpy as np

from unhole.geometry import components, dilate, where
from unhole.methods.patch.field import clean_corners
from unhole.methods.patch.search import PATCH
from unhole.pixels import channel_mean, put


class Surface(NamedTuple):
    """A polynomial in row and column that most of a ring of pixels lies on."""

    centre: np.ndarray
    radius: float
    weights: np.ndarray  # terms × channels
    noise: float
    tolerance: float  # a pixel farther than this from the surface is ink
    ink: float  # share of the ring

    def at(self, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
        return _terms(rows, cols, self.centre, self.radius)[..., : len(self.weights)] @ self.weights

    def over(self, shape: tuple[int, ...]) -> np.ndarray:
        """`at` for every pixel of an image, without holding every term."""
        y, x = ((np.arange(shape[i]) - self.centre[i]) / self.radius for i in (0, 1))
        w = np.pad(self.weights, ((0, 6 - len(self.weights)), (0, 0)))[:, None]
        x = x[:, None]
        by_power = np.stack([w[0] + w[2] * x + w[5] * x * x, w[1] + w[4] * x, w[3] + 0 * x]).reshape(3, -1)
        return (np.vander(y, 3, increasing=True) @ by_power).astype(np.float32).reshape(*shape, -1)


def fit_surface(
    image: np.ndarray, unknown: np.ndarray, rows: np.ndarray, cols: np.ndarray, level: float
) -> Surface | None:
    """The simplest surface from which the ring at `rows`, `cols` departs only by grain and a little ink."""
    values = image[rows, cols].astype(np.float64)
    centre = np.array([rows.mean(), cols.mean()])
    radius = float(max(np.ptp(rows), np.ptp(cols), 2)) / 2
    terms = _terms(rows, cols, centre, radius)
    mix = np.full(image.shape[2], 1 / image.shape[2])
    error = np.abs(values - values[np.argsort(values @ mix)[len(values) // 2]]) @ mix
    for count in (3, 3, 6, 6):  # least squares on the better part of the ring
        close = error <= max(3 * _median(error), level / 2)
        error = np.abs(values - terms[:, :count] @ _least_squares(terms[close, :count], values[close])) @ mix
    tolerance = 6 * _median(error) + 2 * level
    paper = error <= tolerance
    if paper.mean() < 0.65 or tolerance > 100 * level:
        return None
    terms, values, rows, cols = terms[paper], values[paper], rows[paper], cols[paper]
    fits = [_least_squares(terms[:, :count], values) for count in (1, 3, 6)]
    noises = [float(np.sqrt(np.mean((values - terms[:, : len(fit)] @ fit) ** 2))) for fit in fits]
    best = next(i for i, noise in enumerate(noises) if noise <= 1.03 * noises[2] + 1e-7)
    surface = Surface(centre, radius, fits[best], noises[best], tolerance, 1 - float(paper.mean()))

    # Grain is what a pixel does not share with one a few steps away; anything else is texture or shading.
    here = values - surface.at(rows, cols)
    for down, across in ((3, 0), (0, 3)):
        y, x = np.minimum(rows + down, unknown.shape[0] - 1), np.minimum(cols + across, unknown.shape[1] - 1)
        there = image[y, x] - surface.at(y, x)
        pairs = ~unknown[y, x] & (np.abs(there) @ mix <= tolerance) & (y + x == rows + cols + 3)
        if pairs.any() and abs(np.mean(here[pairs] * there[pairs])) > 0.15 * surface.noise**2 + (0.6 * level) ** 2:
            return None
    return surface


def fill_flat(
    image: np.ndarray,
    unknown: np.ndarray,
    hole: np.ndarray,
    surface: Surface,
    step: float,
    level: float,
    rng: np.random.Generator,
) -> bool:
    """Fill `hole` from the surface and say so, unless a line or a shape runs into it.

    On a page, letters that touch the hole do not count. If a rule does, they are rubbed out of `image`, so that
    whatever fills the hole next continues the rule and invents no text.
    """
    paper = surface.over(hole.shape)
    residual = image - paper
    strength = channel_mean(np.abs(residual))
    ink = (strength > surface.tolerance) & ~unknown
    bold = ink.any() and np.percentile(strength[ink], 80) > 2 * surface.tolerance + 30 * level
    labels, shapes, is_page = _marks(ink, bool(bold))
    blocked = shapes[labels[dilate(hole, 2)]].any() or (not is_page and surface.ink > 0.03)
    if blocked and not is_page:
        return False
    target = dilate(ink & ~shapes[labels], 1) & ~shapes[labels] & ~unknown if blocked else hole
    if surface.noise > 0.35 * step + 1e-6:  # more than rounding leaves
        grain = _grain(residual, unknown | dilate(ink, 2), target, surface.noise, level, rng)
        if grain is None:
            return False
        paper += grain
    put(image, paper, target)
    return not blocked


def _marks(ink: np.ndarray, bold: bool) -> tuple[np.ndarray, np.ndarray, bool]:
    """Labels for the marks of ink, which of them must be continued, and whether the others are a page's letters."""
    labels, boxes = components(ink)
    areas = np.bincount(labels[ink], minlength=len(boxes) + 1)
    sides = np.array([(1, 1), *(box.shape for box in boxes)])
    long = (sides / ink.shape).max(1) > 0.4
    long[np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])] = True  # it runs on out of sight
    long[0] = False
    letters = (areas >= 4) & ~long
    dots = (sides.max(1) <= 5) | ((areas > 0.65 * sides.prod(1)) & (sides.max(1) < 1.25 * sides.min(1)))
    halftone = areas[dots & ~long].sum() > 0.7 * areas[~long].sum()
    if not bold or halftone or letters.sum() < 6 or ink.mean() > 0.4:
        return labels, areas >= 4, False
    return labels, long | (areas > 30 * np.median(areas[letters])), True


def _grain(
    residual: np.ndarray, barred: np.ndarray, target: np.ndarray, noise: float, level: float, rng: np.random.Generator
) -> np.ndarray | None:
    """Random squares of clean residual from near the target; None if they show that it is not just grain."""
    rows, cols = where(clean_corners(barred) & dilate(target, 3 * PATCH))
    if len(rows) < 16:
        return np.repeat(noise * rng.standard_normal((*target.shape, 1), np.float32), residual.shape[2], 2)
    picks = rng.integers(len(rows), size=[-(-side // PATCH) for side in target.shape])
    squares = np.lib.stride_tricks.sliding_window_view(residual, (PATCH, PATCH), (0, 1))[rows[picks], cols[picks]]
    mean = squares.mean((3, 4), keepdims=True)
    if np.abs(mean).mean() > 0.25 * noise + 0.75 * level:
        return None
    squares -= mean - mean.clip(-noise / 4, noise / 4)  # keep only the part of the mean that is itself grain
    tiled = squares.transpose(0, 3, 1, 4, 2).reshape(len(picks) * PATCH, -1, residual.shape[2])
    return tiled[: target.shape[0], : target.shape[1]]


def _median(values: np.ndarray) -> float:
    return float(np.partition(values, len(values) // 2)[len(values) // 2])


def _terms(rows: np.ndarray, cols: np.ndarray, centre: np.ndarray, radius: float) -> np.ndarray:
    y, x = (rows - centre[0]) / radius, (cols - centre[1]) / radius
    return np.array([np.ones_like(y), y, x, y * y, y * x, x * x]).T


def _least_squares(terms: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A ring is nearly a conic or a line, on which some polynomials vanish; a slight ridge keeps those at zero."""
    ridge = np.diag([0, 1e-7, 1e-7, 1e-3, 1e-3, 1e-3][: terms.shape[1]]) * len(terms)
    return np.linalg.solve(terms.T @ terms + ridge, terms.T @ values)
