"""Reduce grain and noise, by shrinking the DCT of overlapping blocks (Yu and Sapiro 2011).

Grain is seldom white, so its strength is measured at each frequency, in the picture's flattest parts.
"""

import cv2
import numpy as np

from unhole import threads
from unhole.images import Picture
from unhole.images.tones import Tones, bands

SIDE = 8
WAVES = cv2.dct(np.eye(SIDE, dtype=np.float32), flags=cv2.DCT_ROWS)  # samples @ WAVES gives coefficients
BASIS = np.kron(WAVES, WAVES)
OFFSETS = (0, 0), (2, 4), (4, 2), (6, 6)  # of the grids of blocks
OPPONENT = (np.array([[1, 1, 1], [1, 0, -1], [1, -2, 1]]) / np.sqrt([[3], [2], [6]])).astype(np.float32)
LEAST = 1.2 / 255  # noise that is fainter in every channel is left alone
THRESHOLD = 2.0  # deviations of the noise, below which a coefficient is taken for noise
KEPT = 0.2  # of the noise in brightness: a picture with none looks like wax


def reduce_noise(picture: Picture) -> bool:
    """In place. Tells whether there was any."""
    pixels, tones = picture.pixels, Tones(picture)
    mixing = OPPONENT if tones.count == 3 else np.eye(tones.count, dtype=np.float32)
    if min(pixels.shape[:2]) < 6 * SIDE or (noise := _spectra(pixels, tones, mixing)) is None:
        return False
    source = pixels.copy()

    def clean(rows: slice) -> None:
        top = max(rows.start - SIDE, 0)
        values = tones.read(source[top : rows.stop + SIDE])
        planes = list(cv2.split(cv2.transform(values, mixing)))
        for channel, spectrum in enumerate(noise):
            if spectrum.max() > LEAST / 4:
                planes[channel] = _shrunk(planes[channel], spectrum, 0 if channel and tones.count == 3 else KEPT)
        cleaned = cv2.transform(cv2.merge(planes), mixing.T).reshape(values.shape)
        cleaned = cleaned.clip(np.minimum(values, 0), np.maximum(values, 1)) if pixels.dtype.kind == "f" else cleaned
        tones.write(cleaned[rows.start - top : rows.stop - top], pixels[rows])

    threads.each(clean, bands(pixels.shape, SIDE))
    return True


def _spectra(pixels: np.ndarray, tones: Tones, mixing: np.ndarray) -> np.ndarray | None:
    """The noise's deviation, as channels × frequencies; None if there is too little.

    A block counts as flat if those on either side of it are: choosing it by its own values would favour weak noise.
    """
    rng, steps = np.random.default_rng(0), np.arange(SIDE)
    count = min(8000, pixels[..., 0].size // 16)
    rows = rng.integers(len(pixels) - SIDE + 1, size=(count, 1, 1)) + steps[:, None]
    columns = rng.integers(pixels.shape[1] - 3 * SIDE + 1, size=(count, 1, 1)) + np.arange(3 * SIDE)
    triples = tones.read(pixels[rows, columns])
    blocks = (triples @ mixing.T).reshape(count, SIDE, 3, SIDE, -1).transpose(4, 2, 0, 1, 3)
    spectra = blocks.reshape(-1, 3, count, SIDE**2) @ BASIS
    brightness = triples.mean((1, 2, 3))
    usable = np.flatnonzero((brightness > 0.03) & (brightness < 0.97))  # clipped parts hide their noise
    if len(usable) < 50:
        return None
    busy = (spectra[0, ::2, :, 1:] ** 2).sum((0, 2))[usable]
    flat = spectra[:, 1, usable[np.argsort(busy)[: max(40, len(usable) // 8)]]]
    noise = np.median(np.abs(flat), axis=1) / 0.6745
    noise[:, 0] = 0
    typical = np.sort(noise, axis=1)[:, [3 * SIDE**2 // 4]]  # the lowest frequencies are mostly the picture's own
    noise = np.minimum(noise, 2.5 * typical)
    return noise.astype(np.float32) if np.sqrt((noise**2).mean(1)).max() > LEAST * np.sqrt(len(mixing)) else None


def _shrunk(plane: np.ndarray, noise: np.ndarray, kept: float) -> np.ndarray:
    height, width = plane.shape
    padded = cv2.copyMakeBorder(plane, SIDE, SIDE + -height % SIDE, SIDE, SIDE + -width % SIDE, cv2.BORDER_REFLECT)
    rows, columns = padded.shape[0] // SIDE - 1, padded.shape[1] // SIDE - 1
    removed, floor = np.zeros_like(padded), (THRESHOLD * noise) ** 2
    for top, left in OFFSETS:
        area = np.s_[top : top + rows * SIDE, left : left + columns * SIDE]
        blocks = padded[area].reshape(rows, SIDE, columns, SIDE).swapaxes(1, 2).reshape(-1, SIDE**2) @ BASIS
        power = np.maximum(np.square(blocks), floor + np.float32(1e-20))
        blocks *= np.divide(floor, power, out=power)
        removed[area] += (blocks @ BASIS.T).reshape(rows, columns, SIDE, SIDE).swapaxes(1, 2).reshape(rows * SIDE, -1)
    return plane - np.float32((1 - kept) / len(OFFSETS)) * removed[SIDE : SIDE + height, SIDE : SIDE + width]
