"""Arithmetic on H×W×C images. NumPy broadcasts along a short last axis very slowly; these do not."""

import cv2
import numpy as np

from unhole.geometry import Box

LUMA = np.array([0.299, 0.587, 0.114], np.float32)  # of red, green and blue, as in JPEG
VISIBLE_LEVELS = 400  # that can be told apart in a window's range
WIDEST_BLUR = 3.0  # sigma, in pixels


def resize(image: np.ndarray, shape: tuple[int, ...], interpolation: int = cv2.INTER_AREA) -> np.ndarray:
    """`cv2.resize`, in rows and columns, for any number of channels, and keeping their axis."""
    if image.ndim == 3 and image.shape[2] > 4:
        return np.dstack([resize(image[..., i : i + 4], shape, interpolation) for i in range(0, image.shape[2], 4)])
    return cv2.resize(image, (shape[1], shape[0]), interpolation=interpolation).reshape(*shape[:2], *image.shape[2:])


def blurred(image: np.ndarray, sigma: float) -> np.ndarray:
    """A Gaussian blur that keeps the channels' axis. A wide one is made on a smaller copy."""
    if sigma <= WIDEST_BLUR:
        return cv2.GaussianBlur(image, (0, 0), sigma).reshape(image.shape)
    return resize(blurred(resize(image, reduced(image.shape, sigma / 2)), 2), image.shape, cv2.INTER_LINEAR)


def reduced(shape: tuple[int, ...], factor: float) -> tuple[int, int]:
    """Rows and columns, so many times fewer."""
    return max(1, round(shape[0] / factor)), max(1, round(shape[1] / factor))


def enlarged(small: np.ndarray, shape: tuple[int, ...], box: Box, interpolation: int = cv2.INTER_LINEAR) -> np.ndarray:
    """A box of `resize(small, shape)`, without the rest of it."""
    if small.ndim == 3 and small.shape[2] > 4:
        parts = (small[..., i : i + 4] for i in range(0, small.shape[2], 4))
        return np.dstack([enlarged(part, shape, box, interpolation) for part in parts])
    down, across = small.shape[0] / shape[0], small.shape[1] / shape[1]
    places = np.array([[across, 0, (box.left + 0.5) * across - 0.5], [0, down, (box.top + 0.5) * down - 0.5]])
    flags = interpolation | cv2.WARP_INVERSE_MAP
    part = cv2.warpAffine(small, places, box.shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return part.reshape(*box.shape, *small.shape[2:])


def sampled(image: np.ndarray, x: np.ndarray, y: np.ndarray, interpolation: int = cv2.INTER_LANCZOS4) -> np.ndarray:
    """An H×W×C image's values between its pixels; by default nearly as sharp as they are."""
    parts = (np.ascontiguousarray(image[..., i : i + 4]) for i in range(0, image.shape[2], 4))
    return np.dstack([cv2.remap(part, x, y, interpolation, borderMode=cv2.BORDER_REFLECT) for part in parts])


def touched(mask: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """A mask at a smaller size, true wherever it covers a true pixel that shows at all."""
    return resize(mask.view(np.uint8) * np.uint8(255), shape) > 0


def put(target: np.ndarray, source: np.ndarray | float, mask: np.ndarray) -> None:
    """Copy an image, or one value, into `target` where the H×W mask is true."""
    if not mask.size:
        return
    if np.ndim(source) < 2:
        source = np.tile(np.broadcast_to(source, target.shape[2]).astype(target.dtype), (target.shape[1], 1))
    np.copyto(target, source, casting="unsafe", where=_spread(mask.view(np.uint8), target.shape[2]).view(bool))


def picked(image: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """`image[mask]`."""
    return _cells(np.ascontiguousarray(image))[mask].view(image.dtype).reshape(-1, image.shape[2])


def put_back(image: np.ndarray, mask: np.ndarray, values: np.ndarray) -> None:
    """`image[mask] = values`, for an image whose channels lie side by side in memory."""
    _cells(image)[mask] = _cells(np.ascontiguousarray(values, image.dtype))


def _cells(values: np.ndarray) -> np.ndarray:
    """With each pixel as one item, so that a mask copies whole runs of them."""
    return values.view(f"V{values.shape[-1] * values.itemsize}")[..., 0]


def times(image: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """An image times an H×W float32 weight."""
    return image * _spread(weight, image.shape[2])


def channel_mean(image: np.ndarray) -> np.ndarray:
    total = image[..., 0].copy()
    for channel in range(1, image.shape[-1]):
        total += image[..., channel]
    total *= 1 / image.shape[-1]
    return total


def sample(image: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Some thousands of the pixels where the mask is true, evenly spread, as N×C."""
    every = np.count_nonzero(mask) // 4096 | 1
    places = np.flatnonzero(mask.ravel()[::every]) * every
    return image[np.divmod(places if len(places) else np.flatnonzero(mask), mask.shape[1])]


def least_visible(values: np.ndarray, step: float) -> float:
    """The least difference that shows among some values, of a type whose neighbouring values are `step` apart."""
    return max(step, float(np.ptp(values)) / VISIBLE_LEVELS, 1e-6)


def contrast_of(image: np.ndarray, mask: np.ndarray) -> float:
    """The widest range of any channel where the mask is true, and never quite zero."""
    low, high = _extremes(image, mask)
    return max(float((high - low).max()), 1e-6)


def within_known(image: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """An image with each channel clipped to the range that it has outside the hole."""
    low, high = (np.tile(limit, (image.shape[1], 1)) for limit in _extremes(image, ~hole))
    return image.clip(low, high)


def _extremes(image: np.ndarray, mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    pairs = [cv2.minMaxLoc(image[..., c], mask.view(np.uint8))[:2] for c in range(image.shape[2])]
    low, high = np.array(pairs, image.dtype).T
    return low, high


def _spread(plane: np.ndarray, channels: int) -> np.ndarray:
    return cv2.cvtColor(plane, cv2.COLOR_GRAY2RGB) if channels == 3 else np.dstack([plane] * channels)
