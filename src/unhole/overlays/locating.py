"""Find where a known overlay lies in a picture: roughly by its edges, then exactly by what undoing leaves."""

import functools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from unhole.geometry import Box
from unhole.overlays.edges import VIEWS, field, zoomed
from unhole.overlays.layers import RIM, Layer, Place, cut, rendered

SCALES = 1.06 ** np.arange(-28, 25)  # a fifth to four times
SEARCHED, SWEPT = 2**22, 2**19  # the most pixels of a picture that are searched at one scale, and at each of many
DETAIL = 56  # pixels: a pattern is reduced by halves while it stays larger than a square with this side
FITTED = 60_000  # the most pixels of an overlay on which its place is fitted
LIKELY, SURE = 5.0, 5.0  # scores of a match of edges, and of `evidence`
GRAIN = 3 / 255

Pattern = Callable[[float], np.ndarray]  # a field of edges, at a scale


class Match(NamedTuple):
    score: float  # about as many standard deviations above chance
    place: Place


class Scene:
    """A picture to search."""

    def __init__(self, rgb: np.ndarray, view: int) -> None:
        self.rgb, self.shape = rgb, rgb.shape[:2]
        self.edges = functools.cache(lambda zoom: field(zoomed(rgb, zoom), view))

    def matches(
        self, pattern: Pattern, shape: tuple[int, ...], scale: float, most: int = 1, pixels: int = SEARCHED
    ) -> list[Match]:
        """The best places for a pattern of this shape. A third of it may lie outside."""
        height, width, zoom = shape[0] * scale, shape[1] * scale, 1.0
        enough = max(2 * DETAIL / math.sqrt(height * width), 40 / min(height, width))
        while zoom > min(enough, math.sqrt(pixels / math.prod(self.shape))):
            zoom /= 2
        if min(height, width) * zoom < 8 or height > 1.3 * self.shape[0] or width > 1.3 * self.shape[1]:
            return []
        wanted = pattern(scale * zoom)
        down, across = (side // 3 + 1 for side in wanted.shape[:2])
        padded = cv2.copyMakeBorder(self.edges(zoom), down, down, across, across, cv2.BORDER_CONSTANT)
        scores = cv2.matchTemplate(padded, wanted, cv2.TM_CCORR) / (np.linalg.norm(wanted) + 1e-6)
        scores -= cv2.blur(scores, (9, 9))  # a scene's long edges match broadly, and a mark sharply
        found: list[Match] = []
        while len(found) < most:
            _, best, _, (x, y) = cv2.minMaxLoc(scores)
            if found and best < 1:
                break
            centre = (x - across + wanted.shape[1] / 2) / zoom, (y - down + wanted.shape[0] / 2) / zoom
            found.append(Match(2 * best, Place(centre[0] - width / 2, centre[1] - height / 2, width, height)))
            scores[max(0, y - down) : y + down, max(0, x - across) : x + across] = 0
        return found

    def swept(self, pattern: Pattern, shape: tuple[int, ...], scales: Iterable[float]) -> list[Match]:
        """The best match at each scale, the best first."""
        return sorted(
            (match for scale in scales for match in self.matches(pattern, shape, scale, 1, SWEPT)), reverse=True
        )


def locate(matte: np.ndarray, rgb: np.ndarray, hints: Iterable[Place] = (), *, resized: bool = True) -> list[Place]:
    """Every place at which the picture bears the overlay, all at one scale; unless `resized`, at its own.

    `hints` are tried too, for a picture in which too little of the overlay shows for it to be found.
    """
    view = max(range(len(VIEWS)), key=lambda view: np.linalg.norm(_pattern(matte, view, 1)) * (1 if view else 1.5))
    scene, pattern, shape = Scene(rgb, view), functools.cache(functools.partial(_pattern, matte, view)), matte.shape

    def guesses() -> Iterator[Match]:
        yield from (match for match in scene.matches(pattern, shape, 1) if match.score > 2 * LIKELY)
        yield from (Match(0, place) for place in hints)
        yield from scene.swept(pattern, shape, SCALES if resized else ())[:3]
        yield from scene.matches(pattern, shape, 1, 2)

    first = next(filter(None, (confirmed(matte, rgb, place) for _, place in guesses())), None)
    if first is None:
        return []
    found, misses = [first], 0
    for score, place in scene.matches(pattern, shape, first.width / shape[1], 400):
        if score < 0.7 * LIKELY or misses > 2 + len(found):
            break
        if all(
            abs(place.left - one.left) > one.width / 3 or abs(place.top - one.top) > one.height / 3 for one in found
        ):
            other = confirmed(matte, rgb, place._replace(opacity=first.opacity))
            if other and abs(other.opacity / first.opacity - 1) < 0.3:
                found.append(other)
            else:
                misses += 1
    return found


def settled(frames: Sequence[list[Place]], shape: tuple[int, ...]) -> list[Place]:
    """Of an overlay's places in some frames, those at which it lies still for a good part of them."""
    found = np.array([place for places in frames for place in places]).reshape(-1, 5)
    places = []
    while len(found):
        near = (np.abs(found[:, None, :4] - found[:, :4]) < 2).all(2)
        most = near[near.sum(1).argmax()]
        if most.sum() < max(2, len(frames) / 3):
            break
        places.append(_snapped(Place(*np.median(found[most], 0).tolist()), shape))
        found = found[~most]
    return places


def confirmed(matte: np.ndarray, rgb: np.ndarray, guess: Place) -> Place | None:
    """The exact place near a guess, if the overlay is there."""
    place = _snapped(fitted(matte, rgb, guess), matte.shape)
    if matte[..., 3].max() * place.opacity < 0.04 or min(place.box.grown(0, rgb.shape).shape) < 4:
        return None
    return place if evidence(Layer.of(matte, place, rgb.shape), rgb) > SURE else None


def evidence(layer: Layer, rgb: np.ndarray) -> float:
    """How surely undoing takes edges out of the picture, in standard errors. Without the overlay, it puts them in."""
    tones = rgb[layer.box.slices] * np.float32(1 / 255)
    seen, left = _steps(tones), _residual(tones, layer.matte)
    expected = np.abs(seen - left).max(1)
    edge = expected > max(GRAIN, 0.25 * np.percentile(expected, 99.5))
    if np.count_nonzero(edge) < 16:
        return 0
    before, after = (np.log(GRAIN**2 + (steps[edge] ** 2).mean(1)) for steps in (seen, left))
    gain = before - after
    score = float(gain.mean() / (gain.std() + 0.1) * math.sqrt(len(gain) / 2))
    return min(score, 0) if np.mean(gain > 0) < 0.6 else score


def fitted(matte: np.ndarray, rgb: np.ndarray, place: Place) -> Place:
    """By Gauss-Newton steps on the edges that undoing leaves: on a reduced picture first, to reach further."""
    finest = min(1.0, math.sqrt(4 * FITTED / (place.width * place.height)))
    coarse = min(finest / 2, 2 * DETAIL / math.sqrt(place.width * place.height))
    coarse = min(finest, max(coarse, 16 / min(place.width, place.height)))
    for zoom in np.geomspace(finest, coarse, 1 + round(math.log(finest / coarse, 2.5)))[::-1].tolist():
        box = place.box.grown(round(RIM / zoom), rgb.shape)
        if min(box.shape) * zoom < 4:
            break
        shape = round(box.shape[0] * zoom), round(box.shape[1] * zoom)
        window = Place(box.left, box.top, shape[1] / zoom, shape[0] / zoom)
        tones = cut(rgb, window, shape, cv2.BORDER_REPLICATE) / 255
        small = _descended(matte, tones, place.moved(-box.top, -box.left).zoomed(zoom))
        place = small.zoomed(1 / zoom).moved(box.top, box.left)
    return place


def _descended(matte: np.ndarray, tones: np.ndarray, place: Place) -> Place:
    box = Box(0, 0, *tones.shape[:2])
    ys, xs = (np.arange(side, dtype=np.float32) + 0.5 for side in box.shape)
    for _ in range(8):
        shown = rendered(matte, place, box)
        across, down = (cv2.Sobel(shown, -1, *order, ksize=1, scale=-0.5) for order in ((1, 0), (0, 1)))
        wider, taller = (
            across * ((xs - place.left) / place.width)[:, None],
            down * ((ys - place.top) / place.height)[:, None, None],
        )
        near = np.flatnonzero(np.abs(_steps(shown)).max(1) > 0.02 * shown.max())
        if len(near) < 16:
            break
        residual = _residual(tones, shown, near)
        changes = across, down, wider, taller, shown / place.opacity
        slopes = np.stack([(_residual(tones, shown + 0.02 * one, near) - residual).ravel() / 0.02 for one in changes])
        squares = (residual**2).mean(1)
        weighted = slopes * np.repeat(1 / (GRAIN**2 + np.median(squares) + squares), 3)
        normal = (weighted @ slopes.T).astype(float)
        step = -np.linalg.solve(normal + np.diag(1e-3 * normal.diagonal() + 1e-6), weighted @ residual.ravel())
        step = np.append((1.3 * step[:4]).clip(-1.5, 1.5), step[4].clip(-0.5 * place.opacity, place.opacity))
        moved = Place(*np.add(place, step).tolist())
        if min(moved[2:4]) < 4 or abs(moved.width * matte.shape[0] / moved.height / matte.shape[1] - 1) > 0.1:
            break
        place = moved._replace(opacity=min(moved.opacity, 1 / max(matte[..., 3].max(), 1e-3)))
        if np.abs(step[:4]).max() < 0.04 and abs(step[4]) < 0.01 * place.opacity:
            break
    return place


def _snapped(place: Place, shape: tuple[int, ...]) -> Place:
    """Most overlays are pasted as they are, on whole pixels."""
    if abs(place.opacity - 1) < 0.12:
        place = place._replace(opacity=1)
    wider, taller = place.width - shape[1], place.height - shape[0]
    if max(abs(wider), abs(taller)) < 0.7:
        place = Place(place.left + wider / 2, place.top + taller / 2, shape[1], shape[0], place.opacity)
    whole = np.rint(place[:4])
    return Place(*whole.tolist())._replace(opacity=place.opacity) if np.abs(whole - place[:4]).max() < 0.2 else place


def _steps(image: np.ndarray, sign: int = -1, chosen: np.ndarray | None = None) -> np.ndarray:
    """The difference, or sum, of each two neighbours."""
    pairs = image[:, 1:] + sign * image[:, :-1], image[1:] + sign * image[:-1]
    steps = np.concatenate([pair.reshape(-1, image.shape[2]) for pair in pairs])
    return steps if chosen is None else steps.take(chosen, 0)


def _residual(tones: np.ndarray, matte: np.ndarray, chosen: np.ndarray | None = None) -> np.ndarray:
    """The picture's steps, less those that the overlay would make on it."""
    middle, rise = _steps(matte, 1, chosen) / 2, _steps(matte, -1, chosen)
    under = ((_steps(tones, 1, chosen) / 2 - middle[:, :3]) / np.maximum(1 - middle[:, 3:], 0.2)).clip(0, 1)
    return _steps(tones, -1, chosen) - rise[:, :3] + rise[:, 3:] * under


def _pattern(matte: np.ndarray, view: int, scale: float) -> np.ndarray:
    """The edges that an overlay makes on dark, middling and light grounds."""
    small = zoomed(matte, scale)
    grounds = (255 * small[..., :3] + level * (1 - small[..., 3:]) for level in (50, 120, 190))
    return np.mean([field(ground, view) for ground in grounds], 0)
