"""Estimate the marks that are tiled across one picture, from their own repeats."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from unhole.geometry import Box, dilate
from unhole.overlays.edges import Consensus, details, dot, field, zoomed
from unhole.overlays.layers import OPAQUE, Layer, Place, cut
from unhole.overlays.locating import locate
from unhole.overlays.sharing import MARGIN, MOST, correlation, spectrum
from unhole.overlays.sightings import VARIED, Sighting, matte_from

AREA = 2**21  # pixels to which the picture is reduced for the search
SHIFTS = 16  # of the picture against itself, that are tried
NEAREST = 40  # pixels: what repeats sooner is a texture
TRIES = 16  # places in a row from which no mark grows, after which the search ends
SEED = 40  # the side of such a place
FEWEST = 6  # repeats; from fewer, the picture's own detail gets into the matte
SPREAD = 0.3  # of both the picture's sides, over which the repeats must lie


def repeated(rgb: np.ndarray) -> Iterator[tuple[np.ndarray, list[Layer]]]:
    """The matte of each such mark, and its layers. Each is looked for with those before it undone."""
    zoom = min(1.0, math.sqrt(AREA / math.prod(rgb.shape[:2])))
    if min(rgb.shape[:2]) * zoom < 2 * NEAREST:
        return
    edges = details(field(small := zoomed(rgb := rgb.copy(), zoom)))
    agreement, shape, failures = _echoes(edges), edges.shape[:2], 0
    for _ in range(4 * TRIES):
        _, best, _, (x, y) = cv2.minMaxLoc(agreement)
        if best < 0.04 or failures >= TRIES:
            return
        seed = Box(y, x, y, x).sized(SEED, SEED, shape)
        agreement[seed.grown(SEED // 4, shape).slices] = 0
        places, failures = _grown(edges, seed), failures + 1
        if not _are_tiled(places, shape) or not _lie_on_different_grounds(small, places):
            continue
        failures += 3  # what follows is slow
        matte = matte_from([Sighting.of(rgb, place.zoomed(1 / zoom)) for place in places[:MOST]])
        if matte is None or np.mean(matte[..., 3][matte[..., 3] > 0.1 * matte[..., 3].max()] > OPAQUE) > 0.3:
            continue
        places = locate(matte, rgb, resized=False)
        layers = [Layer.of(matte, place, rgb.shape, MARGIN) for place in places]
        if _are_tiled(places, rgb.shape) and not _are_fragments(layers, rgb):
            yield matte, layers
            done, failures = np.zeros(rgb.shape[:2], np.uint8), 0
            for layer in layers:
                part = rgb[layer.box.slices]
                part[:] = np.rint(255 * layer.undone(part / np.float32(255)).clip(0, 1))
                done[layer.box.slices] |= dilate(layer.touched, 2)
            edges[blank := zoomed(done * 255, zoom) > 0] = 0
            agreement[dilate(blank, 4)] = 0


def _are_tiled(places: list[Place], shape: tuple[int, ...]) -> bool:
    corners = [(place.top, place.left) for place in places]
    return len(places) >= FEWEST and bool((np.ptp(corners, axis=0) >= SPREAD * np.array(shape[:2])).all())


def _lie_on_different_grounds(rgb: np.ndarray, places: list[Place]) -> bool:
    """Bricks and windows repeat along with all that is round them."""
    grounds = [rgb[place.box.grown(0, rgb.shape).slices].mean() for place in places]
    return bool(np.ptp(np.percentile(grounds, (15, 85))) > VARIED)


def _are_fragments(layers: list[Layer], rgb: np.ndarray) -> bool:
    """A letter that recurs within a word has others beside it, as bold as itself. Undone alone, it garbles them."""
    shares = []
    for layer in layers:
        bold = cv2.morphologyEx(rgb[layer.box.slices], cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(2)
        own = layer.matte[..., 3] > 0.3 * layer.matte[..., 3].max()
        shares.append(np.mean(bold[dilate(own, 10) & ~dilate(own, 3)] > 0.6 * np.percentile(bold[dilate(own, 1)], 75)))
    return bool(np.percentile(shares, 25) > 0.06)


def _echoes(edges: np.ndarray) -> np.ndarray:
    """How well each place matches the two others that it matches best."""
    frame = [cv2.getOptimalDFTSize(side * 7 // 4) for side in edges.shape[:2]]
    waves = spectrum(edges, frame)
    scores, centre = np.fft.fftshift(correlation(waves, waves)), np.array(frame) // 2
    scores[: centre[0]] = 0
    scores[: centre[0] + NEAREST, centre[1] - NEAREST : centre[1] + NEAREST] = 0
    chance = scores[centre[0] :].std()
    best = np.zeros((2, *edges.shape[:2]), np.float32)
    for _ in range(SHIFTS):
        _, score, _, (x, y) = cv2.minMaxLoc(scores)
        if score < 6 * chance:
            break
        scores[max(0, y - 8) : y + 9, max(0, x - 8) : x + 9] = 0
        for down, right in (np.subtract((y, x), centre) * [[1], [-1]]).tolist():
            products = dot(edges, cut(edges, Place(right, down, edges.shape[1], edges.shape[0]), edges.shape))
            alike = cv2.blur(cv2.blur(products, (15, 15)), (11, 11))
            best[1] = np.maximum(best[1], np.minimum(best[0], alike))
            best[0] = np.maximum(best[0], alike)
    return best[1]


def _grown(edges: np.ndarray, seed: Box) -> list[Place]:
    """From a part of a mark in one place, the whole of it in all, with some room."""
    wanted, least = edges[seed.slices], 0.42
    for turn in range(4):
        places = _alike(edges, wanted, least)
        if len(places) < 3:
            return []
        shape, room = wanted.shape[:2], MARGIN if turn == 3 else min(edges.shape[:2]) // 6
        window = Box(-room, -room, shape[0] + room, shape[1] + room)
        places = [place.part(window, shape) for place in places]
        if turn < 3:
            consensus = Consensus(window.shape)
            for place in places[: 5 * (turn + 1)]:
                consensus.add(cut(edges, place, window.shape))
            marks = [mark for mark in consensus.marks(0.35) if mark[room:-room, room:-room].any()]
            if not marks:
                return []
            wanted = consensus.pattern(mask := np.any(marks, 0))[Box.around(mask).slices]
    return places


def _alike(edges: np.ndarray, wanted: np.ndarray, least: float) -> list[Place]:
    """The places whose edges have at least this cosine with a pattern's, the best first."""
    height, width = wanted.shape[:2]
    inked = dilate(dot(wanted, wanted) > 0.02, 2).astype(np.float32)
    energy = cv2.matchTemplate(dot(edges, edges), inked, cv2.TM_CCORR).clip(0) + 0.02 * inked.sum()
    scores = cv2.matchTemplate(edges, wanted, cv2.TM_CCORR) / (np.sqrt(energy) * np.linalg.norm(wanted) + 1e-6)
    least = min(least, 9 * scores.std())
    found: list[Place] = []
    while len(found) < 400:
        _, score, _, (x, y) = cv2.minMaxLoc(scores)
        if score <= least:
            break
        least = max(least, 0.5 * score) if found else least
        found.append(Place(x, y, width, height))
        scores[max(0, y - height // 2) : y + height // 2 + 1, max(0, x - width // 2) : x + width // 2 + 1] = 0
    return found
