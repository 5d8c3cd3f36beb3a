"""Make a sharp modern photograph look like an old print, and then like a scan of one. Pictures are RGB."""

import cv2
import numpy as np
from numpy.random import Generator

from unhole.pixels import LUMA, times


def aged(image: np.ndarray, rng: Generator) -> np.ndarray:
    """From uint8 to float32: perhaps enlarged, toned, faded and grainy."""
    height, width = image.shape[:2]
    if rng.random() < 0.55:
        zoom = 4 ** rng.random()
        part = image[: round(height / zoom), : round(width / zoom)]
        image = cv2.resize(part, (width, height), interpolation=cv2.INTER_CUBIC)
    picture = image / np.float32(255)
    if rng.random() < 0.25:
        picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.4, 1.2))
    colour = 0.0 if rng.random() < 0.65 else rng.uniform(0.3, 1.1)
    toning = rng.choice([0, 1, 1]) * (rng.uniform(0, 0.6) * np.array([0, 0.3, 1]) + rng.uniform(0, 0.05, 3))
    black, white = 0.3 * rng.random() ** 3, 1 - 0.35 * rng.random() ** 2
    mixing = (colour * np.eye(3) + (1 - colour) * np.tile(LUMA, (3, 1))) * (white - black)
    picture = cv2.transform(picture, np.column_stack([mixing, [black] * 3]) * (1 - toning)[:, None])
    return _grainy(picture, 0.05, rng)


def scanned(picture: np.ndarray, cover: np.ndarray, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Perhaps blurred, sharpened, noisy and compressed; and the share of each pixel that damage covers by then."""
    if rng.random() < 0.45:
        blur = 0.4 * 3 ** rng.random() ** 2
        picture, cover = (cv2.GaussianBlur(plane, (0, 0), blur) for plane in (picture, cover))
    picture = _grainy(picture, 0.03, rng)
    if rng.random() < 0.45:
        amount, radius = 0.5 * 6 ** rng.random(), rng.uniform(0.5, 1.1)
        picture = cv2.addWeighted(picture, 1 + amount, cv2.GaussianBlur(picture, (0, 0), radius), -amount, 0)
        cover = np.maximum(cover, min(amount / 2, 1) * cv2.GaussianBlur(cover, (0, 0), radius))  # its halo
    if rng.random() < 0.5:
        levels, quality = to_bytes(picture), int(rng.integers(55, 98))
        file = cv2.imencode(".jpg", levels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
        picture = np.asarray(cv2.imdecode(file, cv2.IMREAD_COLOR))[..., ::-1] / np.float32(255)
    return picture, cover


def paint(picture: np.ndarray, colour: np.ndarray, alpha: np.ndarray) -> None:
    """Lay one colour over a float32 picture, in place."""
    picture += times(np.tile(colour, (picture.shape[1], 1)) - picture, alpha)


def to_bytes(picture: np.ndarray) -> np.ndarray:
    return cv2.convertScaleAbs(np.maximum(picture, 0), alpha=255)


def mottle(shape: tuple[int, ...], size: float, rng: Generator) -> np.ndarray:
    """Noise of about unit strength, in clumps of this size."""
    coarse = rng.standard_normal((int(shape[0] / size) + 1, int(shape[1] / size) + 1, *shape[2:]), np.float32)
    return cv2.resize(coarse, shape[1::-1], interpolation=cv2.INTER_CUBIC)


def _grainy(picture: np.ndarray, most: float, rng: Generator) -> np.ndarray:
    if rng.random() < 0.5:
        return picture
    size, coloured = 3 ** rng.random() ** 2, rng.random() < 0.2
    grain = mottle(picture.shape, size, rng) if coloured else cv2.merge([mottle(picture.shape[:2], size, rng)] * 3)
    return cv2.scaleAdd(grain, most * rng.random() ** 1.5, picture)
