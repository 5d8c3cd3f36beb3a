"""The shadow that a thing casts on the ground: darker, of the ground's own hue, and with lit ground round it.

Only pixels outside the hole are read, and no network is used.
"""

import math

import cv2
import numpy as np

from unhole.detect.outlines import Patch, painted
from unhole.geometry import Box, components, depth, dilate, grow_round
from unhole.pixels import LUMA, resize

HEIGHT = 200  # pixels: a taller thing is looked at in a smaller copy
SMALLEST = 30  # pixels of height
REACH = 2.5, 1.2  # heights of the thing, to each side and below it
FOOT = 0.3  # of its height: where a shadow must touch it
DARKEST, DARK, DIM = (
    0.05,
    0.74,
    0.86,
)  # of lit ground's brightness: the range of shade, and the limit of its edge
LARGEST = 2.5  # times the thing's area
RAGGED = 1.7  # its border over that of its convex hull: the shade of leaves, or a railing, has more
ROUND = 16  # pixels of that copy
DAPPLED = 0.12  # of the ground so far round it: with more other shade, it cannot be told from the rest
ENCLOSED = 0.75  # of its border must be lit ground
MOST = 64  # things, of which the largest are taken


def shadows(rgb: np.ndarray, hole: np.ndarray, avoid: np.ndarray | None = None) -> np.ndarray:
    """The shadows that touch the foot of each part of the hole, with a margin."""
    labels, boxes = components(hole)
    largest = sorted(enumerate(boxes, 1), key=lambda pair: -pair[1].area)[:MOST]
    unread = hole if avoid is None else hole | avoid
    return painted((cast_by(rgb, unread, Patch(box, labels[box.slices] == n)) for n, box in largest), hole.shape)


def cast_by(rgb: np.ndarray, unread: np.ndarray, thing: Patch) -> Patch:
    """`unread` is all that is neither ground nor shadow, with the thing itself."""
    box, height, nothing = thing.box, thing.box.shape[0], Patch(Box(0, 0, 0, 0), np.zeros((0, 0), bool))
    if height < SMALLEST:
        return nothing
    aside, below = (round(share * height) for share in REACH)
    window = Box(box.top, box.left - aside, box.bottom + below, box.right + aside).grown(0, unread.shape)
    zoom, unknown = min(1, HEIGHT / height), unread[window.slices]
    shape = tuple(math.ceil(side * zoom) for side in window.shape)
    known = cv2.copyTo(rgb[window.slices], (~unknown).view(np.uint8))
    unknown, own = (resize(mask * np.uint8(255), shape) > 0 for mask in (unknown, thing.on(window)))
    shade = _shade(_smoothed(resize(known, shape), ~unknown), unknown, own, height * zoom)
    if not shade.any():
        return nothing
    shade = grow_round(shade, round(2 + 0.012 * height * zoom))
    return Patch(window, resize(shade * np.uint8(255), window.shape, cv2.INTER_LINEAR) > 127).trimmed()


def _smoothed(rgb: np.ndarray, known: np.ndarray) -> np.ndarray:
    weight = known.astype(np.float32)
    total, share = (cv2.GaussianBlur(values, (0, 0), 1.2) for values in (rgb * weight[..., None], weight))
    return total / (share[..., None] + 1e-6) + 4  # the noise of dark pixels would otherwise pass for a hue


def _shade(colours: np.ndarray, unknown: np.ndarray, own: np.ndarray, height: float) -> np.ndarray:
    """In a window whose first row is the thing's."""
    shade, rows = np.zeros_like(own), np.arange(len(own))[:, None]
    distance, brightness = depth(~(own & (rows > (1 - FOOT) * height))), colours @ LUMA
    near = ~unknown & (distance < 0.3 * height + 4) & (rows > (1 - FOOT / 2) * height)
    if np.count_nonzero(near) < 30:
        return shade
    low, high = np.percentile(brightness[near], (45, 85))
    ground = np.median(colours[near & (brightness >= low) & (brightness <= high)], 0)
    light, (red, green, blue) = brightness / (ground @ LUMA), cv2.split(np.log(colours / ground))
    bluer, greener = blue - red, green - (red + blue) / 2
    shaded = ~unknown & _is_shade(light, bluer, greener)
    lit = ~unknown & (light > DARK) & (light < 1.6) & (np.hypot(bluer, greener) < 0.25)
    start = (distance < 0.05 * height + 3) & shaded & (light < DARK)
    if np.count_nonzero(start) < 6:
        return shade
    # Ground that only the sky lights is equally dark throughout. What is far darker still is a thing that stands on it.
    level = np.percentile(light[start], 30)
    darker = cv2.morphologyEx((light < 0.55 * level).view(np.uint8), cv2.MORPH_OPEN, np.ones((5, 5))).view(bool)
    shaded &= start | ~dilate(darker & ~unknown, 3)
    # The highest threshold at which a part is still a shadow takes most of its faint edge.
    for share in (0.65, 0.45, 0.25):
        dark = shaded & (light < min(level + share * (1 - level), DIM))
        labels, boxes = components(dilate(dark, 1))
        for number in np.unique(labels[dark & start & (distance < 4)]):
            box = boxes[number - 1]
            area = box.grown(ROUND, own.shape).slices
            part = dark[area] & (labels[area] == number)
            fits = 8 <= np.count_nonzero(part) < LARGEST * np.count_nonzero(own) and box.top > 0.15 * height
            if fits and not shade[area][part].any() and _lies_alone(part, dark[area], lit[area], unknown[area]):
                shade[area] |= part
    return shade | dilate(shade, 3) & shaded & (light < DIM)


def _is_shade(light: np.ndarray, bluer: np.ndarray, greener: np.ndarray) -> np.ndarray:
    """By ratios to lit ground, of which the hues are logarithms. The deeper shade is, the bluer the sky makes it."""
    deep = -np.log(light.clip(DARKEST, 1))
    is_cool = (bluer > -0.15 - 0.2 * deep) & (bluer < 0.15 + 1.2 * deep)
    return (light > DARKEST) & is_cool & (abs(greener) < 0.08 + 0.15 * deep)


def _lies_alone(part: np.ndarray, dark: np.ndarray, lit: np.ndarray, unknown: np.ndarray) -> bool:
    """With lit ground round it, and not cut by the frame for long, as the shade of a wall or a tree is."""
    away = np.where(unknown, 0, depth(~part))
    border, beyond = (away > 2) & (away <= 5), (away > 2) & (away < ROUND)
    cut = sum(map(np.count_nonzero, (part[-1], part[:, 0], part[:, -1])))
    return bool(
        border.any()
        and lit[border].mean() > ENCLOSED
        and dark[beyond].mean() < DAPPLED
        and _raggedness(part) < RAGGED
        and cut < 1.5 * math.sqrt(np.count_nonzero(part))
        and not (part[:, 0].any() and part[:, -1].any())
    )


def _raggedness(part: np.ndarray) -> float:
    closed = cv2.morphologyEx(part.view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    borders, _ = cv2.findContours(closed, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    length = sum(cv2.arcLength(cv2.approxPolyDP(border, 2, True), True) for border in borders)
    return length / max(cv2.arcLength(cv2.convexHull(np.concatenate(borders)), True), 1)
