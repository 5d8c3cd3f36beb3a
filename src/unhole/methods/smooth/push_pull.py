"""Scattered-data interpolation on a pyramid (Gortler et al. 1996): rougher than a harmonic fill, and far cheaper."""

import cv2
import numpy as np

from unhole.pixels import resize


def push_pull(image: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """An H×W×C float32 image, kept where the H×W weight is 1, replaced from nearby where it is 0, and mixed between."""
    weight = weight.astype(np.float32)[..., None]
    levels = [(image * weight, weight)]
    while weight.size > 1:
        shape = (-(-weight.shape[0] // 2), -(-weight.shape[1] // 2))
        weighted, weight = (resize(part, shape) for part in levels[-1])
        levels.append((weighted, weight))
    weighted, weight = levels.pop()
    fill = weighted / np.maximum(weight, 1e-12)
    for index, (weighted, weight) in reversed(list(enumerate(levels))):
        trust = np.minimum(2 * weight, 1) if index else weight
        fill = weighted * (trust / np.maximum(weight, 1e-12)) + (1 - trust) * resize(
            fill, weight.shape, cv2.INTER_LINEAR
        )
    return fill
