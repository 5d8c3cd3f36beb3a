"""Fill a hole in a map so that it agrees with a picture that is already filled.

A gain or a depth goes with what is shown. So each place in the hole takes the values of the places nearby that look
most like it, and what then differs along the rim is spread smoothly over the hole.
"""

import cv2
import numpy as np
from scipy.spatial import cKDTree

from unhole.geometry import Box, dilate, where
from unhole.pixels import LUMA, resize

AREA = 384**2  # places are compared at no more than this size
SAMPLES, NEIGHBOURS = 20_000, 12
RIM = 2


def fill_map(values: np.ndarray, hole: np.ndarray, guide: np.ndarray, *, reach: float) -> np.ndarray:
    """A copy of H×W×C integers with the hole filled. The guide is 8-bit, grey or RGB, of the same size.

    To lie as far away as the hole is deep counts as much as to differ in colour by `reach`, out of 1.
    """
    box = Box.around(hole)
    window = box.grown(16 + max(box.shape) // 2, hole.shape).slices
    result = values.copy()
    hole, shown = np.ascontiguousarray(hole[window]), guide[window].astype(np.float32) / 255
    known = np.where(hole[..., None], 0, values[window]).astype(np.float32)
    guess = _guess(known, hole, shown, reach)
    guess += _spread(known - guess, (dilate(hole, RIM) & ~hole).astype(np.float32))
    low, high = known[~hole].min(axis=0), known[~hole].max(axis=0)
    result[window][hole] = np.rint(guess[hole].clip(low, high))
    return result


def _guess(known: np.ndarray, hole: np.ndarray, guide: np.ndarray, reach: float) -> np.ndarray:
    """The map as the guide suggests it, in the hole and on its rim."""
    scale = min(1, (AREA / hole.size) ** 0.5)
    shape = max(1, round(hole.shape[0] * scale)), max(1, round(hole.shape[1] * scale))
    weight = resize((~hole).astype(np.float32), shape)
    small, shown = _spread(resize(known, shape) / weight.clip(1e-6)[..., None], weight), resize(guide, shape)
    wanted = dilate(weight < 0.999, RIM)
    if wanted.all():
        return resize(small, hole.shape, cv2.INTER_LINEAR)

    distance = cv2.distanceTransform(wanted.view(np.uint8), cv2.DIST_L2, 3)
    places = np.moveaxis(np.indices(shape, np.float32), 0, 2) * (reach / max(float(distance.max()), 8))
    looks = np.dstack([shown, _blurred(shown, 2), places])
    ys, xs = where(~wanted)
    step = 1 + len(ys) // SAMPLES
    ys, xs = ys[::step], xs[::step]
    ranks = range(1, min(NEIGHBOURS, len(ys)) + 1)
    apart, nearest = cKDTree(looks[ys, xs]).query(looks[wanted], ranks, eps=1)
    shares = 1 / (apart**2 + 1e-4)
    small[wanted] = np.einsum("nk,nkc->nc", shares / shares.sum(axis=1, keepdims=True), small[ys, xs][nearest])
    return small if scale == 1 else _enlarged(small, _grey(shown), _grey(guide))


def _enlarged(small: np.ndarray, shown: np.ndarray, guide: np.ndarray) -> np.ndarray:
    """With the guide's edges, as in He and Sun's fast guided filter."""
    mean, level = _blurred(shown, 1), _blurred(small, 1)
    slope = (_blurred(shown * small, 1) - mean * level) / (_blurred(shown * shown, 1) - mean * mean + 1e-3)
    slope, offset = (resize(part, guide.shape, cv2.INTER_LINEAR) for part in (slope, small - slope * shown))
    return slope * guide + offset


def _spread(values: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Values where their weight is 1, and a smooth continuation of them where it is 0."""
    if max(weight.shape) == 1:
        return values
    half = (weight.shape[0] + 1) // 2, (weight.shape[1] + 1) // 2
    pooled = resize(weight, half)
    coarse = _spread(resize(values * weight[..., None], half) / pooled.clip(1e-9)[..., None], (4 * pooled).clip(max=1))
    smooth = resize(_blurred(coarse, 0.6), weight.shape, cv2.INTER_LINEAR)
    return smooth + (values - smooth) * weight[..., None]


def _blurred(image: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(image, (0, 0), sigma).reshape(image.shape)


def _grey(image: np.ndarray) -> np.ndarray:
    return image if image.shape[2] == 1 else np.einsum("ijc,c->ij", image, LUMA)[..., None]
