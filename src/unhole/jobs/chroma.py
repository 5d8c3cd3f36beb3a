"""Take colour from brightness, and put it back. Brightness is JPEG's Y, and chroma its Cb and Cr, from -0.5 to 0.5."""

import cv2
import numpy as np

from unhole.pixels import LUMA, times

TO_YCC = np.vstack([LUMA, (np.eye(3)[2] - LUMA) / 1.772, (np.eye(3)[0] - LUMA) / 1.402]).astype(np.float32)
FROM_CHROMA = np.linalg.inv(TO_YCC)[:, 1:]


def split(rgb: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """H×W brightness and H×W×2 chroma."""
    return cv2.transform(rgb, TO_YCC[:1]), cv2.transform(rgb, TO_YCC[1:])


def joined(luma: np.ndarray, chroma: np.ndarray) -> np.ndarray:
    """RGB of exactly this brightness. A colour that would leave 0 to 1 is paled, since clipping would darken it."""
    offsets = cv2.transform(chroma, FROM_CHROMA)
    red, green, blue = cv2.split(offsets)
    above, below = cv2.max(cv2.max(red, green), blue), -cv2.min(cv2.min(red, green), blue)
    room = cv2.min((1 - luma) / np.maximum(above, 1e-9), luma / np.maximum(below, 1e-9))
    return times(offsets, room.clip(0, 1, out=room)) + cv2.merge([luma] * 3)
