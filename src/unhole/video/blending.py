"""Join what the past and the future saw of a hole, judged and corrected by the ring round it, whose truth is known."""

from typing import NamedTuple

import cv2
import numpy as np

from unhole.geometry import Box
from unhole.kernels import kernel
from unhole.methods.smooth.push_pull import push_pull

FLOOR = 0.008  # of the range of values: an error that nobody sees
DOUBT = 0.6, 1.2  # errors, as shares of the ring's own contrast, at which trust starts to fall, and is gone
SMOOTHING = 5  # nodes over which errors are averaged


class Layer(NamedTuple):
    values: np.ndarray  # N×C
    weight: np.ndarray  # N; 0 where it has no value


class Blend(NamedTuple):
    values: np.ndarray  # N×C; a smooth fill where nothing is trusted
    trust: np.ndarray  # N, from 0 to 1
    smooth: np.ndarray  # N×C: the ring, continued inwards
    error: np.ndarray  # N: that of the layers in the ring nearby, in units of the least that is seen


class Grid:
    """Smooth fields over a hole, from values at some of its N×2 places."""

    def __init__(self, places: np.ndarray, box: Box, cell: int) -> None:
        self.nodes = ((places - np.array([box.left, box.top], np.int32)) / np.float32(cell)).astype(np.float32)
        self.shape = box.shape[0] // cell + 2, box.shape[1] // cell + 2

    def spread(self, which: np.ndarray, values: np.ndarray, smoothing: int = 1) -> np.ndarray:
        """The field that has these values at the places with these numbers."""
        sums: np.ndarray = np.zeros((*self.shape, values.shape[1]), np.float32)
        counts: np.ndarray = np.zeros(self.shape, np.float32)
        _splat(self.nodes, which, np.ascontiguousarray(values, np.float32), sums, counts)
        if smoothing > 1:
            size = smoothing, smoothing
            sums, counts = cv2.blur(sums, size).reshape(sums.shape), cv2.blur(counts, size)
        return push_pull(sums / np.maximum(counts, 1e-3)[..., None], np.minimum(counts, 1))

    def read(self, field: np.ndarray, which: np.ndarray | None = None) -> np.ndarray:
        nodes = self.nodes if which is None else self.nodes[which]
        _gather(nodes, np.ascontiguousarray(field), out := np.empty((len(nodes), field.shape[2]), np.float32))
        return out


def blend(grid: Grid, ring: np.ndarray, truth: np.ndarray, layers: list[Layer], span: float) -> Blend:
    """`ring` holds the numbers of the places whose `truth` is known, and `span` is the range of a picture's values."""
    floor = FLOOR * span
    field = grid.spread(ring, truth)
    smooth = grid.read(field)
    total, weights = np.zeros_like(smooth), np.zeros((len(smooth), 3), np.float32)
    detail = _size(truth - grid.read(_blurred(field), ring))
    for values, weight in layers:
        if not weight.any():
            continue
        seen = weight.take(ring) > 0
        misses = (truth - values.take(ring, 0))[seen]
        offsets = grid.spread(ring[seen], misses)
        rest = _size(misses - grid.read(_blurred(offsets), ring[seen])) + _size(misses) / 4
        errors = grid.spread(ring[seen], np.column_stack([rest, detail[seen]]), SMOOTHING)
        _add(values, weight, grid.read(np.dstack([offsets, errors])), floor, total, weights)
    trust = np.zeros(len(smooth), np.float32)
    _finish(total, weights, smooth, *DOUBT, trust)
    return Blend(total, trust, smooth, weights[:, 2] / (weights[:, 0] + np.float32(1e-30)))


def misfit(grid: Grid, ring: np.ndarray, misses: np.ndarray, span: float) -> tuple[np.ndarray, np.ndarray]:
    """Differences in the ring, continued to every place: N×C offsets, and their N sizes in the units of an error."""
    fields = grid.read(grid.spread(ring, np.column_stack([misses, _size(misses)]), 3))
    return fields[:, :-1], fields[:, -1] / np.float32(FLOOR * span)


def _blurred(field: np.ndarray) -> np.ndarray:
    return cv2.blur(field, (SMOOTHING, SMOOTHING)).reshape(field.shape)


def _size(differences: np.ndarray) -> np.ndarray:
    return np.einsum("nc->n", np.abs(differences)) / np.float32(differences.shape[1])


@kernel
def _splat(nodes: np.ndarray, which: np.ndarray, values: np.ndarray, sums: np.ndarray, counts: np.ndarray) -> None:
    for k in range(len(which)):
        i, j = int(nodes[which[k], 1] + 0.5), int(nodes[which[k], 0] + 0.5)
        counts[i, j] += 1
        for c in range(values.shape[1]):
            sums[i, j, c] += values[k, c]


@kernel
def _gather(nodes: np.ndarray, field: np.ndarray, out: np.ndarray) -> None:
    one = np.uint64(1)
    for n in range(len(nodes)):
        i, j = np.uint64(nodes[n, 1]), np.uint64(nodes[n, 0])
        y, x = nodes[n, 1] - np.float32(i), nodes[n, 0] - np.float32(j)
        for c in range(field.shape[2]):
            upper = field[i, j, c] + x * (field[i, j + one, c] - field[i, j, c])
            lower = field[i + one, j, c] + x * (field[i + one, j + one, c] - field[i + one, j, c])
            out[n, c] = upper + y * (lower - upper)


@kernel
def _add(
    values: np.ndarray, weight: np.ndarray, fields: np.ndarray, floor: float, total: np.ndarray, weights: np.ndarray
) -> None:
    """`fields` holds each channel's offset, the error and the contrast. `weights` sums the weight, doubt and error."""
    channels = values.shape[1]
    for n in range(len(values)):
        if weight[n] > 0:
            error, contrast = fields[n, channels] / floor, fields[n, channels + 1] / floor
            share = weight[n] / (1 + error) ** 2
            weights[n, 0] += share
            weights[n, 1] += share * error / (2 + contrast)
            weights[n, 2] += share * error
            for c in range(channels):
                total[n, c] += share * (values[n, c] + fields[n, c])


@kernel
def _finish(
    total: np.ndarray, weights: np.ndarray, smooth: np.ndarray, low: float, high: float, trust: np.ndarray
) -> None:
    for n in range(len(total)):
        share = 0.0
        if weights[n, 0] > 0:
            trust[n] = min(max((high - weights[n, 1] / weights[n, 0]) / (high - low), 0), 1)
            share = trust[n] / weights[n, 0]
        for c in range(total.shape[1]):
            total[n, c] = share * total[n, c] + (1 - trust[n]) * smooth[n, c]
