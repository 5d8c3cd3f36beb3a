"""Estimate the overlay that several pictures share."""

import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator

import cv2
import numpy as np

from unhole.geometry import Box, dilate
from unhole.overlays.edges import VIEWS, Consensus, dot, unframed, zoomed
from unhole.overlays.layers import Place, cut
from unhole.overlays.locating import LIKELY, Scene
from unhole.overlays.sightings import FEWEST, Sighting, matte_from

MOST = 32  # pictures that an estimate needs; more only take longer
AREA = 2**19  # pixels to which a picture is reduced while the overlay is looked for
PAIRED = 14  # pictures of which every two are compared, if the overlay moves
SCALES = 1.05 ** np.arange(-14, 15)
ANCHORS = [(1, 1), (0, 0), (0, 1), (1, 0), (0.5, 0.5), (1, 0.5), (0, 0.5)]  # as shares of the height and width
MARGIN = 16  # pixels of room round the shared edges

Places = dict[int, Place]  # of one frame, in some of the reduced pictures


def estimate(pictures: Callable[[], Iterable[np.ndarray]]) -> np.ndarray | None:
    """The matte, or None if they share none.

    `pictures` gives 8-bit RGB, the same each time. Of the first `MOST`, only reductions and crops are held.
    """
    small, zooms = [], []
    for rgb in itertools.islice(pictures(), MOST):
        zooms.append(min(1.0, math.sqrt(AREA / math.prod(rgb.shape[:2]))))
        small.append(unframed(zoomed(rgb, zooms[-1])))
    for places, marks in _candidates(small, zooms) if len(small) >= FEWEST else ():
        box = Box.around(marks)
        box = Box(box.top - MARGIN, box.left - MARGIN, box.bottom + MARGIN, box.right + MARGIN)
        sightings = [
            Sighting.of(unframed(rgb), places[number].part(box, marks.shape).zoomed(1 / zooms[number]))
            for number, rgb in enumerate(itertools.islice(pictures(), MOST))
            if number in places
        ]
        if (matte := matte_from(sightings)) is not None:
            return matte
    return None


def _candidates(small: list[np.ndarray], zooms: list[float]) -> Iterator[tuple[Places, np.ndarray]]:
    """Alignments of the pictures, each with a mask of the edges that they then share."""
    for seeds, views in ((_anchored, range(len(VIEWS))), (_paired, range(2))):
        for view in views:
            scenes = [Scene(rgb, view) for rgb in small]
            for places, shape in seeds(scenes, zooms):
                if grown := _grown(scenes, zooms, places, shape):
                    others = (
                        _consensus([Scene(rgb, other) for rgb in small], grown, shape) for other in range(len(VIEWS))
                    )
                    yield grown, np.any([mark for consensus in others for mark in consensus.marks()], 0)
                    break


def _consensus(scenes: list[Scene], places: Places, shape: tuple[int, ...]) -> Consensus:
    consensus = Consensus(shape)
    for number, place in places.items():
        across, down = place.width / shape[1], place.height / shape[0]
        matrix = np.array([(across, 0, place.left + across / 2 - 0.5), (0, down, place.top + down / 2 - 0.5)])
        flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
        consensus.add(cv2.warpAffine(scenes[number].edges(1.0), matrix, (shape[1], shape[0]), flags=flags))
    return consensus


def _sizings(scenes: list[Scene], zooms: list[float]) -> list[np.ndarray]:
    """The overlay's size in each reduced picture, if it is fixed, or follows the width, or the shorter side."""
    shapes = np.array([scene.shape for scene in scenes])
    sizes = (np.array(zooms), shapes[:, 1], shapes.min(1))
    return list({(ratios := size / np.median(size)).round(2).tobytes(): ratios for size in reversed(sizes)}.values())[
        ::-1
    ]


def _anchored(scenes: list[Scene], zooms: list[float]) -> Iterator[tuple[Places, tuple[int, ...]]]:
    """The best way to align the pictures by a corner, an edge or the centre."""
    shapes, tried = np.array([scene.shape for scene in scenes]), {}
    for sizes, anchor in itertools.product(_sizings(scenes, zooms), ANCHORS):
        shape = tuple(np.rint(np.median(shapes / sizes[:, None], 0)).astype(int).tolist())
        extents = np.outer(sizes, shape)
        rows = np.hstack([np.floor((shapes - extents) * anchor + 0.01)[:, ::-1], extents[:, ::-1]])
        if (key := rows.round().tobytes()) not in tried:
            places = {number: Place(*row) for number, row in enumerate(rows.tolist())}
            agreement = _consensus(scenes, places, shape).agreement()
            tried[key] = (np.square(agreement[agreement > 0.03]).sum(), places, shape)
    yield max(tried.values(), key=lambda one: one[0])[1:]


