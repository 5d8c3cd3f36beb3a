"""Take the noise out of an estimated matte, if it is of one colour and one alpha, as most logos are."""

import numpy as np

from unhole.geometry import dilate

ALIKE, SHARE = 0.15, 0.85  # this share of the inside must be within so much of its median, relative to alpha
CLEAR = 0.13  # of that alpha: surroundings that typically have less bear no shadow or glow


def evened(matte: np.ndarray) -> np.ndarray:
    """Its soft edges keep their coverage. Any other matte is returned as it is."""
    alpha = matte[..., 3]
    rough = np.percentile(alpha[alpha > 0], 90)
    solid = alpha > 0.5 * rough
    inside, near = ~dilate(~solid, 1), dilate(solid, 2)
    if np.count_nonzero(inside) < 0.25 * np.count_nonzero(solid):
        return matte
    level = np.median(matte[inside], 0)
    alike = np.abs(matte - level).max(2) < ALIKE * level[3]
    ring = dilate(solid, 4) & ~near
    if alike[inside].mean() < SHARE or not ring.any() or np.median(alpha[ring]) > CLEAR * level[3]:
        return matte
    if np.count_nonzero(~near & (alpha > 2.5 * CLEAR * level[3])) > 0.05 * np.count_nonzero(solid):
        return matte  # it has a fainter part too
    # What it does to a middle grey is better known than its alpha, unless it is such a grey itself.
    shift, full = matte[..., :3] - 0.45 * matte[..., 3:], level[:3] - 0.45 * level[3]
    cover = shift @ full / (full @ full) if np.abs(full).max() > 0.25 * level[3] else alpha / level[3]
    cover = np.where(~dilate(~solid, 2) & dilate(alike, 1), 1, cover.clip(0, min(1.1, 1 / level[3]))) * near
    other = inside & (np.abs(matte - level).max(2) > 2 * ALIKE * level[3]) | ~near & (alpha > 2.5 * CLEAR * level[3])
    other = dilate(~dilate(~other, 1), 4)  # a small part of another colour, which is more than a speck
    return np.where(other[..., None], matte, cover[..., None] * level).astype(np.float32)
