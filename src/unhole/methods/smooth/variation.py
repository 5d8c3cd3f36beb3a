"""The least total variation on a graph, by the preconditioned primal-dual method of Pock and Chambolle (2011).

The variation is the sum, over the nodes, of the length of the weighted differences to their links in all channels.
"""

import math

import numpy as np

from unhole.kernels import kernel
from unhole.methods.smooth.nodes import DOWN, RIGHT, Nodes


def grid(nodes: Nodes) -> tuple[np.ndarray, np.ndarray]:
    """The links and weights of ordinary total variation."""
    return nodes.links[:, [RIGHT, DOWN]], np.ones((len(nodes.links), 2), np.float32)


def minimise(
    values: np.ndarray, links: np.ndarray, weights: np.ndarray, fidelity: np.ndarray, pace: float, steps: int
) -> np.ndarray:
    """N×C float32 values with less variation, plus `fidelity` / 2 times each node's squared change.

    `links` and `weights` are N×K. Infinite fidelity holds a node still. `pace` is about how far a step moves a value.
    """
    load = weights.sum(1) + np.bincount(links.ravel(), weights.ravel(), len(values))
    primal, dual = pace / np.maximum(load, 1e-6), 1 / (2 * pace * np.maximum(weights.max(1), 1e-6))
    rates = np.column_stack([primal, dual, 1 / (1 + primal * fidelity)]).astype(np.float32)
    result, duals = values.copy(), np.zeros((*links.shape, values.shape[1]), np.float32)
    links, weights = np.ascontiguousarray(links, np.uint32), np.ascontiguousarray(weights, np.float32)
    _iterate(values, links, weights, rates, int(steps), result, values.copy(), np.zeros_like(values), duals)
    return result


@kernel
def _iterate(
    given: np.ndarray, links: np.ndarray, weights: np.ndarray, rates: np.ndarray, steps: int,
    values: np.ndarray, ahead: np.ndarray, flow: np.ndarray, duals: np.ndarray,
) -> None:  # fmt: skip
    count, degree, channels = duals.shape
    for _ in range(steps):
        for i in range(count):
            length = np.float32(0)
            for k in range(degree):
                other, rate = links[i, k], rates[i, 1] * weights[i, k]
                for c in range(channels):
                    duals[i, k, c] += rate * (ahead[other, c] - ahead[i, c])
                    length += duals[i, k, c] * duals[i, k, c]
            shrink = np.float32(1) / math.sqrt(max(length, np.float32(1)))
            for k in range(degree):
                other, weight = links[i, k], weights[i, k]
                for c in range(channels):
                    duals[i, k, c] = dual = duals[i, k, c] * shrink
                    flow[i, c] += weight * dual
                    flow[other, c] -= weight * dual
        for i in range(count):
            for c in range(channels):
                new = given[i, c] + rates[i, 2] * (values[i, c] + rates[i, 0] * flow[i, c] - given[i, c])
                ahead[i, c], values[i, c], flow[i, c] = new + new - values[i, c], new, 0
