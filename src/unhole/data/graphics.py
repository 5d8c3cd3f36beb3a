"""Drawn pictures, of the kinds that photographs do not teach."""

import cv2
import numpy as np

from unhole.data.shapes import wobbly_circle

INK = 10
FRACTION_BITS = 4  # of the coordinates that OpenCV is given


def graphic(size: int, rng: np.random.Generator) -> np.ndarray:
    return (comic if rng.random() < 0.4 else diagram)(size, rng)


def comic(size: int, rng: np.random.Generator) -> np.ndarray:
    """Inked shapes, filled with screentone or with flat colours."""
    coloured, paper = rng.random() < 0.4, rng.choice([255, 255, int(rng.integers(225, 255))])
    canvas = np.full((size, size, 3), paper, np.uint8)
    for _ in range(rng.integers(4, 16)):
        curve = size * (wobbly_circle(rng, 200, 5) * rng.uniform(0.1, 0.55) + rng.uniform(-0.1, 1.1, 2))
        outline = [(curve[:: rng.choice([1, 1, 1, 50])] * 2**FRACTION_BITS).astype(np.int32)]  # some have four corners
        inside = cv2.fillPoly(np.zeros((size, size), np.uint8), outline, 1, shift=FRACTION_BITS) > 0
        if coloured:
            canvas[inside] = rng.integers(60, 256, 3)
        elif rng.random() < 0.25:
            canvas[inside] = paper * _screentone(inside, rng)[:, None]
        else:
            canvas[inside] = rng.choice([paper, paper, INK])
        cv2.polylines(canvas, outline, True, (INK,) * 3, int(rng.integers(1, 5)), cv2.LINE_AA, FRACTION_BITS)
    return canvas


def _screentone(inside: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For each pixel inside: 0 on dots that lie 4 to 12 pixels apart on a diagonal grid, and 1 between them."""
    y, x = inside.nonzero()
    wave = 2 * np.pi / rng.uniform(4, 12) / 2**0.5
    return np.clip(0.5 + 2.5 * (np.cos(wave * (x + y)) + np.cos(wave * (x - y)) + rng.uniform(-0.3, 1.4)), 0, 1)


def diagram(size: int, rng: np.random.Generator) -> np.ndarray:
    """Flat colours, stripes, grids and shapes, as in screenshots."""

    def colour() -> list[int]:
        return [int(rng.choice([0, 255, 245]))] * 3 if rng.random() < 0.35 else rng.integers(0, 256, 3).tolist()

    def point() -> list[int]:
        return rng.integers(-size // 2, 3 * size // 2, 2).tolist()

    canvas = np.full((size, size, 3), colour(), np.uint8)
    y, x = np.ogrid[:size, :size]
    angle = 0.0 if rng.random() < 0.5 else rng.uniform(0, np.pi)
    u, v = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    if rng.random() < 0.25:
        canvas = (canvas + (np.array(colour()) - canvas) * ((v - v.min()) / np.ptp(v))[..., None]).astype(np.uint8)
    if rng.random() < 0.5:
        period, duty = rng.integers(4, 56), rng.uniform(0.1, 0.6)
        a, b = u % period < duty * period, v % period < duty * period
        canvas[[a, b, a | b, a ^ b, a & b][rng.integers(5)]] = colour()
    for _ in range(rng.integers(0, 7)):
        kind, thickness = rng.integers(3), int(rng.choice([-1, -1, 1, 2, 4]))
        if kind == 0:
            cv2.rectangle(canvas, point(), point(), colour(), thickness)
        elif kind == 1:
            cv2.circle(canvas, point(), int(size * rng.uniform(0.1, 0.8)), colour(), thickness, cv2.LINE_AA)
        else:
            cv2.line(canvas, point(), point(), colour(), abs(thickness), cv2.LINE_AA)
    return canvas
