"""Follow thin dark lines through a grey picture, and on past what hides them. Distances are in its pixels."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from unhole.geometry import components, where

BESIDE = 3  # from a line's middle to where it has ended: a wider line is found in a smaller copy of the picture
STEP = 8
FAINTEST = 2.0  # grey levels by which a line must be darker than both its sides, after smoothing
SHORTEST_SEED, MOST_SEEDS = 12, 400
MEMORY = 24  # steps from which the next is foreseen
GAP = 0.2  # of the picture's side: the farthest that a line may be hidden
REACH = 14  # across a line, of what is looked at in one step
ALONG, ACROSS = np.arange(STEP) - (STEP - 1) / 2, np.arange(-REACH, REACH + 1)


class Trace(NamedTuple):
    points: np.ndarray  # rows of x and y, in order, where the line was seen
    clear: np.ndarray  # at which of them it has the same plain backdrop on both sides


def traces(grey: np.ndarray) -> Iterator[Trace]:
    """`grey` is float32, from 0 to 255."""
    smooth, visited = cv2.GaussianBlur(grey, (0, 0), 0.9), np.zeros(grey.shape, np.uint8)
    for start, heading, contrast in _seeds(smooth):
        if visited[round(start[1]), round(start[0])]:
            continue
        points, clear = [start - heading * STEP / 2, start + heading * STEP / 2], [True, True]
        for _ in range(2):
            _extend(smooth, points, clear, contrast)
            points, clear = points[::-1], clear[::-1]
        if len(points) > 4:
            for run in np.split(points, np.flatnonzero(np.hypot(*np.diff(points, axis=0).T) > 2.5 * STEP) + 1):
                cv2.polylines(visited, [np.rint(run).astype(np.int32)], False, 1, 2)
            yield Trace(np.array(points), np.array(clear))


def sampled(image: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return cv2.remap(image, x.astype("f4"), y.astype("f4"), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _seeds(smooth: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    """A point, a direction and a contrast for each stretch of line on a plain backdrop, longest first."""
    xx, yy, xy = (cv2.Sobel(smooth, -1, *order, scale=1 / 4) for order in ((2, 0), (0, 2), (1, 1)))
    mean, spread = (xx + yy) / 2, cv2.magnitude((xx - yy) / 2, xy)
    y, x = where((mean + spread > FAINTEST / 3) & (spread > 0.6 * mean) & (mean > 0))
    angle = np.arctan2(2 * xy[y, x], xx[y, x] - yy[y, x]) / 2  # across the line
    cos, sin, (height, width) = np.cos(angle), np.sin(angle), smooth.shape

    def at(offset: int) -> np.ndarray:
        rows, cols = np.rint(y + offset * sin).astype(np.int32), np.rint(x + offset * cos).astype(np.int32)
        return smooth[rows.clip(0, height - 1), cols.clip(0, width - 1)]

    middle, one, other = smooth[y, x], at(BESIDE), at(-BESIDE)
    contrast = np.minimum(one, other) - middle
    plain = np.minimum(abs(at(2 * BESIDE) - one), abs(at(-2 * BESIDE) - other)) < contrast / 2
    kept = (contrast > FAINTEST) & (abs(one - other) < contrast) & plain & (middle <= np.minimum(at(1), at(-1)) + 1)
    ridge = np.zeros(smooth.shape, np.float32)
    ridge[y[kept], x[kept]] = contrast[kept]
    labels, boxes = components(ridge > 0)
    long = [(-max(box.shape), number, box) for number, box in enumerate(boxes, 1) if max(box.shape) >= SHORTEST_SEED]
    for _, number, box in sorted(long)[:MOST_SEEDS]:
        rows, cols = where(labels[box.slices] == number)
        places = np.column_stack([cols + box.left, rows + box.top])
        for place in places[len(places) // min(2 + len(places) // 150, 8) // 2 :: max(len(places) // 4, 75)]:
            near = places[np.hypot(*(places - place).T) < 2 * STEP]
            dx, dy, *centre = cv2.fitLine(near.astype(np.float32), cv2.DIST_L2, 0, 0.01, 0.01)[:, 0]
            yield np.array(centre, float), np.array([dx, dy], float), float(np.median(ridge[near[:, 1], near[:, 0]]))


def _extend(smooth: np.ndarray, points: list[np.ndarray], clear: list[bool], contrast: float) -> None:
    """Add to the end of both lists for as long as the line goes on."""
    ahead, size = 0, np.array(smooth.shape[::-1])
    while len(points) < size.sum() / STEP:
        if not ahead:
            heading, normal, course = _course(np.array(points[-MEMORY:]))
        ahead += STEP
        place = points[-1] + ahead * heading + np.polyval(course, ahead) * normal
        too_far = ahead > min(GAP * size.max(), 1.5 * STEP * sum(clear))
        if too_far or (place < 0).any() or (place > size - 1).any():
            break
        along = heading + (2 * course[0] * ahead + course[1]) * normal
        grid = place + ALONG[:, None, None] * along + ACROSS[:, None] * normal
        offset, depth, rough = _dip(sampled(smooth, grid[..., 0], grid[..., 1]), min(1 + ahead // 40, 5))
        is_clear = rough < 0.3 * depth + 0.7
        if depth > max(0.7 * FAINTEST, 0.25 * contrast) and (is_clear or (ahead <= 3 * STEP and rough < 1.2 * depth)):
            points.append(place + offset * normal)
            clear.append(is_clear)
            ahead, contrast = 0, 0.8 * contrast + 0.2 * depth


def _course(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Axes at the last point, and in them the parabola through the points. Few points cannot tell a bend."""
    heading = (points[-1] - points[0]) / np.hypot(*(points[-1] - points[0]))
    normal = np.array([-heading[1], heading[0]])
    along, across = (points - points[-1]) @ heading, (points - points[-1]) @ normal
    terms = np.vander(along, 3)
    return heading, normal, np.linalg.solve(terms.T @ terms + np.diag([1e5, 0, 0]), terms.T @ across)


def _dip(strip: np.ndarray, leeway: int) -> tuple[float, float, float]:
    """How far from a strip's middle a line runs along it, how dark it is, and how uneven its backdrop is."""
    depths = np.minimum(strip[:, : -2 * BESIDE], strip[:, 2 * BESIDE :]) - strip[:, BESIDE:-BESIDE]
    depths = np.sort(depths, 0)[STEP // 4, REACH - BESIDE - leeway : REACH - BESIDE + leeway + 1]
    at, profile = REACH - leeway + int(depths.argmax()), strip.mean(0)
    before, middle, after = profile[at - 1 : at + 2]
    shift = (before - after) / max(2 * (before + after - 2 * middle), 1e-3)
    # Another wire may run close beside it, so each side is judged where it is brightest.
    one, other = (
        at + BESIDE + profile[at + BESIDE :][:3].argmax(),
        at - BESIDE - profile[at - BESIDE :: -1][:3].argmax(),
    )
    rough = max(abs(profile[one] - profile[other]), 2 * strip[:, one].std(), 2 * strip[:, other].std())
    return at - REACH + min(max(shift, -0.6), 0.6), float(depths.max()), float(rough)
