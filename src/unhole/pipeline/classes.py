"""Fill a picture of a few flat values, such as a class map, without inventing values between them.

Each value is painted in a colour far from the others', the network fills that picture, and its colours are read back.
"""

import itertools
from typing import NamedTuple

import numpy as np

from unhole.geometry import depth, nearest, where
from unhole.pixels import picked

# White and black, the colour cube's other corners, and then the points half-way between them.
CODES = np.array(
    sorted(itertools.product((255, 0, 128), repeat=3), key=lambda code: (code.count(128), len(set(code)) > 1)), np.uint8
)
MOST_VALUES, SAMPLES = 256, 4096
FLAT = 0.8  # of neighbouring pixels are equal
# Past so many values, this share of them must form patches, which the shades of a soft edge do not: so many of their
# pixels equal both the next one across and the next one down.
FEW, SOLID, PATCHY = 8, 0.5, 0.7
RAMP, RAMP_VALUES = 0.8, 5  # with this share of all steps the smallest, and so many values, it is a banded gradient
SURE = 50  # levels from a code, within which a filled colour is that code and not a mixture of two


class Classes(NamedTuple):
    values: np.ndarray  # N×C: the picture's own, in the order of `CODES`
    coded: np.ndarray  # H×W×3 uint8
    hidden: np.ndarray  # what was unknown, and the values for which there is no code

    @classmethod
    def of(cls, pixels: np.ndarray, unknown: np.ndarray) -> "Classes | None":
        """If the known pixels of a window are a few flat values."""
        if not _is_flat(pixels, unknown):
            return None
        known = picked(pixels, ~unknown)
        starts = np.flatnonzero(np.r_[True, (known[1:] != known[:-1]).any(1)])  # of runs, which are far fewer
        values, runs = np.unique(known[starts], axis=0, return_inverse=True)
        if not 1 < len(values) <= MOST_VALUES:
            return None
        labels = np.full(unknown.shape, -1, np.int16)
        labels[~unknown] = np.repeat(runs.ravel(), np.diff(starts, append=len(known)))
        if not _are_classes(values, labels):
            return None
        nearness = np.bincount(labels[~unknown], 1 / depth(~unknown)[~unknown] ** 2)
        order = np.argsort(-nearness, kind="stable")
        ranks = np.append(np.argsort(order), len(CODES))[labels]
        return cls(values[order[: len(CODES)]], CODES.take(ranks, 0, mode="clip"), ranks >= len(CODES))

    def paste(self, target: np.ndarray, pixels: np.ndarray) -> None:
        """Once `coded` has been filled, write the values that it shows into the window `pixels`."""
        colours, at = picked(self.coded, ~self.hidden | target).astype(np.int16), where(~self.hidden | target)
        labels, least = np.zeros(target.shape, np.uint8), np.full(target.shape, np.iinfo(np.int16).max, np.int16)
        for label, code in enumerate(CODES[: len(self.values)]):
            distance = np.maximum.reduce(np.abs(colours - code).T)
            closer = distance < least[at]
            labels[at[0][closer], at[1][closer]], least[at[0][closer], at[1][closer]] = label, distance[closer]
        if len(self.values) > 2:
            labels = labels.ravel()[nearest(least > SURE)]
        pixels[target] = self.values[labels[target]]


def _is_flat(pixels: np.ndarray, unknown: np.ndarray) -> bool:
    if min(unknown.shape) < 2:
        return False
    places = np.arange(0, unknown.size, unknown.size // SAMPLES | 1)
    rows, cols = (
        axis.clip(max=side - 2) for axis, side in zip(np.divmod(places, unknown.shape[1]), unknown.shape, strict=True)
    )
    seen = ~(unknown[rows, cols] | unknown[rows + 1, cols] | unknown[rows, cols + 1])
    rows, cols = rows[seen], cols[seen]
    same = [(pixels[rows, cols] == pixels[there]).all(1) for there in ((rows + 1, cols), (rows, cols + 1))]
    return bool(seen.any() and np.mean(same) >= FLAT)


def _are_classes(values: np.ndarray, labels: np.ndarray) -> bool:
    count, joined, steps = len(values), np.ones(labels.shape, bool), []
    for plane, beside in ((labels, joined), (labels.T, joined.T)):
        here, there = plane[:, :-1], plane[:, 1:]
        beside[:, :-1] &= (here == there) | (there < 0)
        border = (here != there) & (here >= 0) & (there >= 0)
        steps.append(np.abs(values[here[border]].astype(float) - values[there[border]]).max(1))
    known, step = labels >= 0, np.concatenate(steps)
    solid = np.bincount(labels[known], joined[known], count) >= PATCHY * np.bincount(labels[known], minlength=count)
    ramp = count >= RAMP_VALUES and len(step) and np.mean(np.rint(step / step.min()) == 1) >= RAMP
    return bool((count <= FEW or solid.mean() >= SOLID) and not ramp)
