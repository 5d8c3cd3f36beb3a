"""How the scene moves from one frame to the next, inside the holes too, and whether it is still the same scene.

A homography fitted to corners gives the camera's motion. Dense flow adds what moves otherwise, where that explains
the picture better.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from unhole.geometry import Box, dilate
from unhole.methods.smooth.push_pull import push_pull
from unhole.pixels import resize
from unhole.video import flow

FINE, COARSE = 560_000, 140_000  # pixels, at most, in which corners are followed, and in which flow is found
WINDOW = 15  # of a corner, in fine pixels
CORNERS, FEWEST = 200, 8
STILL = 0.04  # fine pixels: a camera that moves less stands still
CONTEXT = 40  # coarse pixels round the holes in which flow is found
CUT = 0.62  # of the difference that unrelated pictures of such contrast would have
NO_FLOW = np.zeros((1, 1, 2), np.float32)


class Glance(NamedTuple):
    """A frame, reduced and grey, with nothing left of what is hidden."""

    fine: np.ndarray  # float32
    hidden: np.ndarray  # of `fine`
    colours: np.ndarray  # coarse, with every channel; zero where hidden
    scale: int  # the frame's pixels along one fine pixel
    factor: int  # fine pixels along one coarse pixel

    @classmethod
    def of(cls, pixels: np.ndarray, hidden: np.ndarray, colours: int) -> "Glance":
        scale = min(math.ceil(math.sqrt(hidden.size / FINE)), *hidden.shape)
        factor = min(math.ceil(math.sqrt(hidden.size / scale**2 / COARSE)), *(side // scale for side in hidden.shape))
        small, hidden = (
            _reduced(pixels if pixels.dtype.kind == "u" else pixels.astype(np.float32), scale),
            _any(hidden, scale),
        )
        if colours == 3 and small.shape[2] in (3, 4):
            fine = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY).astype(np.float32)
        else:
            fine = small[..., :colours].mean(2, dtype=np.float32)
        if (box := Box.around(hidden).grown(2, hidden.shape)).area and hidden.any():
            fine[hidden] = 0
            part, known = fine[box.slices], ~hidden[box.slices]
            rough = push_pull(*_weighted(part, known, 4))[..., 0]
            np.copyto(part, resize(rough, part.shape, cv2.INTER_LINEAR), where=~known)
        coarse = _reduced(small, factor).astype(np.float32)
        coarse[_any(hidden, factor)] = 0
        return cls(fine, hidden, coarse, scale, factor)


class Link(NamedTuple):
    """A place p in one frame is at `matrix` (p + flow(p)) in the next."""

    matrix: np.ndarray
    flow: np.ndarray  # in the frame's pixels, on a grid
    grid: tuple[float, float, float, float]  # x and y of the first node, and the distances between nodes
    gain: np.ndarray  # of each channel
    speed: float  # of the camera, in fine pixels

    def reversed(self) -> "Link":
        """For which the order is the other: `matrix` first, and then the flow is undone."""
        return self._replace(matrix=np.linalg.inv(self.matrix))


def link(a: Glance, b: Glance, near: Box) -> Link | None:
    """None at a cut. Dense flow is given only round the box."""
    first, second = _levels(a.fine, b.fine)
    hidden = _any(a.hidden, a.factor), _any(b.hidden, a.factor)
    matrix = _camera(first, second, a, b)
    gain = _gain(a, b, hidden, _rescaled(matrix, 1 / a.factor))
    if abs(grey := float(gain.mean()) - 1) > 0.02:  # corners are followed by their brightness
        second = cv2.convertScaleAbs(second, alpha=1 / (1 + grey))
        matrix = _camera(first, second, a, b)
    coarse, cell = _rescaled(matrix, 1 / a.factor), a.scale * a.factor
    here, there = _reduced(first, a.factor), _warped(_reduced(second, a.factor), coarse, cv2.INTER_CUBIC)
    covered = _warped(hidden[1].view(np.uint8) * np.uint8(255), coarse, outside=255) > 0
    if _is_cut(here, np.where(unknown := hidden[0] | covered, here, there), unknown, gain):
        return None
    box = Box(*(side // cell for side in near)).grown(CONTEXT, here.shape)
    here, there, *masks = (np.ascontiguousarray(part[box.slices]) for part in (here, there, hidden[0], covered))
    found = flow.completed(here, there, (masks[0], masks[1]))
    found = NO_FLOW if found is None else found * np.float32(cell)
    tall, wide = (cell * side / nodes for side, nodes in zip(box.shape, found.shape, strict=False))
    grid = box.left * cell + (wide - 1) / 2, box.top * cell + (tall - 1) / 2, wide, tall
    return Link(_rescaled(matrix, a.scale), found, grid, gain, _speed(matrix, first.shape))


def _reduced(image: np.ndarray, factor: int) -> np.ndarray:
    """By whole blocks, so that a hidden pixel reaches only its own."""
    if factor == 1:
        return image
    height, width = len(image) // factor, image.shape[1] // factor
    return resize(image[: height * factor, : width * factor], (height, width))


def _any(mask: np.ndarray, factor: int) -> np.ndarray:
    if factor == 1:
        return mask
    height, width = len(mask) // factor, mask.shape[1] // factor
    spread = cv2.dilate(mask.view(np.uint8), np.ones((factor, factor), np.uint8), anchor=(0, 0))
    return np.ascontiguousarray(spread[: height * factor : factor, : width * factor : factor]).view(bool)


def _weighted(values: np.ndarray, known: np.ndarray, factor: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean of what is known in each block, and how much that is."""
    shape = tuple(max(1, side // factor) for side in known.shape)
    share = resize(known.astype(np.float32), shape)
    return np.atleast_3d(resize(values, shape)) / np.maximum(share, 1e-6)[..., None], share


def _levels(*greys: np.ndarray) -> list[np.ndarray]:
    """As bytes, on one scale. Eight-bit pictures keep theirs, so that noise is not stretched into detail."""
    low, high = min(float(grey.min()) for grey in greys), max(float(grey.max()) for grey in greys)
    if low >= 0 and 1.5 < high <= 255:
        low, high = 0, 255
    gain = 255 / max(high - low, abs(high) / 4, 1e-30)
    return [cv2.convertScaleAbs(grey, alpha=gain, beta=-low * gain) for grey in greys]


def _rescaled(matrix: np.ndarray, zoom: float) -> np.ndarray:
    change = np.array([[zoom, 0, (zoom - 1) / 2], [0, zoom, (zoom - 1) / 2], [0, 0, 1]])
    return matrix if (matrix == np.eye(3)).all() else change @ matrix @ np.linalg.inv(change)


def _warped(
    image: np.ndarray, matrix: np.ndarray, how: int = cv2.INTER_LINEAR, outside: int | None = None
) -> np.ndarray:
    """The later frame, laid on the earlier."""
    border = cv2.BORDER_REPLICATE if outside is None else cv2.BORDER_CONSTANT
    flags = how | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(image, matrix, image.shape[1::-1], None, flags, border, (outside or 0,))


def _speed(matrix: np.ndarray, shape: tuple[int, ...]) -> float:
    places = np.array([[(x * shape[1], y * shape[0]) for x in (0.1, 0.9) for y in (0.1, 0.9)]])
    return float(np.linalg.norm(cv2.perspectiveTransform(places, matrix) - places, axis=2).mean())


def _camera(first: np.ndarray, second: np.ndarray, a: Glance, b: Glance) -> np.ndarray:
    """The simplest motion that fits most corners about as well as a homography does."""
    reach, factor = WINDOW // 2 + 1, 2 if min(first.shape) >= 200 else 1
    spoiled = dilate(a.hidden | b.hidden, reach)
    spoiled[:reach] = spoiled[-reach:] = spoiled[:, :reach] = spoiled[:, -reach:] = True
    free, small = ~_any(spoiled, factor), _reduced(first, factor)
    apart = max(3.0, math.sqrt(small.size / CORNERS) / 2)
    corners = cv2.goodFeaturesToTrack(small, CORNERS, 0.002, apart, mask=free.view(np.uint8))
    if corners is None or len(corners) < FEWEST:
        return np.eye(3)
    starts, stop = (
        corners.reshape(-1, 2) * np.float32(factor),
        (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 20, 0.003),
    )
    ends, found, _ = cv2.calcOpticalFlowPyrLK(first, second, starts, starts.copy(), None, None, (WINDOW,) * 2, 4, stop)
    x, y = np.clip(np.nan_to_num(ends.reshape(-1, 2)), 0, np.array(first.shape[::-1]) - 1).astype(int).T
    good = (found.ravel() > 0) & ~spoiled[y, x]
    starts, ends = starts[good], ends.reshape(-1, 2)[good]
    if len(starts) < FEWEST:
        return np.eye(3)
    matrix, agree = cv2.findHomography(starts, ends, cv2.RANSAC, 1.0, maxIters=500)
    if matrix is None or agree.sum() < max(FEWEST, len(starts) / 6):
        return np.eye(3)

    def misses(matrix: np.ndarray) -> np.ndarray:
        return np.linalg.norm(cv2.perspectiveTransform(starts[None], matrix)[0] - ends, axis=1)

    starts, ends = starts[agree.ravel() > 0], ends[agree.ravel() > 0]
    if (close := (miss := misses(matrix)) <= 2.5 * np.median(miss) + 0.01).sum() >= FEWEST:
        starts, ends = starts[close], ends[close]
        matrix = matrix if (refit := cv2.findHomography(starts, ends)[0]) is None else refit
    shift = np.eye(3)
    shift[:2, 2] = np.median(ends - starts, axis=0)
    if np.median(misses(shift)) <= 1.25 * np.median(misses(matrix)) + 0.01:
        matrix = shift
    plausible = np.isfinite(matrix).all() and np.abs(matrix[:2, :2] - np.eye(2)).max() < 0.5
    return matrix if plausible and _speed(matrix, first.shape) > STILL else np.eye(3)


def _gain(a: Glance, b: Glance, hidden: tuple[np.ndarray, np.ndarray], matrix: np.ndarray) -> np.ndarray:
    """How much brighter each channel has become, over the half of the scene that changed most alike."""
    height, width, channels = a.colours.shape
    step = 1 + int(math.sqrt(height * width / 4000))
    rows, columns = (part.ravel() for part in np.mgrid[:height:step, :width:step])
    x, y = np.rint(cv2.perspectiveTransform(np.dstack([columns, rows]).astype(float), matrix)[0]).T
    seen = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    here, there = (rows[seen], columns[seen]), (y[seen].astype(int), x[seen].astype(int))
    seen = ~hidden[0][here] & ~hidden[1][there]
    before, after = a.colours[here][seen], b.colours[there][seen]
    if len(before) < 16 or min(before.min(), after.min()) < 0:
        return np.ones(channels)
    ratio = np.median((after.sum(1) + 1e-9) / (before.sum(1) + 1e-9))
    alike = (off := np.abs(after - ratio * before).sum(1)) <= 2 * np.median(off)
    floor = 0.01 * max(float(before.mean()), float(after.mean())) + 1e-30
    return np.clip((after[alike].mean(0, float) + floor) / (before[alike].mean(0, float) + floor), 0.25, 4)


def _is_cut(here: np.ndarray, there: np.ndarray, unknown: np.ndarray, gain: np.ndarray) -> bool:
    if np.abs(np.log(gain)).max() > math.log(1.6):
        return True
    if min(here.shape) < 16 or _unlikeness(here, there, unknown) < CUT / 2:
        return False
    return _unlikeness(here, flow.pulled(there, flow.guessed(here, there, 2)), unknown) > CUT


def _unlikeness(here: np.ndarray, there: np.ndarray, unknown: np.ndarray) -> float:
    """The median, over the parts with any detail, of the difference in detail: about 1 for unrelated pictures."""
    a, b = (
        cv2.blur(one, (3, 3)) - cv2.blur(one, (13, 13)) for one in (here.astype(np.float32), there.astype(np.float32))
    )
    shape = max(1, len(a) // 12), max(1, a.shape[1] // 12)
    difference, contrast = resize((a - b) ** 2, shape), resize(a * a + b * b, shape)
    counts = (contrast > 2 * flow.NOISE**2) & (resize(unknown.astype(np.float32), shape) < 0.1)
    return float(np.sqrt(np.median(difference[counts] / contrast[counts]))) if counts.sum() >= 3 else 0.0
