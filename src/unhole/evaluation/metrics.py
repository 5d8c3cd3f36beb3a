"""PSNR, SSIM and mean L1 of RGB uint8 images, over the whole picture and over the hole alone."""

import cv2
import numpy as np

from unhole.geometry import Box

BEST_PSNR = 100.0  # dB, for identical images, so that means stay finite
RADIUS, SIGMA = 5, 1.5  # of SSIM's window
METHODS = {
    "psnr": f"From the mean squared error over RGB, for each picture; at most {BEST_PSNR:.0f}",
    "ssim": "Wang et al. 2004: an 11 × 11 Gaussian window of deviation 1.5, and the mean over RGB",
    "l1": "The mean absolute error over RGB, in per cent of the range",
}


def pixel_scores(result: np.ndarray, truth: np.ndarray, hole: np.ndarray) -> dict[str, float]:
    """For a result that differs only in the hole. The whole picture's SSIM counts only windows that lie inside it."""
    error = cv2.absdiff(result, truth)
    similarity, near = np.ones(hole.shape), Box.around(hole).grown(2 * RADIUS, hole.shape).slices
    similarity[near] = ssim_map(result[near], truth[near])
    scores = {}
    for suffix, errors, windows in (
        ("", error, similarity[RADIUS:-RADIUS, RADIUS:-RADIUS]),
        ("_hole", error[hole], similarity[hole]),
    ):
        square = np.square(errors, dtype=np.uint16).mean()
        scores["psnr" + suffix] = min(BEST_PSNR, 10 * float(np.log10(255**2 / max(square, 1e-10))))
        scores["ssim" + suffix] = float(windows.mean())
        scores["l1" + suffix] = float(errors.mean()) / 2.55
    return scores


def ssim_map(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """SSIM round each pixel (Wang et al. 2004): an 11 × 11 Gaussian window, population moments, the mean over RGB."""

    def local(plane: np.ndarray) -> np.ndarray:
        return cv2.GaussianBlur(plane, (2 * RADIUS + 1,) * 2, SIGMA, borderType=cv2.BORDER_REFLECT)

    total = np.zeros(a.shape[:2])
    for channel in range(3):
        x, y = a[..., channel] / 255, b[..., channel] / 255
        mean_x, mean_y = local(x), local(y)
        product, squares = mean_x * mean_y, mean_x**2 + mean_y**2
        covariance, variances = local(x * y) - product, local(x * x + y * y) - squares
        total += (2 * product + 0.01**2) * (2 * covariance + 0.03**2) / ((squares + 0.01**2) * (variances + 0.03**2))
    return total / 3
