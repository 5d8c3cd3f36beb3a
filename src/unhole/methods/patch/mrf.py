"""Patch labelling on a Markov random field (Ružić and Pižurica 2015), with the labels of K. He and J. Sun (2012).

The nodes are overlapping patches. A label is one of the offsets at which the known picture most often repeats itself.
The energy is the mismatch with known pixels plus the mismatch where patches overlap.
"""

from typing import Annotated

import cv2
import numpy as np

from unhole.geometry import Box, depth
from unhole.kernels import kernel
from unhole.methods.base import Request, Result
from unhole.methods.options import Range
from unhole.methods.patch.distance import weighted_run_distance
from unhole.methods.patch.field import Field
from unhole.methods.patch.messages import best_labels
from unhole.methods.patch.search import PATCH
from unhole.methods.patch.stage import SMALLEST, Stage
from unhole.methods.patch.synthesis import assemble, described
from unhole.methods.smooth import harmonic
from unhole.methods.smooth.nodes import DOWN, RIGHT, Nodes
from unhole.methods.smooth.pyramid import Level, pyramid

DEEPEST = 48  # labels are chosen on a level where the hole is no deeper, and then follow it up the pyramid
KNOWN, SEAM = 32, 16  # weights of a known pixel and of an overlap
GUESSED = 1, 1, 1, 16  # of a smooth fill's colour and texture; without the last, flat sources win by having no seams
RARITY = 1000  # what an offset costs for each one that is commoner
TEXTURE, SWEEPS = 2.0, 4
_LEADING = np.repeat(np.array([1, 0], np.uint8), 4 * PATCH)  # from byte 4n, it leaves out a run's last n pixels


def fill(
    request: Request, *, offsets: Annotated[int, Range(1, 1000)] = 200, labels: Annotated[int, Range(2, 32)] = 20
) -> Result:
    """Of the commonest `offsets`, each node keeps the `labels` that suit it best."""
    level, rng = Level(request.image, request.hole), np.random.default_rng(request.seed)
    if min(level.hole.shape) < SMALLEST:
        return harmonic.fill(request)
    *finer, top = pyramid(described(level, TEXTURE), DEEPEST, smallest=64, shrink=True)
    stage = Stage(top, 4, 0, None)
    stage.field.improve(stage.features, rng, passes=2, reach=max(top.hole.shape), coherence=1.0)
    _label(stage, dominant_offsets(stage, offsets, rng), labels)
    for small in reversed(finer):
        stage.repaint()
        stage = Stage(small, 4, 0, stage)
        stage.field.improve(stage.features, rng, passes=2, reach=1, coherence=0.6, banded=True)
    return Result(assemble(stage.field, level))


def dominant_offsets(stage: Stage, count: int, rng: np.random.Generator) -> np.ndarray:
    """Up to `count` offsets between like known patches, commonest first. Some are long enough to clear the hole."""
    usable, (height, width) = stage.field.usable, stage.hole.shape
    field = Field(np.ones_like(usable), Box(0, 0, height, width), usable)
    field.active &= usable[np.ix_(*field.corners())]
    longest = max(int(np.ptp(part)) for part in np.divmod(field.fallback, width)) // 2  # every patch can go so far
    votes = np.zeros((2 * height + 1, 2 * width + 1), np.float32)
    for least in (PATCH, PATCH + int(depth(stage.hole).max())):
        field.improve(stage.features, rng, passes=3, reach=max(height, width), coherence=1.0, least=min(least, longest))
        np.add.at(votes, tuple((field.offsets[field.active] + (height, width)).T), 1)
    votes = cv2.GaussianBlur(votes + votes[::-1, ::-1], (3, 3), 0.5)
    peaks = np.argwhere((votes > 0) & (votes == cv2.dilate(votes, np.ones((3, 3), np.uint8))))
    return peaks[np.argsort(-votes[tuple(peaks.T)], kind="stable")[:count]] - (height, width)


def _label(stage: Stage, offsets: np.ndarray, count: int) -> None:
    """Give the field's patches the best set of offsets. The one that each has is its last resort."""
    field, width = stage.field, stage.hole.shape[1]
    nodes, (rows, cols) = Nodes(field.active, 0), field.corners()
    corners = np.column_stack([rows[nodes.places[0]], cols[nodes.places[1]]])
    flat = np.append(stage.features, np.zeros(4 * PATCH, np.uint8))
    trust = np.where(stage.hole[..., None], np.array(GUESSED, np.uint8), np.uint8(KNOWN)).ravel()
    kept = np.repeat(field.offsets[field.active][:, None].astype(np.int64), count, 1)
    own = np.full(kept.shape[:2], np.inf, np.float32)
    _prune(flat, trust, field.usable, corners, np.ascontiguousarray(offsets), kept, own)
    own = np.where(own < np.inf, own, own[:, :1])
    pairs = np.zeros((len(own), 2, count, count), np.float32)
    _overlaps(flat, width, corners, nodes.links, 4 * ((corners[:, None] + kept) @ (width, 1)), _LEADING, pairs)
    field.offsets[field.active] = kept[np.arange(len(kept)), best_labels(nodes.links, own, pairs, SWEEPS)]


@kernel
def _prune(
    flat: np.ndarray, trust: np.ndarray, usable: np.ndarray, corners: np.ndarray, offsets: np.ndarray,
    kept: np.ndarray, own: np.ndarray,
) -> None:  # fmt: skip
    """Keep each node's first label, and the valid offsets that fit it best, with their costs.

    Deep in the hole nothing is known to fit, so there the commonest are kept, which neighbours then share.
    """
    height, width = usable.shape
    for i in range(len(corners)):
        y, x, worst = corners[i, 0], corners[i, 1], 0
        for n in range(-1, len(offsets)):
            dy, dx = (kept[i, 0, 0], kept[i, 0, 1]) if n < 0 else (offsets[n, 0], offsets[n, 1])
            if not (0 <= y + dy < height and 0 <= x + dx < width and usable[y + dy, x + dx]):
                continue
            cost = RARITY * (n % (len(offsets) + 1))
            for row in range(PATCH):
                at = 4 * ((y + row) * width + x)
                cost += weighted_run_distance(flat, at, at + 4 * (dy * width + dx), trust, at)
            if cost < own[i, worst]:
                own[i, worst], kept[i, worst, 0], kept[i, worst, 1], worst = cost, dy, dx, 1
                for k in range(2, own.shape[1]):
                    worst = k if own[i, k] > own[i, worst] else worst


@kernel
def _overlaps(
    flat: np.ndarray, width: int, corners: np.ndarray, links: np.ndarray, sources: np.ndarray,
    leading: np.ndarray, pairs: np.ndarray,
) -> None:  # fmt: skip
    """For each node and its neighbours to the right and below: how much each two of their sources disagree."""
    for i in range(len(corners)):
        for axis, side in enumerate((RIGHT, DOWN)):
            j = links[i, side]
            dy, dx = corners[j, 0] - corners[i, 0], corners[j, 1] - corners[i, 1]
            for a in range(sources.shape[1] if j != i else 0):
                for b in range(sources.shape[1]):
                    cost = 0
                    for row in range(PATCH - dy):
                        first, second = sources[i, a] + 4 * ((row + dy) * width + dx), sources[j, b] + 4 * row * width
                        cost += weighted_run_distance(flat, first, second, leading, 4 * dx)
                    pairs[i, axis, a, b] = SEAM * cost
