"""Turn a shift into the perspective warp that best matches a hole's surroundings (Lucas and Kanade 1981)."""

from typing import NamedTuple

import cv2
import numpy as np

from unhole.geometry import Box, dilate, where
from unhole.pipeline.repeats.scene import FINE, Scene, pattern
from unhole.pixels import channel_mean

# From coarse to fine: the two blurs between which detail is matched, in pixels, the steps taken, and the least
# correlation of the gradients in their worse direction. A mere line matches in only one.
STAGES = (2.5, 10, 6, 0.05), (*FINE, 4, 0.13)
SAMPLES = 1200  # pixels of the ring
SHORTEST = 6.0  # pixels: any picture matches itself at a shorter shift
WHOLLY = 0.99  # of a point between pixels that must come from known ones
OUTLIER = 0.67  # times the pattern's deviation: a pixel that differs by this has half its weight
DAMPING = 1e-3  # of a step, as a share of the mean curvature
PRIOR = np.array([0] * 6 + [0.01] * 2)  # likewise, the pull of each weight towards zero: a ring says little of tilt
FLOOR = 0.03  # of the gradients' energy, added to each direction's, so that one with none does not match


class Warp(NamedTuple):
    """The motion of a plane seen in perspective, to second order: eight weights, about a centre."""

    weights: np.ndarray
    centre: np.ndarray  # x and y
    radius: float

    def maps(self, box: Box, zoom: tuple[float, float] = (1, 1)) -> tuple[np.ndarray, np.ndarray]:
        """The x and y that each pixel of a box copies, in a picture `zoom` times the scene's rows and columns."""
        y, x = (np.arange(box[i], box[i + 2], dtype=np.float32) for i in (0, 1))
        w, (left, top) = self.weights.tolist(), self.centre.tolist()
        u, v = (
            ((x + 0.5) / zoom[1] - 0.5 - left) / self.radius,
            ((y + 0.5) / zoom[0] - 0.5 - top)[:, None] / self.radius,
        )
        tilt = w[6] * u + w[7] * v
        return (
            x + zoom[1] * (w[0] + w[2] * u + w[3] * v + tilt * u),
            y[:, None] + zoom[0] * (w[1] + w[4] * u + w[5] * v + tilt * v),
        )


def matching_warps(scene: Scene, shifts: np.ndarray) -> list[Warp]:
    """A warp from each shift under which the ring really repeats."""
    if not len(shifts) or not scene.ring.any():
        return []
    rows, cols = (axis[:: len(axis) // SAMPLES + 1] for axis in where(scene.ring))
    points, box = np.column_stack([cols, rows]).astype(np.float32), Box.around(scene.hole)
    centre, radius = np.array([box.left + box.right, box.top + box.bottom]) / 2, max(scene.hole.shape) / 2
    u, v = ((points - centre) / radius).T
    one, zero = np.ones_like(u), np.zeros_like(u)
    terms = np.array(
        [[one, zero, u, v, zero, zero, u * u, u * v], [zero, one, zero, zero, u, v, u * v, v * v]], np.float32
    )
    fits = [np.pad(shift, (0, 6)).astype(np.float32) for shift in shifts]
    grey, usable = channel_mean(scene.image)[..., None], ~dilate(~scene.known, 1)
    for finest, coarsest, steps, least in STAGES:
        plane = pattern(grey, finest, coarsest)[..., 0]
        slopes = (cv2.Sobel(plane, -1, dx, 1 - dx, scale=1 / 8) for dx in (1, 0))
        layers = cv2.merge([plane, *slopes, usable.astype(np.float32)])
        results = [_aligned(fit, layers, points, layers[rows, cols], terms, steps) for fit in fits]
        fits = [fit for fit, likeness in results if likeness >= least]
        if not fits:
            break
    return [Warp(fit, centre, radius) for fit in fits]


def _aligned(
    fit: np.ndarray, layers: np.ndarray, points: np.ndarray, here: np.ndarray, terms: np.ndarray, steps: int
) -> tuple[np.ndarray, float]:
    """A fit after some Gauss-Newton steps, and how well it matches. Layers are the pattern, its slopes and validity."""
    outlier = OUTLIER * float(here[:, 0].std()) + 1e-6
    for _ in range(steps):
        moves = fit @ terms
        there = cv2.remap(layers, (points + moves.T)[None], None, cv2.INTER_LINEAR)[0]
        valid = (there[:, 3] > WHOLLY) & (np.abs(moves[0]) + np.abs(moves[1]) > SHORTEST)
        residual, slope = here[:, 0] - there[:, 0], (here[:, 1:3] + there[:, 1:3]) / 2
        jacobian = slope[:, 0] * terms[0] + slope[:, 1] * terms[1]
        weighted = jacobian * (valid / (1 + (residual / outlier) ** 2))
        curvature = weighted @ jacobian.T
        usual = np.trace(curvature) / len(fit) + 1e-6
        step = np.linalg.solve(
            curvature + np.diag(usual * (DAMPING + PRIOR)), weighted @ residual - usual * PRIOR * fit
        )
        fit = fit + step.astype(np.float32)
    return fit, _likeness(here[valid, 1:3], there[valid, 1:3])


def _likeness(here: np.ndarray, there: np.ndarray) -> float:
    """The correlation of two sets of N×2 gradients, in the direction in which it is least."""
    shared, total = here.T @ there, here.T @ here + there.T @ there
    total = total + (FLOOR * np.trace(total) + 1e-9) * np.eye(2)
    return float(np.linalg.eigvals(np.linalg.solve(total, shared + shared.T)).real.min())
