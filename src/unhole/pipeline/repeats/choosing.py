"""Decide, place by place, which warp to copy from, or whether the first fill stays."""

from typing import NamedTuple

import cv2
import numpy as np

from unhole.geometry import Box, depth
from unhole.pipeline.repeats.scene import FINE, SHADING, Scene, pattern
from unhole.pipeline.repeats.seams import FORBIDDEN, cheapest_cut
from unhole.pipeline.repeats.warps import Warp
from unhole.pixels import blurred, channel_mean, put, reduced, resize, sampled, touched

# The correlation on the ring that a copy needs: deep in the hole, and how much more at the rim, where the network
# is right. The extra falls by e in so many of the network's pixels.
NEEDED, NEEDED_AT_RIM, RIM_DEPTH = 0.3, 0.55, 15
REACH, LEAST_REACH = 0.5, 8  # of the ring's evidence: a share of the hole's thickness, and at least these pixels
FAR_EVIDENCE = 0.02  # weight of the whole ring, for places that no part of it is near
ENOUGH, UNTESTED = 0.4, 0.8  # of the nearby ring that a warp must test; the rest gets this share of its overall score
# The first fill's coarse shapes are a second witness: their usual correlation with a right copy, its weight beside
# the ring's, and the least that is accepted. This keeps a passer-by from being copied with the wall behind him.
USUAL_AGREEMENT, AGREEMENT_WEIGHT, LEAST_AGREEMENT = 0.6, 0.3, 0.1
SHAPES, NEIGHBOURHOOD, FLAT = 2, 10, 1e-4  # pixels: sigmas of those shapes and of the comparison; the energy of none
CELL = 4  # pixels to a side of the cells in which the choice is made
# A seam's toll a cell, in units of score: where both sides are alike, for a difference as strong as the scene's own
# contrast, and at most. Along the rim, where a seam cannot be avoided, a share of it is paid.
LEAST_TOLL, TOLL, MOST_TOLL, RIM_TOLL = 0.015, 0.3, 0.9, 0.3
SEAM_SIGMA = 1.2  # cells
FEATHER = 3  # pixels over which a copy fades out, at the rim and at the end of its source
VARIETY = 0.3  # another seed multiplies each warp's score by a number from this to 1


class _Candidate(NamedTuple):
    score: np.ndarray  # for each cell; positive where it is better than the first fill
    look: np.ndarray  # what it would copy, without shading
    room: np.ndarray  # from 0 where it has no source to 1 well inside one


def shares(scene: Scene, warps: list[Warp], network_pixel: float, rng: np.random.Generator | None) -> np.ndarray:
    """N×H×W: each warp's share of each pixel. What they leave of 1 is the first fill's. `rng` favours some warps."""
    box = Box.around(scene.hole | scene.ring)
    cells, area = reduced(box.shape, CELL), box.slices
    inside, deep = touched(scene.hole[area], cells), depth(scene.hole)[area]
    needed = NEEDED_AT_RIM * np.exp(-resize(deep, cells) / (RIM_DEPTH * network_pixel))
    outline = scene.image - blurred(scene.image, SHADING)
    layers = pattern(scene.image, *FINE), blurred(outline, SHAPES), outline, np.minimum(depth(scene.known) / FEATHER, 1)
    candidates = [_candidate(scene, layers, warp, box, cells) for warp in warps]
    scores = [
        np.where(inside, (one.score - needed) * (rng.uniform(VARIETY, 1) if rng else 1), FORBIDDEN)
        for one in candidates
    ]

    labels, best, current = np.full(cells, -1), np.zeros(cells, np.float32), outline[area].copy()
    contrast = float(np.mean(current**2)) + 1e-12
    for index in np.argsort([-score.clip(min=0).sum() for score in scores], kind="stable"):
        if not (scores[index] > best).any():
            continue
        look = candidates[index].look
        toll = LEAST_TOLL + np.minimum(TOLL / contrast * resize(channel_mean((look - current) ** 2), cells), MOST_TOLL)
        taken = cheapest_cut(scores[index] - best, toll * np.where(inside, 1, RIM_TOLL))
        labels[taken], best[taken] = index, scores[index][taken]
        put(current, look, resize(taken.view(np.uint8), box.shape, cv2.INTER_NEAREST).view(bool))
    result = np.zeros((len(warps), *scene.hole.shape), np.float32)
    for index in np.unique(labels[labels >= 0]):
        share = resize(blurred((labels == index).astype(np.float32), SEAM_SIGMA), box.shape, cv2.INTER_LINEAR)
        result[index][area] = share * candidates[index].room * np.minimum(deep / FEATHER, 1)
    return result


def _candidate(
    scene: Scene, layers: tuple[np.ndarray, ...], warp: Warp, box: Box, cells: tuple[int, int]
) -> _Candidate:
    x, y = warp.maps(box)
    fine, shapes, look = (sampled(layer, x, y, cv2.INTER_LINEAR) for layer in layers[:3])
    room, ring = cv2.remap(layers[3], x, y, cv2.INTER_LINEAR), scene.ring[box.slices].astype(np.float32)
    valid = (room > 0).astype(np.float32)
    tested = ring * valid
    sums = resize(cv2.merge([*(term * tested for term in _products(layers[0][box.slices], fine)), tested, ring]), cells)
    overall = sums.mean((0, 1))
    sums = blurred(sums, max(LEAST_REACH, REACH * scene.thickness) / CELL) + FAR_EVIDENCE * overall
    trust = np.minimum(1, sums[..., 2] / (ENOUGH * sums[..., 3] + 1e-9))
    on_ring = trust * sums[..., 0] / (sums[..., 1] + 1e-7) + (1 - trust) * UNTESTED * overall[0] / (overall[1] + 1e-7)
    products = _products(layers[1][box.slices], shapes)
    shared, total = (blurred(resize(term * valid, cells), NEIGHBOURHOOD / CELL) for term in products)
    agreement = (shared + FLAT) / (total + FLAT)
    score = np.minimum(on_ring + AGREEMENT_WEIGHT * (agreement - USUAL_AGREEMENT) - NEEDED, agreement - LEAST_AGREEMENT)
    return _Candidate(np.where(touched(room == 0, cells), FORBIDDEN, score), look, room)


def _products(ours: np.ndarray, theirs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two planes, whose sums over any area have the images' correlation there as their ratio."""
    return 2 * channel_mean(ours * theirs), channel_mean(ours * ours + theirs * theirs)
