"""Mark a wire at the picture's own resolution, but not what it passes behind."""

import math

import cv2
import numpy as np
from scipy.ndimage import binary_closing, binary_opening, maximum_filter1d, uniform_filter1d

from unhole.detect.wires.curves import Wire
from unhole.detect.wires.tracing import BESIDE, STEP

FOOT = 0.12  # of a wire's contrast, at which it has ended
MARGIN = 1.0, 0.3  # pixels, and a share of half its width, for the ringing of sharpening and compression
LEAST_CHANGE = 12  # grey levels by which a thing differs from the backdrop


def mark(found: np.ndarray, grey: np.ndarray, wire: Wire) -> None:
    reach = math.ceil((BESIDE + 2) * wire.zoom)
    strip = wire.across(grey, np.arange(-reach, reach + 1)) * (-1 if wire.is_light else 1)
    halves, contrast = _measured(strip, wire)
    shown = ~_hidden(strip, wire, halves, contrast)
    normals = np.gradient(wire.path, axis=0)[:, ::-1] * (-1, 1)
    outwards = normals * ((halves + MARGIN[0] + MARGIN[1] * halves) / np.hypot(*normals.T))[:, None]
    for start, stop in np.flatnonzero(np.diff(shown, prepend=False, append=False)).reshape(-1, 2):
        path, out = wire.path[start:stop], outwards[start:stop]
        corners = np.concatenate([path + out, (path - out)[::-1]])
        cv2.fillPoly(found, [np.rint(16 * corners).astype(np.int32)], 1, shift=4)


def _measured(strip: np.ndarray, wire: Wire) -> tuple[np.ndarray, np.ndarray]:
    """Half its width, and its contrast, at each row. Both change with its distance from the camera."""
    rows, middle = np.flatnonzero(wire.clear), strip.shape[1] // 2
    places, halves, contrasts = [], [], []
    for part in np.array_split(rows, max(1, round(len(rows) / (6 * STEP * wire.zoom)))):
        profile = np.median(strip[part], 0)
        darkest = profile[middle - 1 : middle + 2].min()
        sides = profile[middle:], profile[middle::-1]
        ends = [np.argmax(side >= side.max() - FOOT * (side.max() - darkest)) for side in sides]
        places.append(part.mean())
        halves.append(max(int(np.max(ends)), 1) - 0.5)
        contrasts.append(min(side.max() for side in sides) - darkest)
    every = np.arange(len(strip))
    return np.interp(every, places, halves), np.interp(every, places, contrasts)


def _hidden(strip: np.ndarray, wire: Wire, halves: np.ndarray, contrast: np.ndarray) -> np.ndarray:
    """The rows at which something other than the backdrop lies on both sides, and the wire does not show on it."""
    rows, middle = np.arange(len(strip)), strip.shape[1] // 2
    beside = np.minimum(np.ceil(halves + 0.5).astype(int), middle)
    centre, sides = strip[:, middle], np.array([strip[rows, middle - beside], strip[rows, middle + beside]])
    backdrop = np.interp(rows, rows[wire.clear], _envelope(sides.max(0)[wire.clear], round(2 * STEP * wire.zoom)))
    differs = abs(sides - backdrop) > np.maximum(LEAST_CHANGE, 0.25 * contrast)
    # A branch that crosses at a slant meets one side before the other.
    slant = 2 * int(np.median(beside)) + 1
    covered = maximum_filter1d(differs, slant, axis=1).all(0) & (differs.any(0) | ~wire.clear)
    shows = uniform_filter1d(sides.min(0) - centre, 3) > np.maximum(4, 0.15 * contrast)
    return covered & ~binary_opening(binary_closing(shows), np.ones(round(STEP * wire.zoom)))


def _envelope(levels: np.ndarray, length: int) -> np.ndarray:
    """Without the dips that twigs make."""
    return cv2.morphologyEx(levels[None], cv2.MORPH_CLOSE, np.ones((1, length | 1), np.uint8))[0]