def _paired(scenes: list[Scene], zooms: list[float]) -> Iterator[tuple[Places, tuple[int, ...]]]:
    """The shifts at which two of the pictures match most sharply."""
    found = []
    for sizes in _sizings(scenes, zooms)[:2]:
        zoom = min(1, 640 / max(max(scene.shape) / size for scene, size in zip(scenes, sizes, strict=True)))
        fields = [scene.edges(zoom / size) for scene, size in zip(scenes[:PAIRED], sizes, strict=False)]
        frame = [cv2.getOptimalDFTSize(max(one.shape[axis] for one in fields) * 3 // 2) for axis in (0, 1)]
        spectra = [spectrum(one, frame) for one in fields]
        for a, b in itertools.combinations(range(len(fields)), 2):
            scores = correlation(spectra[b], spectra[a])
            _, best, _, (x, y) = cv2.minMaxLoc(scores)
            shifts = [(down, right) for down in (y, y - frame[0]) for right in (x, x - frame[1])]
            moved = {one: cut(fields[b], Place(*one[::-1], *fields[a].shape[1::-1]), fields[a].shape) for one in shifts}
            down, right = max(shifts, key=lambda shift: float(np.vdot(fields[a], moved[shift])))
            if _are_one_scene(fields[a], moved[down, right]):
                continue
            height, width = shape = scenes[a].shape
            other = Place(right / zoom, down / zoom, width / sizes[a], height / sizes[a]).zoomed(sizes[b])
            found.append((best / (scores.std() + 1e-9), {a: Place(0, 0, width, height), b: other}, shape))
    yield from (one[1:] for one in sorted(found, key=lambda one: -one[0])[:3] if one[0] > 7)


def spectrum(edges: np.ndarray, frame: list[int]) -> np.ndarray:
    """Of a field taken as complex numbers, and whitened, so that only fine detail matches."""
    padded = cv2.copyMakeBorder(edges, 0, frame[0] - edges.shape[0], 0, frame[1] - edges.shape[1], cv2.BORDER_CONSTANT)
    waves = cv2.dft(padded)
    return waves / (cv2.blur(cv2.magnitude(waves[..., 0], waves[..., 1]), (5, 5)) + 1e-3)[..., None]


def correlation(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Of two spectra, at each shift of the first against the second."""
    return cv2.GaussianBlur(
        cv2.idft(cv2.mulSpectrums(one, other, 0, conjB=True))[..., 0], (0, 0), 0.8, borderType=cv2.BORDER_REFLECT
    )


def _are_one_scene(one: np.ndarray, other: np.ndarray) -> bool:
    """Whether aligned fields match nearly wherever both have edges."""
    lengths = np.sqrt(dot(one, one) * dot(other, other))
    return bool(np.vdot(one, other) > 0.7 * lengths.sum())


def _grown(scenes: list[Scene], zooms: list[float], places: Places, shape: tuple[int, ...]) -> Places | None:
    """From some aligned pictures, all those that have the edges which they share."""
    for last in (False, True) if len(places) > 2 else (False, False, True):
        consensus = _consensus(scenes, places, shape)
        marks = consensus.marks() if len(places) > 2 else [strongest(consensus)]
        if not marks or sum(map(np.count_nonzero, marks)) > 0.5 * math.prod(shape):
            return None
        mask = np.any(marks, 0)
        if last:
            return places if len(places) >= max(FEWEST, len(scenes) / 3) else None
        box = Box.around(mask)
        wanted = consensus.pattern(mask)[box.slices]
        pattern, whole = functools.partial(zoomed, wanted), Box(0, 0, *shape).moved(-box.top, -box.left)
        found = {}
        for number, scene in enumerate(scenes):
            if number in places:
                there = cut(scene.edges(1.0), places[number].part(box, shape), box.shape)
                if np.vdot(there, wanted) > 0.45 * np.vdot(wanted, wanted):
                    found[number] = places[number]
                    continue
            known = next(iter(places))
            scale = places[known].width / shape[1] * zooms[number] / zooms[known]
            matches = scene.matches(pattern, box.shape, scale)
            if not matches or matches[0].score < 0.9 * np.linalg.norm(wanted):
                matches = sorted(matches + scene.swept(pattern, box.shape, scale * SCALES), reverse=True)
            if matches and matches[0].score > LIKELY:
                found[number] = matches[0].place.part(whole, box.shape)
        if len(found) < 3:
            return None
        places = found
    return None


def strongest(consensus: Consensus) -> np.ndarray:
    """Round the place where a few fields agree best."""
    agreement = consensus.agreement(7)
    labels = cv2.connectedComponents(dilate(agreement > 0.5 * agreement.max(), 8).view(np.uint8))[1]
    return labels == labels.flat[agreement.argmax()]
