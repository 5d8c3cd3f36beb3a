"""Kinds of hole. Each function draws ones into a uint8 canvas; lengths are for a canvas of 256 pixels, and scale."""

import math
from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

Draw = Callable[[np.ndarray, Generator], None]


def centre(canvas: np.ndarray, rng: Generator) -> None:
    """The middle quarter."""
    height, width = canvas.shape
    canvas[height // 4 : height // 4 + height // 2, width // 4 : width // 4 + width // 2] = 1


def boxes(canvas: np.ndarray, rng: Generator) -> None:
    for _ in range(rng.choice([1, 1, 2, 3])):
        sides = np.ceil(rng.uniform(24, 150, 2) * _unit(canvas)).astype(int)
        top, left = rng.integers(0, canvas.shape - sides + 1)
        canvas[top : top + sides[0], left : left + sides[1]] = 1


def free_form(canvas: np.ndarray, rng: Generator) -> None:
    """DeepFill's zigzags (Yu et al. 2019)."""
    reach = math.hypot(*canvas.shape) / 8
    for _ in range(rng.integers(1, 4)):
        count = rng.integers(4, 12)
        angles = 2 * np.pi * (1 / 5 + rng.uniform(-rng.random() / 15, rng.random() / 15, count))
        angles[::2] *= -1
        angles = angles if rng.random() < 0.5 else np.pi - angles
        _path(canvas, rng, angles, rng.normal(reach, reach / 2, count).clip(0, 2 * reach), rng.uniform(12, 40))


def brush(canvas: np.ndarray, rng: Generator) -> None:
    _wander(canvas, rng, rng.integers(1, 5), (10, 56), 90)


def scratches(canvas: np.ndarray, rng: Generator) -> None:
    _wander(canvas, rng, rng.integers(3, 20), (1, 7), 130)


def streaks(canvas: np.ndarray, rng: Generator) -> None:
    """Many narrow strokes, perhaps with a blob."""
    _wander(canvas, rng, rng.integers(4, 30), (2, 20), 70)
    if rng.random() < 0.5:
        _blob(canvas, rng)


def objects(canvas: np.ndarray, rng: Generator) -> None:
    for _ in range(rng.choice([1, 1, 2, 3])):
        _blob(canvas, rng)


def figures(canvas: np.ndarray, rng: Generator) -> None:
    """Bodies with a head and four limbs, standing or lying, as masks round people and animals are."""
    for _ in range(rng.choice([1, 1, 2])):
        _figure(canvas, rng)


def text(canvas: np.ndarray, rng: Generator) -> None:
    unit, ink = _unit(canvas), np.zeros_like(canvas)
    for _ in range(rng.integers(2, 10)):
        letters = "".join(map(chr, rng.integers(48, 123, rng.integers(4, 22))))
        at = int(rng.uniform(-0.1, 0.55) * canvas.shape[1]), int(rng.uniform(0.04, 1) * canvas.shape[0])
        cv2.putText(ink, letters, at, int(rng.integers(5)), rng.uniform(0.5, 2) * unit, 255, int(rng.integers(1, 5)))
    canvas |= cv2.dilate(ink, np.ones((math.ceil(rng.integers(1, 5) * unit),) * 2, np.uint8)) > 63


def borders(canvas: np.ndarray, rng: Generator) -> None:
    for side in rng.permutation(4)[: rng.integers(1, 5)]:
        np.rot90(canvas, side)[: math.ceil(rng.uniform(8, 80) * _unit(canvas))] = 1


def fleck(canvas: np.ndarray, rng: Generator) -> None:
    """One small stroke or blob. Heaps of them stand in for NVIDIA's irregular masks."""
    if rng.random() < 0.15:
        _blob(canvas, rng, (5, 45), 80)
    else:
        _wander(canvas, rng, 1, (2, 9) if rng.random() < 0.6 else (9, 30), 50)


def wobbly_circle(rng: Generator, points: int, lobes: int) -> np.ndarray:
    """The (x, y) points of a closed curve round the origin, with a radius near 1 and up to so many lobes."""
    turn, waves = np.linspace(0, 2 * np.pi, points, endpoint=False), np.arange(2, lobes + 1)[:, None]
    wobble = rng.normal(0, 0.28 / waves) * np.cos(waves * turn + rng.uniform(0, 2 * np.pi, waves.shape))
    return np.exp(wobble.sum(0))[:, None] * np.column_stack([np.cos(turn), np.sin(turn)])


def _unit(canvas: np.ndarray) -> float:
    return min(canvas.shape) / 256


def _wander(canvas: np.ndarray, rng: Generator, count: int | np.integer, widths: tuple[int, int], step: int) -> None:
    for _ in range(count):
        legs = rng.integers(1, 7)
        headings = rng.uniform(0, 2 * np.pi) + rng.normal(0, 1.1, legs).cumsum()
        _path(canvas, rng, headings, rng.uniform(8, step, legs) * _unit(canvas), rng.uniform(*widths))


def _path(canvas: np.ndarray, rng: Generator, headings: np.ndarray, lengths: np.ndarray, width: float) -> None:
    corner = canvas.shape[::-1]
    points = [rng.uniform(0, corner)]
    for leg in np.column_stack([np.cos(headings), np.sin(headings)]) * lengths[:, None]:
        points.append(np.minimum(np.maximum(points[-1] + leg, 0), corner))
    cv2.polylines(canvas, [np.array(points, np.int32)], False, 1, max(1, round(width * _unit(canvas))))


def _figure(canvas: np.ndarray, rng: Generator) -> None:
    middle, tall = rng.normal(0.5, 0.11, 2) * canvas.shape[::-1], rng.uniform(35, 95) * _unit(canvas)
    up = np.array([0, -1] if rng.random() < 0.7 else [1, 0])
    wide = tall * rng.uniform(0.45, 0.95)

    def limb(rise: float, aside: float, length: float, width: float) -> None:
        """In units of the trunk's height and width. A negative length hangs down."""
        start = middle + rise * tall * up + aside * wide * up[::-1]
        end = start + length * tall * (up + rng.normal(0, 0.25, 2))
        cv2.polylines(canvas, [np.array([start, end], np.int32)], False, 1, max(1, round(width * wide)))

    limb(-0.25, 0, 0.6, 1)  # the trunk
    limb(0.5, 0, 0.5, 0.55)  # the head
    for side in (-1, 1):
        limb(-0.3, 0.25 * side, -1, 0.45)  # a leg
        limb(0.4, 0.45 * side, -0.8, 0.3)  # an arm


def _blob(canvas: np.ndarray, rng: Generator, radii: tuple[int, int] = (16, 78), scatter: int = 45) -> None:
    outline = wobbly_circle(rng, 64, 8) * rng.uniform(*radii) * _unit(canvas)
    outline *= np.exp(rng.normal(0, 0.3) * np.array([1, -1]))
    cv2.fillPoly(canvas, [(outline + rng.normal(0.5, scatter / 256, 2) * canvas.shape[::-1]).astype(np.int32)], 1)
