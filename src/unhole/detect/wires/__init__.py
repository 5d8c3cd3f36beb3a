"""Wires: thin, long, smooth lines against the sky or a wall. No network is used."""

import math
from typing import Literal, get_args

import cv2
import numpy as np

from unhole.detect.wires.band import mark
from unhole.detect.wires.curves import Wire, candidates
from unhole.images import Picture
from unhole.images.tones import as_rgb
from unhole.pixels import resize

OVERVIEW = 256  # the longer side at which backdrops are told apart
EDGE = 7  # levels between neighbours there, above which a backdrop ends
LEAST_SKY, LEAST_WALL = 0.02, 0.12  # of the picture's area
WALL_SPAN = 0.25  # of the picture's longer side: walls have many shorter lines of their own
SURROUNDINGS = 16  # pixels on each side of a line, in the copy in which it was found
FAINTEST = 6  # grey levels
SKY_CLUTTER, WALL_CLUTTER = 0.12, 0.07  # of a line's contrast, by which its surroundings may vary
WALL_CONTRAST = 0.3  # of the wall's brightness
MOST_PARALLEL = 4  # more straight lines than this, unless on blue, are joints, boards or slats
# A straight line may be a joint. A crowded one counts only beside a wire.
Verdict = Literal["sure", "straight", "crowded"]


def wires(picture: Picture) -> np.ndarray:
    rgb = as_rgb(picture)
    grey, found = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), np.zeros(rgb.shape[:2], np.uint8)
    overview, backdrops = _backdrops(rgb)
    judged = [(wire, _verdict(wire, grey, overview, backdrops)) for wire in candidates(grey)]
    sure, straight, crowded = ([wire for wire, verdict in judged if verdict == kind] for kind in get_args(Verdict))
    sure += [wire for wire in straight if _parallels(wire, straight + crowded) <= MOST_PARALLEL]
    for wire in sure + [wire for wire in crowded if any(_runs_with(wire, other) for other in sure)]:
        if found[wire.cells(found.shape, found.shape)].mean() < 0.95:
            mark(found, grey, wire)
    return found.view(bool)


def _verdict(wire: Wire, grey: np.ndarray, overview: np.ndarray, backdrops: np.ndarray) -> Verdict | None:
    cells = wire.cells(backdrops.shape, grey.shape)
    if np.mean(backdrops[cells] > 0) < 0.6:
        return None
    backdrop = backdrops == np.bincount(backdrops[cells])[1:].argmax() + 1
    (red, green, blue), (contrast, level, clutter) = np.median(overview[cells], 0), _standing(grey, wire)
    is_high = backdrop[0].any() and backdrop.mean() > LEAST_SKY
    is_blue = is_high and blue > max(red + 15, green - 5, 80)
    is_sky = is_blue or (is_high and overview[backdrop].mean() > 0.9 * overview.mean())
    if contrast < FAINTEST or (wire.is_light and not is_blue):
        return None
    if is_sky and clutter > SKY_CLUTTER * contrast + 0.5:
        return None if wire.is_light else "crowded"
    is_long = np.hypot(*wire.chord) > WALL_SPAN * max(grey.shape) and wire.clear.mean() > 0.5
    is_bold = contrast > WALL_CONTRAST * level and clutter < WALL_CLUTTER * contrast
    if is_sky or (backdrop.mean() > LEAST_WALL and is_long and is_bold):
        return "straight" if not is_blue and _is_straight(wire) else "sure"
    return None


def _backdrops(rgb: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A small copy without thin lines, and labels from 1 for its plain areas."""
    zoom = min(1, 2 * OVERVIEW / max(rgb.shape[:2]))
    height, width = (math.ceil(side * zoom / 2) for side in rgb.shape[:2])
    closed = cv2.morphologyEx(resize(rgb, (2 * height, 2 * width)), cv2.MORPH_CLOSE, np.ones((4, 4), np.uint8))
    overview = cv2.medianBlur(resize(closed, (height, width)), 7)
    edges = cv2.morphologyEx(overview, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)).max(2)
    return overview, cv2.connectedComponents((edges <= EDGE).view(np.uint8), connectivity=4)[1]


def _runs_with(wire: Wire, other: Wire) -> bool:
    """Whether most of it lies so near the other that each is the other's clutter."""
    points, others = (one.path[:: math.ceil(8 * one.zoom)] for one in (wire, other))
    apart = np.linalg.norm(points[:, None] - others, axis=2).min(1)
    return bool(np.median(apart) < 2 * SURROUNDINGS * wire.zoom and wire.zoom <= other.zoom)


def _standing(grey: np.ndarray, wire: Wire) -> tuple[float, float, float]:
    """In grey levels: its contrast, its backdrop, and how far what lies round it usually differs from that backdrop."""
    every, offsets = math.ceil(2 * wire.zoom), np.arange(-SURROUNDINGS, SURROUNDINGS + 1)
    strip = wire.across(grey, offsets * wire.zoom, every)[wire.clear[::every]]
    sides = strip[:, offsets < -2], strip[:, offsets > 2]
    level = np.median(np.hstack(sides), 1, keepdims=True)
    clutter = max(np.percentile(abs(side - level), 60) for side in sides)
    return float(np.median(abs(strip[:, abs(offsets) < 2] - level).max(1))), float(level.mean()), float(clutter)


def _distances(wire: Wire, points: np.ndarray) -> np.ndarray:
    """From its chord, with a sign."""
    return (points - wire.path[0]) @ (wire.chord[::-1] * (-1, 1)) / np.hypot(*wire.chord)


def _is_straight(wire: Wire) -> bool:
    return bool(np.ptp(_distances(wire, wire.path)) < wire.zoom + 0.004 * np.hypot(*wire.chord))


def _parallels(wire: Wire, others: list[Wire]) -> int:
    """How many separate lines run its way, with itself."""
    ends = [(_distances(wire, other.path[[0, -1]]), np.hypot(*other.chord)) for other in others]
    places = sorted(pair.mean() for pair, length in ends if np.ptp(pair) < 0.1 * length)
    return 1 + int(np.count_nonzero(np.diff(places) > 3 * wire.zoom))
