"""A matte from aligned pictures that bear it, after Dekel et al., "On the Effectiveness of Visible Watermarks", 2017.

Two neighbouring pixels of a photograph are mostly alike. So over the pictures, the step between two neighbours lies on
a line against their level: its slope tells the change in alpha, and its height the change in colour. Both are fitted
robustly for every pair, and then integrated from the clear surroundings inwards.
"""

from typing import NamedTuple

import cv2
import numpy as np

from unhole.geometry import components, dilate
from unhole.pixels import LUMA

SCALES = np.array([24, 12, 6, 4, 3, 3], np.float32) / 255  # of the residuals that count, round by round
CHUNK = 8192  # pairs fitted at a time
CHANCE = 14  # a pair's squared score up to which it is probably flat
FLATNESS = 12  # how much more a flat pair weighs, since overlays are mostly of even colours
LARGE = 60_000  # pixels: an enclosed area with no shared edge that is larger has one value throughout


class Steps(NamedTuple):
    """For each pair of neighbours."""

    slope: np.ndarray  # the change in log(1 - alpha)
    slope_weight: np.ndarray
    first: np.ndarray  # the two pixels' typical colours
    second: np.ndarray
    weight: np.ndarray


def matte_of(crops: np.ndarray, seen: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """From K×H×W×3 levels, the K×H×W mask of what lies inside each picture, and an H×W mask round the shared edges."""
    shape, visible = edges.shape, seen.mean(0) > 0.3
    nodes = _nodes(dilate(edges, 3), visible).ravel()
    index = np.arange(nodes.size).reshape(shape)
    p, q = np.hstack([(index[:, :-1].ravel(), index[:, 1:].ravel()), (index[:-1].ravel(), index[1:].ravel())])
    p, q = (end[(nodes[p] != nodes[q]) & (nodes[p] >= 0) & (nodes[q] >= 0)] for end in (p, q))
    if not len(p):
        return np.zeros((*shape, 4), np.float32)
    pixels, inside = crops.reshape(len(crops), -1, 3), seen.reshape(len(crops), -1)
    chunks = (_fitted(pixels, inside, p[at : at + CHUNK], q[at : at + CHUNK]) for at in range(0, len(p), CHUNK))
    steps = Steps(*map(np.concatenate, zip(*chunks, strict=True)))

    score = ((steps.second - steps.first) ** 2).mean(1) * steps.weight + steps.slope**2 * steps.slope_weight
    busy = np.zeros(nodes.size, bool)
    busy[p[score > 3 * CHANCE]] = busy[q[score > 3 * CHANCE]] = True
    real = np.where(busy[p] | busy[q], 1, score**2 / (score**2 + CHANCE**2))
    firmness = 1 + FLATNESS * (1 - real)

    ends = nodes[p], nodes[q]
    logs = _integrated(*ends, (steps.slope * real)[:, None], steps.slope_weight * firmness)[nodes.clip(0)]
    clear = np.exp(logs.clip(-3, 0.2))
    rise = (steps.second / clear[q] - steps.first / clear[p]) * real[:, None]
    rise += (1 - real[:, None]) * (1 / clear[q] - 1 / clear[p]) * steps.first
    added = clear * _integrated(*ends, rise, steps.weight * firmness * (clear[p] * clear[q])[:, 0])[nodes.clip(0)]
    return _tidied(added.reshape(*shape, 3), 1 - clear.reshape(*shape, 1), crops, seen) * visible[..., None]


def _nodes(band: np.ndarray, visible: np.ndarray) -> np.ndarray:
    """Each pixel's unknown: 0 for the clear surroundings, and -1 beyond the pictures."""
    labels, _ = components(~band & visible)
    sizes = np.bincount(labels.ravel())
    sizes[0] = 0
    outer = np.setdiff1d(np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]]), [0])
    ground = np.isin(labels, outer if len(outer) else np.argsort(sizes)[-1:]) & (labels > 0)
    own = np.arange(labels.size).reshape(labels.shape) + len(sizes)
    names = np.where(ground, 0, np.where(sizes[labels] > LARGE, labels, own))
    nodes = np.full(labels.shape, -1)
    nodes[visible] = np.unique(np.append(names[visible], 0), return_inverse=True)[1][:-1]
    return nodes


