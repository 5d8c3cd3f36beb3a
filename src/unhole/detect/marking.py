"""Run a network that marks pixels."""

from collections.abc import Callable

import cv2
import numpy as np

from unhole.geometry import components, depth
from unhole.runtime.models import Model, as_input


def confirmed(scores: np.ndarray, likely: np.ndarray, sure: Callable[[np.ndarray], np.ndarray | float]) -> np.ndarray:
    """The patches of `likely` in which some logit passes what `sure` asks of a patch of that mean depth."""
    labels, patches = components(likely)
    members, count = labels[likely], len(patches) + 1
    np.maximum.at(peaks := np.full(count, -np.inf, np.float32), members, scores[likely])
    depths = np.bincount(members, depth(likely)[likely], count) / np.bincount(members, minlength=count).clip(1)
    return (peaks > sure(depths))[labels]


def logits(network: Model, rgb: np.ndarray) -> np.ndarray:
    height, width = rgb.shape[:2]
    multiple = network.traits["multiple"]
    padded = cv2.copyMakeBorder(rgb, 0, -height % multiple, 0, -width % multiple, cv2.BORDER_REFLECT)
    return network.run({"image": as_input(padded * np.float32(1 / 255))})["marked"][0, 0, :height, :width]
