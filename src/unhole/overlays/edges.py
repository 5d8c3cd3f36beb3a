"""Fields of edge directions. In them a faint mark on the sky counts for as much as the boldest edge of the scene."""

import cv2
import numpy as np

from unhole.geometry import components, dilate
from unhole.pixels import LUMA, resize

NOISE = 3.0  # levels a pixel: a weaker gradient counts for less
# A mark shows in brightness or in hue. A grey one only draws the picture towards itself, so the last view is folded.
VIEWS = np.array([LUMA, (1, -1, 0), (-0.5, -0.5, 1), LUMA], np.float32)
FOLDED = 3
SLIGHT = 0.04  # of the strongest cluster of shared edges: a weaker one is taken for chance


def field(rgb: np.ndarray, view: int = 0) -> np.ndarray:
    """H×W×2 vectors, each shorter than 1, from RGB levels of 0 to 255."""
    plane = cv2.transform(rgb.astype(np.float32, copy=False), VIEWS[view, None])
    plane = np.abs(plane - 128) if view == FOLDED else plane
    across, down = (
        cv2.Sobel(plane, -1, *order, scale=1 / 8, borderType=cv2.BORDER_REPLICATE) for order in ((1, 0), (0, 1))
    )
    length = cv2.sqrt(across * across + down * down + NOISE**2)
    return np.dstack([across / length, down / length])


def details(edges: np.ndarray) -> np.ndarray:
    """A field without its long edges and stripes, which match themselves anywhere along their length."""
    across, down = cv2.split(edges)
    xx, yy, xy = (cv2.GaussianBlur(one, (0, 0), 5) for one in (across * across, down * down, across * down))
    coherence = ((xx - yy) ** 2 + 4 * xy**2) / (xx + yy + 0.01) ** 2
    return (edges - cv2.GaussianBlur(edges, (0, 0), 3)) * (1.3 - 1.8 * coherence).clip(0, 1)[..., None]


def unframed(rgb: np.ndarray) -> np.ndarray:
    """With any plain border or letterbox painted over, since pictures that share one do not share a mark."""
    margins = []
    for side in (rgb, rgb[::-1], rgb.swapaxes(0, 1), rgb.swapaxes(0, 1)[::-1]):
        lines = side[: len(side) // 3 + 1, :: side.shape[1] // 64 + 1].astype(np.int16)
        unlike = (np.abs(lines - lines[0, 0]).max(2) > 10).mean(1)
        width = int(np.argmax(unlike > 0.2))
        margins.append(width + 2 if width and unlike[width : width + 3].max() > 0.45 else 0)
    top, bottom, left, right = margins
    inner = rgb[top : rgb.shape[0] - bottom, left : rgb.shape[1] - right]
    return (
        cv2.copyMakeBorder(inner, top, bottom, left, right, cv2.BORDER_REPLICATE)
        if any(margins) and inner.size
        else rgb
    )


def dot(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return one[..., 0] * other[..., 0] + one[..., 1] * other[..., 1]


def zoomed(image: np.ndarray, zoom: float) -> np.ndarray:
    shape = tuple(max(1, round(side * zoom)) for side in image.shape[:2])
    return image if shape == image.shape[:2] else resize(image, shape, cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR)


class Consensus:
    """The edges on which aligned fields agree."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.total, self.energy = np.zeros((*shape[:2], 2), np.float32), np.zeros(shape[:2], np.float32)
        self.count = 0

    def add(self, edges: np.ndarray) -> None:
        self.total += edges
        self.energy += dot(edges, edges)
        self.count += 1

    def agreement(self, blur: float = 2.5) -> np.ndarray:
        """The mean product of two different fields, near each pixel. Between unrelated pictures it is zero."""
        pairs = (dot(self.total, self.total) - self.energy) / (self.count * (self.count - 1))
        return cv2.GaussianBlur(pairs, (0, 0), blur)

    def marks(self, scale: float = 1) -> list[np.ndarray]:
        """Masks of the clusters of shared edges, the strongest first. A single line, as a horizon, is none."""
        agreement, chance = self.agreement() / scale, 1 / self.count
        likely = agreement > max(0.03, min(0.4 * chance, 0.12))
        labels, boxes = components(dilate(likely, 6))
        found = []
        for label, box in enumerate(boxes, 1):
            own = (labels[box.slices] == label) & likely[box.slices]
            strength = agreement[box.slices][own]
            if np.count_nonzero(strength > max(0.07, min(0.9 * chance, 0.28))) >= 40:
                vectors = self.total[box.slices][own]
                least, most = np.linalg.eigvalsh(vectors.T @ vectors)
                if least > 0.07 * most:
                    found.append((-strength.sum(), label))
        return [(labels == label) & likely for size, label in sorted(found)[:64] if size < SLIGHT * min(found)[0]]

    def pattern(self, mask: np.ndarray) -> np.ndarray:
        """The mean field in a mask, less what chance would give."""
        mean = self.total / self.count
        squares = dot(mean, mean)
        return mean * (mask * (1 - self.energy / self.count**2 / (squares + 1e-6)).clip(0))[..., None]
