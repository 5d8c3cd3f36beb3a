"""Arithmetic on H×W×C images. NumPy broadcasts along a short last axis very slowly; these do not."""

import cv2
import numpy as np

LUMA = np.array([0.299, 0.587, 0.114], np.float32)  # of red, green and blue, as in JPEG


def resize(image: np.ndarray, shape: tuple[int, ...], interpolation: int = cv2.INTER_AREA) -> np.ndarray:
    """`cv2.resize`, in rows and columns, for any number of channels, and keeping their axis."""
    if image.ndim == 3 and image.shape[2] > 4:
        return np.dstack([resize(image[..., i : i + 4], shape, interpolation) for i in range(0, image.shape[2], 4)])
    return cv2.resize(image, (shape[1], shape[0]), interpolation=interpolation).reshape(*shape[:2], *image.shape[2:])


def put(target: np.ndarray, source: np.ndarray | float, mask: np.ndarray) -> None:
    """Copy an image, or one value, into `target` where the H×W mask is true."""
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
