"""The straight, translucent scratches that a camera or projector draws along a film.

One is often fainter than the grain, and shows only in the sum along its length. Unlike a pole or a wire, it runs from
edge to edge, and the scene shows through it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from unhole.pixels import resize

BANDS = 40  # each is averaged along the line, and has one vote
SLANT = 0.02  # the most that a scratch strays from upright or level
HALF_WIDTHS = 2, 4  # pixels from a line's middle to the picture on either side
FAINTEST, VOTES = 1.0, 0.55  # the levels that a band must show; and the least share of votes for, less those against
MARGIN = 0.03  # of the side: a line nearer to the edge is the frame
SHORTEST, MOST = 120, 40  # pixels of a line; lines of each width that are examined
BESIDE, PARTS = 16, 16  # a line is examined with this many pixels on each side, and in this many lengths


class Line(NamedTuple):
    odds: float  # the logit of its being a scratch
    pixels: tuple[np.ndarray, np.ndarray]  # an index


def tramlines(grey: np.ndarray) -> list[Line]:
    """Upright and level lines that may be scratches."""
    if min(grey.shape) < SHORTEST:
        return []
    return [*_upright(grey), *(Line(odds, pixels[::-1]) for odds, pixels in _upright(cv2.transpose(grey)))]


def _upright(grey: np.ndarray) -> Iterator[Line]:
    height, width = grey.shape
    means, rows = resize(grey.astype(np.float32), (BANDS, width)), np.arange(height)[:, None]
    for half in HALF_WIDTHS:
        for middle, slant in _voted(means, half, round(SLANT * height)):
            centres = np.rint(middle + slant * (rows / height - 0.5)).astype(int)
            columns = (centres + np.arange(-BESIDE, BESIDE + 1)).clip(0, width - 1)
            strip = grey[rows, columns].astype(np.float32)
            yield Line(_odds(strip, half), (rows, columns[:, _covered(strip, half)]))


def _voted(means: np.ndarray, half: int, most_slant: int) -> list[tuple[int, int]]:
    """The middle column of each line that most bands show, and how many columns it moves from top to bottom."""
    left, right = (means - np.roll(means, way, 1) for way in (half, -half))
    votes = (np.minimum(left, right) > FAINTEST).astype(np.int8) - (np.maximum(left, right) < -FAINTEST)
    ridges = np.where(votes, np.minimum(np.abs(left), np.abs(right)), 0) * votes
    slants, width = np.arange(-most_slant, most_slant + 1), means.shape[1]
    shifts = np.rint(np.outer((np.arange(BANDS) + 0.5) / BANDS - 0.5, slants)).astype(int) + most_slant

    def along(values: np.ndarray) -> np.ndarray:
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(values, [(0, 0), (most_slant,) * 2]), width, 1)
        return np.abs(sum(band[shift] for band, shift in zip(windows, shifts, strict=True)))

    strengths = along(np.sqrt(np.abs(ridges)) * votes) * (along(votes) >= VOTES * BANDS)
    best, edge = strengths.max(0), round(MARGIN * width) + half
    peaks = (best > 0) & (best == cv2.dilate(best[None], np.ones((1, 2 * half + 1), np.uint8))[0])
    middles = edge + np.flatnonzero(peaks[edge:-edge])
    return [(middle, slants[strengths[:, middle].argmax()]) for middle in middles[np.argsort(-best[middles])][:MOST]]


def _sides(strip: np.ndarray, half: int) -> tuple[np.ndarray, np.ndarray]:
    return strip[:, BESIDE - half - 1 :][:, :2].mean(1), strip[:, BESIDE + half :][:, :2].mean(1)


def _covered(strip: np.ndarray, half: int) -> np.ndarray:
    """The columns of a strip that its line darkens or lightens by a fifth as much as its middle, or more."""
    profile = np.median(strip - np.mean(_sides(strip, half), 0)[:, None], axis=0)
    return (profile * profile[BESIDE] > 0.2 * profile[BESIDE] ** 2) & (np.abs(np.arange(len(profile)) - BESIDE) <= half)


def _odds(strip: np.ndarray, half: int) -> float:
    """How well one veil of white or black explains the middle of a strip, all along it.

    The weights are a logistic regression's, on 485 drawn scratches and the lines of 2,100 photographs.
    """

    def parts(values: np.ndarray) -> np.ndarray:
        return np.median(values[: len(values) // PARTS * PARTS].reshape(PARTS, -1, *values.shape[1:]), axis=1)

    (left, right), across = _sides(strip, half), cv2.blur(strip, (3, 1))
    scene, line = (left + right) / 2, across[:, BESIDE]
    is_light = np.median(line - scene) >= 0
    contrast, room = (line - scene, 270 - scene) if is_light else (scene - line, 15 + scene)
    veil = np.median(contrast / room) * room
    expected, misfit = np.abs(parts(veil)), parts(contrast - veil)
    ridges = parts(across[:, half:-half] - (strip[:, : -2 * half] + strip[:, 2 * half :]) / 2)
    beside = ridges[:, np.abs(np.arange(ridges.shape[1]) - BESIDE + half) > 1.5 * half + 1]
    clutter, strength = np.sqrt((beside**2).mean(1)) + 0.3, expected.mean() + 1e-3
    pair = np.column_stack([line, scene])
    fine, coarse = (cv2.blur(pair, (1, 2 * round(len(strip) * share) + 1)) for share in (0.003, 0.04))
    within, without = (fine - coarse).T

    uneven = np.median(np.abs(misfit)) / strength
    hidden = max(0, np.max(-misfit / (expected + clutter)))  # as behind something
    parallel = np.abs(np.median(beside, axis=0)).max() / strength  # as in a curtain or a door frame
    lopsided = np.median(np.abs(parts(left - right))) / strength  # as at an edge
    clear = np.median(expected / clutter)  # where nothing blurs these measures, more is asked of them
    crossed = np.clip(parts(scene).std(), 3, 40)
    shown = np.clip(within @ without / (without @ without + 1e-3), 0, 0.5)
    measures = uneven + 0.1, hidden + 0.3, parallel + 0.1, lopsided + 0.3, clear + 1, crossed
    return float(np.log(measures) @ (-2.6, -2.6, -3.7, -1.8, -2.5, 1.3) + 4.3 * shown - 12.5)
