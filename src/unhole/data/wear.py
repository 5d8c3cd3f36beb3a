"""Draw the shapes of damage to prints and film. Lengths are in pixels of the picture, and points are x and y."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from unhole.data.ageing import mottle

FINE = 2  # a layer has this many pixels to one of the picture
STEP = 1.5  # between the points of a line
AREA = 256**2  # for which the numbers of marks are given


class Layer(NamedTuple):
    """Planes from 0 to 1."""

    lost: np.ndarray  # emulsion that is gone or covered
    fold: np.ndarray  # ridges that catch the light
    deep: np.ndarray  # where the backing shows in a loss

    def places(self, count: float, rng: Generator) -> np.ndarray:
        """At least one, and more on a large layer."""
        size = np.divide(self.lost.shape[::-1], FINE)
        return rng.random((max(1, round(count * max(0.3, size.prod() / AREA))), 2)) * size


Drawing = Callable[[Layer, Generator], None]


def cracks(layer: Layer, rng: Generator, most: int = 8) -> None:
    """A main crack and lesser ones, a quarter of them along the sides, as where a print was folded."""
    width, roughness = 12 ** rng.random() ** 1.4, rng.uniform(0.1, 0.45)
    for number, place in enumerate(layer.places(1 + most * rng.random() ** 2, rng)):
        heading = rng.uniform(0, 2 * np.pi) if rng.random() < 0.75 else rng.integers(4) * np.pi / 2
        line = _walk(place, heading, rng.uniform(60, 560), roughness, rng.random(), rng)
        _crack(layer, line, max(0.6, width * (0.1 + 0.8 * rng.random() ** 2)) if number else width, roughness, 2, rng)
    _crumble(layer, rng)


def flakes(layer: Layer, rng: Generator) -> None:
    middle = layer.places(1, rng)[0]
    for _ in range(rng.integers(1, 6)):
        _blob(layer.lost, middle + rng.normal(0, 14, 2), 3 * 7 ** rng.random(), 0.35, rng)
    cracks(layer, rng, 2)


def corner(layer: Layer, rng: Generator) -> None:
    """A missing corner, a bite out of an edge, or a worn edge, each with a rim of torn paper."""
    shape, (across, down) = layer.lost.shape, 14 * 8 ** rng.random(2)
    y, x = np.indices(shape)[:, :: rng.choice([1, -1]), :: rng.choice([1, -1])] / FINE
    cut = (1 - x / across - y / down) * across * down / np.hypot(across, down)
    bite = (1 - np.hypot(x / across - 1.2, 2 * y / down)) * down / 2
    inside = (cut, cut, bite, down / 12 - y)[rng.integers(4)] + 0.3 * mottle(shape, 5, rng)
    inside += rng.uniform(0, 0.06) * min(across, down) * (mottle(shape, 60, rng) + 0.6 * mottle(shape, 18, rng))
    rim = rng.uniform(0.5, 3) * np.exp(0.5 * mottle(shape, 50, rng))
    layer.lost[:], layer.deep[:] = inside > -rim, (inside - rim).clip(0, 1)
    _crumble(layer, rng)


def dust(layer: Layer, rng: Generator) -> None:
    """Specks and curled fibres."""
    for place in layer.places(2 * 50 ** rng.random(), rng):
        if rng.random() < 0.1:
            fibre = _walk(place, rng.uniform(0, 2 * np.pi), 8 * 6 ** rng.random(), 0.6, 0.5, rng)
            _stroke(layer.lost, fibre, rng.uniform(0.8, 1.6), 0.2, 1, rng)
        else:
            _blob(layer.lost, place, 0.8 * 5 ** rng.random() ** 2, rng.uniform(0, 0.3), rng)


@dataclass(frozen=True)
class Lines:
    """Plain lines, with the limits of their measures."""

    most: int
    lengths: tuple[float, float]
    roughest: float
    widest: float
    most_uneven: float
    is_fold: bool = False
    is_aligned: bool = False  # all upright or all level, as along a film

    def __call__(self, layer: Layer, rng: Generator) -> None:
        heading, spread = rng.uniform(0, 2 * np.pi), rng.choice([0.1, 3, 3])
        if self.is_aligned:
            heading, spread = rng.integers(2) * np.pi / 2 + rng.choice([0, rng.normal(0, 0.01)]), 0
        for place in layer.places(self.most ** rng.random(), rng):
            length, roughness = np.exp(rng.uniform(*np.log(self.lengths))), self.roughest * rng.random() ** 2
            line = _walk(place, rng.normal(heading, spread), length, roughness, 0.5, rng)
            width, uneven = 0.9 * self.widest ** rng.random() ** 1.6, self.most_uneven * rng.random()
            _stroke(layer.fold if self.is_fold else layer.lost, line, width, uneven, 1, rng)


def _wave(count: int, period: float, rng: Generator) -> np.ndarray:
    return np.interp(np.arange(count) / period, np.arange(count), rng.standard_normal(count))


def _walk(place: np.ndarray, heading: float, length: float, roughness: float, at: float, rng: Generator) -> np.ndarray:
    """A line that wavers at every scale, kinks now and then, and is at `place` after the share `at` of its way."""
    count = max(4, int(length / STEP))
    kinks = (rng.normal(0, 1.2, count) * (rng.random(count) < 0.025)).cumsum()
    turns = kinks + 0.8 * sum(_wave(count, period, rng) for period in (1, 4, 25))
    headings = heading + roughness * (turns - turns.mean())
    line = STEP * np.column_stack([np.cos(headings), np.sin(headings)]).cumsum(0)
    return line + place - line[int(at * count)]


def _stroke(plane: np.ndarray, line: np.ndarray, width: float, uneven: float, level: float, rng: Generator) -> None:
    """Unless it is even, it swells, tapers, and breaks into beads where it is thin."""
    count, points = len(line), np.rint(FINE * line).astype(int).tolist()
    taper = np.minimum(1, np.linspace(1, 0, count) * rng.uniform(1, 6) + 0.2) if uneven > 0.1 else 1
    widths = FINE * width * taper * np.exp(uneven * (_wave(count, 30, rng) + 0.7 * _wave(count, 2.5, rng)))
    levels = (level * (1 + uneven * (_wave(count, 2, rng) + _wave(count, 20, rng) + widths / 5 - 1))).clip(0.1, 1)
    for start, end, thickness, tone in zip(points, points[1:], widths.tolist(), levels.tolist(), strict=False):
        cv2.line(plane, start, end, tone, max(1, round(thickness - 0.7)))


def _blob(plane: np.ndarray, place: np.ndarray, radius: float, raggedness: float, rng: Generator) -> None:
    turn = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    radii = radius * np.exp(raggedness * (_wave(24, 4, rng) + _wave(24, 1, rng) / 2))
    outline = place + radii[:, None] * np.column_stack([np.cos(turn), np.sin(turn)])
    cv2.fillPoly(plane, [np.rint(FINE * outline).astype(np.int32)], 1)


def _crack(layer: Layer, line: np.ndarray, width: float, roughness: float, forks: int, rng: Generator) -> None:
    """With branches, a wrinkle, chips, and a dark seam."""
    for start in rng.integers(len(line) - 3, size=rng.poisson(len(line) / 60 * rng.uniform(0.2, 1.8)) if forks else 0):
        heading = np.arctan2(*(line[start + 3] - line[start])[::-1]) + rng.choice([-1, 1]) * rng.uniform(0.15, 1.7)
        branch = _walk(line[start], heading, 10 * 14 ** rng.random(), roughness, rng.choice([0, 0, 0.95]), rng)
        _crack(layer, branch, width * rng.uniform(0.2, 0.8), roughness, forks - 1, rng)
    _stroke(layer.fold, line, 1.2, 0.25, min(1, 0.4 + width), rng)
    _stroke(layer.lost, line, max(width, 0.7), rng.uniform(0.2, 0.5), min(1, 1.3 * width), rng)
    for point in line[rng.random(len(line)) < 0.05 * min(width, 3) * rng.random() ** 2]:
        _blob(layer.lost, point + rng.normal(0, 0.5 + 0.4 * width, 2), 0.6 + 0.3 * width, 0.4, rng)
    if width > 3 and rng.random() < 0.67:
        _stroke(layer.deep, line, 0.2 * width, 0.5, rng.random(), rng)


def _crumble(layer: Layer, rng: Generator) -> None:
    """Edges crumble, forks fill in, the paper's fibres show, and so does the backing in broad losses."""
    lost, _, deep = layer
    broad = cv2.GaussianBlur(lost, (0, 0), rng.uniform(2, 5))
    grit = mottle(lost.shape, 3, rng) + mottle(lost.shape, 9, rng)
    lost *= (grit < rng.uniform(0.8, 3.3)) | (broad > 0.9)
    np.maximum(lost, (broad * (1 + rng.uniform(0.05, 0.35) * grit) > 0.55) | (broad > 0.9), out=lost)
    fibres = rng.uniform(0, 0.5) * (grit + mottle(lost.shape, 2.5, rng) + 2 - 3 * broad)
    lost *= 1 - fibres.clip(0, 0.6) * (deep < 1)
    np.maximum(deep, (3 * broad - 2).clip(0, 1) * (0.3 * mottle(lost.shape, 25, rng) + rng.random() - 0.35), out=deep)
