"""What patches are compared on: four bytes a pixel, whatever the picture's depth and channels."""

import cv2
import numpy as np

from unhole.pixels import channel_mean


def exposure(image: np.ndarray) -> tuple[float, float]:
    """The gain and offset that spread an image over most of a byte, however dark or flat it is."""
    low, high = float(image.min()), float(image.max())
    gain = 200 / max(high - low, 1e-4)
    return gain, 28 - gain * low


def describe(image: np.ndarray, grain: np.ndarray | int, gain: float, offset: float) -> np.ndarray:
    """H×W×4 uint8: any number of channels folded into three, and the amount of texture."""
    count = image.shape[2]
    if count not in (1, 3):
        image = np.dstack([channel_mean(image[..., k % count :: 3]) for k in range(3)])
    colours = cv2.convertScaleAbs(image, alpha=gain, beta=offset)
    features = cv2.cvtColor(colours, cv2.COLOR_GRAY2RGBA if count == 1 else cv2.COLOR_RGB2RGBA)
    features[..., 3] = grain
    return features
