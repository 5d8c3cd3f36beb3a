"""Load networks and compiled loops before the work that is timed, or waited for."""

from collections.abc import Callable

import cv2
import numpy as np

from unhole.pixels import resize


def warm_up(fill: Callable[[np.ndarray, np.ndarray], object], side: int = 96) -> None:
    """Call `fill(image, hole)` on uint8 RGB noise. The steps that only large holes get need a `side` of about 600."""
    noise = np.random.default_rng(0).integers(0, 256, (side // 8, side // 8, 3), np.uint8)
    hole = np.zeros((side, side), bool)
    hole[side // 3 : -side // 3, side // 3 : -side // 3] = True
    fill(resize(noise, hole.shape, cv2.INTER_CUBIC), hole)
