"""Drawn pictures: flat colours, stripes, grids and shapes, as in screenshots and diagrams."""

import cv2
import numpy as np


def graphic(size: int, rng: np.random.Generator) -> np.ndarray:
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
