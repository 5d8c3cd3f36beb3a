"""Canny's edge detector for a picture with a hole, whose outline must give no edge."""

import cv2
import numpy as np

from unhole.geometry import dilate

GREY = (0.2125, 0.7154, 0.0721)
SIGMA, LOW, HIGH = 2.0, 0.1, 0.2  # the thresholds are on Sobel's unscaled gradient, as in scikit-image
UNITS = 4096  # OpenCV takes gradients as 16-bit integers


def canny(image: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """The H×W boolean edges of an RGB image from 0 to 1. What lies in the hole is never read."""

    def blur(plane: np.ndarray) -> np.ndarray:
        return cv2.GaussianBlur(plane, (0, 0), SIGMA, borderType=cv2.BORDER_CONSTANT)

    grey = np.where(hole, np.float32(0), cv2.transform(image, np.array([GREY])))
    smooth = blur(grey) / np.maximum(blur((~hole).astype(np.float32)), 1e-6)
    near = dilate(~hole, 2)  # the blur carries on this far, so that the rim is no ridge of the gradient
    dx, dy = ((UNITS * cv2.Sobel(smooth, -1, x, 1 - x) * near).astype(np.int16) for x in (1, 0))
    return (cv2.Canny(dx, dy, LOW * UNITS, HIGH * UNITS, L2gradient=True) > 0) & ~dilate(hole, 1)
