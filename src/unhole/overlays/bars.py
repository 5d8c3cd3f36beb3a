"""The see-through bar behind a subtitle. Its colour and alpha follow from the picture on the two sides of its edges."""

import itertools
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from unhole.geometry import Box, dilate
from unhole.overlays.layers import OPAQUE, Layer
from unhole.pixels import LUMA

STEP = 5  # levels across an edge
ALONG = 0.55  # of an edge's length, over which the step must show
ABOVE, BESIDE = 4, 60  # heights of the line, up to which its bar may reach
LEAST_ALPHA = 0.15


def bar_behind(rgb: np.ndarray, line: Box) -> Layer | None:
    """None unless a level line of text lies on a rectangle through which the picture shows."""
    for sign in (1, -1):  # darker than the picture, or lighter
        for box in _rectangles(rgb, line, sign):
            if blend := _blend(rgb, box):
                cover = _rounded(rgb[box.slices] @ LUMA * sign, box)
                return Layer(box, cover[..., None] * np.array(blend, np.float32))
    return None


def covered(bars: Iterable[Layer], shape: tuple[int, ...], *, rims: bool = False) -> np.ndarray:
    """The bars with their rims, or only those. A bar may cover its rim in part."""
    mask = np.zeros(shape[:2], bool)
    for bar in bars:
        box = bar.box.grown(2, shape)
        inside = np.zeros(box.shape, bool)
        inside[bar.box.moved(-box.top, -box.left).slices] = bar.touched
        mask[box.slices] |= dilate(inside, 1) & (dilate(~inside, 1) if rims else True)
    return mask


def _rectangles(rgb: np.ndarray, line: Box, sign: int) -> Iterator[Box]:
    """What may be its outline. A step in the scene can pass for an edge, so the picture's own sides are tried too."""
    height = line.shape[0]
    inset, columns = height // 5, rgb[:, line.left : line.right]
    top = _edge(columns, line.top + inset, -ABOVE * height, sign)
    lowest = len(rgb) if len(rgb) - line.bottom < ABOVE * height else None
    for bottom in dict.fromkeys([_edge(columns, line.bottom - inset, ABOVE * height, sign), lowest]):
        if top is None or bottom is None or not max(8, 0.7 * height) <= bottom - top < len(rgb):
            continue
        rows = rgb.swapaxes(0, 1)[:, top + (bottom - top) // 8 : bottom - (bottom - top) // 8]
        left = _edge(rows, line.left + inset, -BESIDE * height, sign)
        right = _edge(rows, line.right - inset, BESIDE * height, sign)
        if left is not None and right is not None and right - left >= 8:
            yield Box(top, left, bottom, right)
        yield Box(top, 0, bottom, rgb.shape[1])


def _edge(rgb: np.ndarray, start: int, reach: int, sign: int) -> int | None:
    """The boundary between rows at which a bar ends, going from `start`; the picture's own, if it comes first."""
    way = 1 if reach > 0 else -1
    rows = (rgb[start : start + reach] if way > 0 else rgb[max(0, start + reach) : start][::-1]) @ LUMA * sign
    if len(rows) > 4:
        steps = cv2.blur(rows[3:] - rows[:-3], (3, 1))
        strength = np.percentile(steps, 100 * (1 - ALONG), axis=1)
        if strength.max() > STEP:
            first = int(np.argmax(strength > max(STEP, 0.6 * strength.max())))
            return start + way * (first + 1 + int(np.diff(rows[first : first + 6], axis=0).mean(1).argmax()))
    return None if len(rows) == abs(reach) else start + way * len(rows)


def _blend(rgb: np.ndarray, box: Box) -> list[float] | None:
    """Alpha times colour, and alpha, if one blend explains all the edges. A sign or a label hides what is behind it."""
    sides, grains = [], []
    for image, ends, span in ((rgb, box[::2], box[1::2]), (rgb.swapaxes(0, 1), box[1::2], box[::2])):
        for at, way in zip(ends, (1, -1), strict=True):
            if 3 <= at <= len(image) - 3:
                pair = image[[at - 2, at + 1][::way], slice(*span)] / np.float32(255)
                sides.append(cv2.blur(pair, (15, 1)))
                grains.append(np.abs(pair - sides[-1]) @ LUMA)
    if not sides:
        return None
    outer, inner = np.concatenate(sides, 1)
    black, white = (
        np.median(inner.sum(1) / (outer.sum(1) + 1e-3)),
        np.median((1 - inner).sum(1) / ((1 - outer).sum(1) + 1e-3)),
    )
    free = np.std(inner @ LUMA) / (np.std(outer @ LUMA) + 1e-4)
    fits = [(black, np.zeros(3)), (white, np.full(3, 1 - white)), (free, np.median(inner - free * outer, 0))]

    def misfit(clear: float, added: np.ndarray, rows: slice = np.s_[:]) -> float:
        return float(np.abs(inner - clear * outer - added)[rows].mean())

    clear, added = min(fits, key=lambda fit: misfit(*fit) * (1.25 if fit is fits[2] else 1))
    opaque = misfit(0, np.median(inner, 0))
    outer_grain, inner_grain = np.median(np.concatenate(grains, 1), 1)
    grained = outer_grain > 2 / 255 and 0.65 < inner_grain / outer_grain / max(clear, 1e-3) < 1.5
    if (
        not 1 - OPAQUE < clear < 1 - LEAST_ALPHA
        or misfit(clear, added) > (1.2 if grained else 0.75) * opaque - 0.5 / 255
    ):
        return None
    allowed = 0.65 if len(sides) > 2 else 0.35  # of the step; one or two edges are easily found in a scene
    starts = np.cumsum([0, *(side.shape[1] for side in sides)])
    if any(
        misfit(clear, added, slice(*pair)) > allowed * misfit(1, np.zeros(3), slice(*pair)) + 1 / 255
        for pair in itertools.pairwise(starts)
    ):
        return None
    return [*added.clip(0, 1 - clear), 1 - clear]


def _rounded(grey: np.ndarray, box: Box) -> np.ndarray:
    """What a dark bar covers of its box. Rounded corners show as a step on each corner's diagonal."""
    height, width = box.shape
    reach = max(2, round(0.16 * min(box.shape)) + 1)
    diagonals = np.array([np.diagonal(grey[::down, ::across])[: reach + 2] for down in (1, -1) for across in (1, -1)])
    falls = np.sort(diagonals[:, :-2] - diagonals[:, 2:], 0)[1]  # in three corners at least
    if falls.max() < 3 * STEP:
        return np.ones(box.shape, np.float32)
    radius = min((falls.argmax() + 1.2) / (1 - 0.5**0.5), min(box.shape) / 2)
    ys, xs = ((np.abs(np.arange(side) + 0.5 - side / 2) - side / 2 + radius).clip(0) for side in (height, width))
    return (np.hypot(ys[:, None], xs) <= radius).astype(np.float32)
