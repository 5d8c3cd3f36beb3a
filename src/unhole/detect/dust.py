"""The shadows of dust on a sensor: faint, soft, round spots, which show only where the picture is smooth."""

from collections.abc import Callable

import cv2
import numpy as np

from unhole.errors import UnholeError
from unhole.geometry import where
from unhole.images import Picture
from unhole.images.tones import as_rgb
from unhole.pixels import resize

LARGEST_SIDE = 2500  # of a square with the area at which the search starts
SIGMAS = 1.6, 2.2  # of the blobs that are looked for in each octave
REACH = 14  # pixels of an octave: how far round a spot the picture must be smooth
DEPTHS = 0.018, 0.55  # in the logarithm of brightness: a darker spot is a thing, such as a bird
ROUGH, UNEVEN = 0.085, 0.11  # of a spot's depth: how far its surroundings may stray from smooth, and itself from round
SOFT = 1.35  # sigmas: a spot of less radius belongs to a finer octave, or is a sharp speck of the scene
DARK = 30  # levels: a shadow does not show below this

ROWS, COLUMNS = np.mgrid[-REACH : REACH + 1, -REACH : REACH + 1].reshape(2, -1)
RADII = np.hypot(ROWS, COLUMNS)
SURFACE = np.column_stack([ROWS**a * COLUMNS**b for a in range(3) for b in range(3 - a)]).astype(float)


def finder(detail: str = "") -> Callable[[Picture], np.ndarray]:
    if detail:
        raise UnholeError(f"dust takes nothing after a colon, so {detail!r} means nothing.")
    return lambda picture: _spots(cv2.cvtColor(as_rgb(picture), cv2.COLOR_RGB2GRAY))


def _spots(grey: np.ndarray) -> np.ndarray:
    found, zoom = np.zeros(grey.shape, np.uint8), min(1, LARGEST_SIDE / np.sqrt(grey.size))
    shape = tuple(max(1, round(zoom * side)) for side in grey.shape)
    level = np.log(np.maximum(resize(grey, shape), DARK).astype(np.float32))  # dust takes a share of the light
    smallest = max(2 * REACH, min(shape) / 14)
    while min(level.shape) > smallest:
        scale = np.divide(grey.shape, level.shape)
        for sigma in SIGMAS:
            for *centre, radius in _blobs(level, sigma):
                y, x = (np.add(centre, 0.5) * scale).astype(int).tolist()
                cv2.circle(found, (x, y), int(np.ceil(radius * scale.max())), 1, -1)
        level = resize(level, (len(level) // 2, level.shape[1] // 2))
    return found.view(bool)


def _blobs(level: np.ndarray, sigma: float) -> np.ndarray:
    """The row, column and radius of each spot of about this size."""
    response = cv2.GaussianBlur(level, (0, 0), 2 * sigma) - cv2.GaussianBlur(level, (0, 0), sigma)
    clutter = cv2.blur(np.abs(response), (2 * REACH + 1,) * 2)
    peaks = response == cv2.dilate(response, np.ones((7, 7), np.uint8))
    peaks[:3] = peaks[-3:] = peaks[:, :3] = peaks[:, -3:] = False  # mirrored, any dark edge or corner is round
    rows, columns = where(peaks & (response > DEPTHS[0] / 4) & (response > 5 * clutter))
    soft = np.pad(cv2.GaussianBlur(level, (0, 0), sigma / 2), REACH, "reflect")
    patches = soft[rows[:, None] + REACH + ROWS, columns[:, None] + REACH + COLUMNS].astype(float)

    inner = 3.6 * sigma > RADII
    shadows = patches[:, ~inner] @ np.linalg.pinv(SURFACE[~inner]).T @ SURFACE.T - patches
    depths = shadows[:, sigma > RADII].mean(1)
    # A round spot is a sum of rings. Its centre lies between pixels, which adds their slopes.
    rings = np.exp(-((RADII[inner, None] - np.arange(0, 3.6 * sigma, 1.2)) ** 2) / 2)
    shapes = np.hstack([rings, *(rings[:, 1:] * (way / RADII.clip(1))[inner, None] for way in (ROWS, COLUMNS))])
    weights = shadows[:, inner] @ np.linalg.pinv(shapes).T
    uneven = (shadows[:, inner] - weights @ shapes.T).std(1) + np.abs(weights[:, rings.shape[1] :]).mean(1) / 4
    is_spot = (shadows[:, ~inner].std(1) < ROUGH * depths) & (uneven < UNEVEN * depths)
    is_spot &= (depths > DEPTHS[0]) & (depths < DEPTHS[1])
    is_spot &= (shadows[:, inner] > depths[:, None] / 2).sum(1) > np.pi * (SOFT * sigma) ** 2
    areas = (shadows[:, inner] > 0.15 * depths[:, None]).sum(1)
    return np.column_stack([rows, columns, 1.2 * np.sqrt(areas / np.pi) + 0.5])[is_spot]
