"""V. Kolmogorov's sequential tree-reweighted message passing (2006), for labels on part of a grid."""

import numpy as np

from unhole.kernels import kernel
from unhole.methods.smooth.nodes import DOWN, LEFT, RIGHT, UP


def best_labels(links: np.ndarray, own: np.ndarray, pairs: np.ndarray, sweeps: int) -> np.ndarray:
    """A label for each node, of least total cost on a chain and nearly so on a grid.

    `links` are those of `Nodes`. `own` is N×L float32. `pairs[i, 0, a, b]` is the cost of label a at node i beside
    label b on its right, and `pairs[i, 1]` likewise for the node below.
    """
    present = links != np.arange(len(links))[:, None]
    chains = np.maximum(present[:, [LEFT, UP]].sum(1), present[:, [RIGHT, DOWN]].sum(1)).clip(1)
    labels, inbox = np.zeros(len(own), np.int64), np.zeros((len(own), 4, own.shape[1]), np.float32)
    _pass(links, own, pairs, (1 / chains).astype(np.float32), int(sweeps), inbox, np.empty_like(own[0]), labels)
    return labels


@kernel
def _pass(
    links: np.ndarray, own: np.ndarray, pairs: np.ndarray, shares: np.ndarray, sweeps: int,
    inbox: np.ndarray, belief: np.ndarray, labels: np.ndarray,
) -> None:  # fmt: skip
    count, choices = own.shape
    for turn in range(2 * sweeps):
        forwards = turn % 2 == 0
        for n in range(count):
            i = n if forwards else count - 1 - n
            for a in range(choices):
                belief[a] = shares[i] * (own[i, a] + inbox[i, 0, a] + inbox[i, 1, a] + inbox[i, 2, a] + inbox[i, 3, a])
            for axis in range(2):
                side = 2 * axis + forwards  # the side opposite is side ^ 1
                j, lowest = links[i, side], np.float32(np.inf)
                for b in range(choices if j != i else 0):
                    least = np.float32(np.inf)
                    for a in range(choices):
                        pair = pairs[i, axis, a, b] if forwards else pairs[j, axis, b, a]
                        least = min(least, belief[a] - inbox[i, side, a] + pair)
                    inbox[j, side ^ 1, b], lowest = least, min(lowest, least)
                for b in range(choices if j != i else 0):
                    inbox[j, side ^ 1, b] -= lowest
    for i in range(count):  # each node is chosen given those before it
        lowest = np.float32(np.inf)
        for a in range(choices):
            cost = own[i, a] + inbox[i, RIGHT, a] + inbox[i, DOWN, a]
            for axis in range(2):
                j = links[i, 2 * axis]
                cost += pairs[j, axis, labels[j], a] * np.float32(j != i)
            if cost < lowest:
                labels[i], lowest = a, cost