def _fitted(pixels: np.ndarray, seen: np.ndarray, p: np.ndarray, q: np.ndarray) -> Steps:
    """The level is the mean of the two pixels: against either one alone, texture would pass for a slope."""
    first, second = (pixels.take(end, 1) * np.float32(1 / 255) for end in (p, q))
    step, level, known = (
        (second - first) @ LUMA,
        (second + first) @ LUMA / 2,
        (seen[:, p] & seen[:, q]) + np.float32(1e-4),
    )
    residual = step - np.median(step, 0)
    for scale in SCALES:
        weights = known / (scale**2 + residual**2)
        weight = weights.sum(0)
        spread, rest = (values - (weights * values).sum(0) / weight for values in (level, step))
        slope_weight = (weights * spread**2).sum(0) + 10
        slope = (weights * spread * rest).sum(0) / slope_weight
        residual = rest - slope * spread
    first, second = (np.einsum("kn,knc->nc", weights / weight, end) for end in (first, second))
    return Steps(2 * np.arctanh(slope.clip(-1.8, 1.8) / 2), slope_weight, first, second, weight)


def _integrated(p: np.ndarray, q: np.ndarray, rise: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The values at nodes, with 0 at the first, whose differences best match `rise`."""
    from scipy import sparse  # slow to import, and every call would pay for it
    from scipy.sparse.linalg import splu

    rows, count = np.tile(np.arange(len(p)), 2), max(p.max(), q.max()) + 1
    difference = sparse.csc_array((np.repeat([-1.0, 1.0], len(p)), (rows, np.append(p, q))), (len(p), count))[:, 1:]
    weighted = difference.T * (weight / np.median(weight))
    system = sparse.csc_array(weighted @ difference + 1e-7 * sparse.eye_array(count - 1))
    solver = splu(system, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
    return np.pad(solver.solve(weighted @ rise), [(1, 1), (0, 0)])


def _tidied(added: np.ndarray, alpha: np.ndarray, crops: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """A matte that a colour and an alpha can make. What it does to the typical picture is best known, and is kept."""
    mean = np.einsum("khw,khwc->hwc", seen, crops, dtype=np.float32) / (255 * seen.sum(0).clip(1)[..., None])
    under = cv2.blur(((mean - added) / (1 - alpha)).clip(0.05, 0.95), (5, 5))
    shift = added - alpha * under
    least = np.maximum(shift / (1 - under), -shift / under)
    needed = cv2.blur(least.max(2), (3, 3))
    marked = dilate((needed > 0.02) | (cv2.blur(alpha[..., 0], (3, 3)) > 0.06), 1)
    labels, _ = components(marked)
    masses = np.bincount(labels[marked], needed[marked], labels.max() + 1)
    marked &= (masses > 0.1 * np.bincount(labels.ravel()) * needed.max())[labels] | (masses > 0.05 * masses.max())[
        labels
    ]
    alpha = np.maximum(alpha, np.maximum(least @ LUMA, least.max(2) - 0.02)[..., None]).clip(0, 1)
    alpha[_never_vary(crops, seen) & (alpha[..., 0] > 0.4)] = 1
    added = np.where(alpha == 1, mean, shift + alpha * under)
    return (np.dstack([added.clip(0, alpha), alpha]) * marked[..., None]).astype(np.float32)


def variation(crops: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """H×W: by how many levels the pictures typically differ. Their overall brightness is not counted."""
    greys = np.stack([cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY) for crop in crops])
    middle = np.sort(np.where(seen, greys, 255), 0)
    count = seen.sum(0)
    low, high = (np.take_along_axis(middle, (count * share).astype(int)[None], 0)[0] for share in (0.2, 0.8))
    return high.astype(np.float32) - low


def _never_vary(crops: np.ndarray, seen: np.ndarray) -> np.ndarray:
    spread = variation(crops, seen)
    return spread < 0.1 * np.percentile(spread, 90)
