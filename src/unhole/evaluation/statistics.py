"""Estimates with 95% confidence intervals."""

from typing import NamedTuple

import numpy as np

RESAMPLES, BLOCKS = 1000, 10
T_975 = 2.262  # Student's t with BLOCKS - 1 degrees of freedom


class Estimate(NamedTuple):
    value: float
    low: float | None = None  # None where there are too few pictures to tell
    high: float | None = None


def means(table: np.ndarray) -> list[Estimate]:
    """Of each column, with a percentile bootstrap over the rows."""
    if len(table) < 3:
        return [Estimate(value) for value in table.mean(0).tolist()]
    rng, count = np.random.default_rng(0), len(table)
    drawn = [np.bincount(rng.integers(count, size=count), minlength=count) @ table / count for _ in range(RESAMPLES)]
    return [Estimate(*three) for three in np.vstack([table.mean(0), np.quantile(drawn, [0.025, 0.975], 0)]).T.tolist()]


def frechet(a: np.ndarray, b: np.ndarray) -> float:
    """The squared Fréchet distance between Gaussians fitted to two sets of rows.

    With each covariance as RᵀR, the trace of the root of their product is the nuclear norm of R₁R₂ᵀ. That needs no
    matrix root, and holds however singular they are.
    """
    a, b = a.astype(float), b.astype(float)
    r, s = (np.asarray(np.linalg.qr((x - x.mean(0)) / np.sqrt(len(x) - 1), mode="r")) for x in (a, b))
    spread = np.square(r).sum() + np.square(s).sum() - 2 * np.linalg.norm(r @ s.T, "nuc")
    return max(0.0, float(np.square(a.mean(0) - b.mean(0)).sum() + spread))


def fid(results: np.ndarray, originals: np.ndarray) -> Estimate | None:
    """With an interval from a jackknife over blocks of pictures. It shows the spread, and not the upward bias."""
    if len(results) < 2:
        return None
    value = frechet(results, originals)
    if len(results) < BLOCKS:
        return Estimate(value)
    block = np.arange(len(results)) % BLOCKS
    rests = [frechet(results[block != out], originals[block != out]) for out in range(BLOCKS)]
    margin = T_975 * float(np.sqrt((BLOCKS - 1) * np.var(rests)))
    return Estimate(value, max(0.0, value - margin), value + margin)
