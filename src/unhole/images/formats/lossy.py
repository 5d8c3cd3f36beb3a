"""Encode a lossy picture again at about the quality that it had, for formats that cannot be changed in part.

Quality settings mean different things to different encoders, so the measure is how many bytes a pixel took.
"""

from collections.abc import Callable

import numpy as np

Encoder = Callable[[np.ndarray, int], bytes]
GROWTH = 1.25  # a second encoding needs a little more than the first to add little error of its own
TILE, TILES = 128, 4  # trials are made on this many tiles a side, taken from all over the picture
CLOSE = 1.3  # a result this near the aim is good enough


def matched(
    encode: Encoder,
    size: Callable[[bytes], int],
    samples: np.ndarray,
    rate: float,
    best: int,
) -> bytes:
    """`encode(samples, quality)` at the highest quality up to `best` whose `size` keeps to `rate` bytes a pixel.

    Without a rate, the best quality is used.
    """
    if not rate:
        return encode(samples, best)
    trial, tried = _tiles(samples), dict[int, bytes]()

    def rate_at(quality: int) -> float:
        if quality not in tried:
            tried[quality] = encode(trial, quality)
        return size(tried[quality]) / trial[..., 0].size

    def highest(aim: float) -> int:
        low, high = 0, best // 3  # in steps of three, down from the best
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if rate_at(best - 3 * middle) <= aim else (middle + 1, high)
        return max(1, best - 3 * low)

    aim = GROWTH * rate + 200 / samples[..., 0].size  # a tiny file is mostly headers, and may as well be good
    quality = highest(aim)
    if trial is samples:
        return tried.get(quality) or encode(samples, quality)
    whole = encode(samples, quality)
    reached = size(whole) / samples[..., 0].size
    if aim / CLOSE <= reached <= aim * CLOSE or (better := highest(aim * rate_at(quality) / reached)) == quality:
        return whole
    return encode(samples, better)  # the tiles were not typical of the picture


def was_lossless(encode: Encoder, size: Callable[[bytes], int], original: np.ndarray, rate: float) -> bool:
    """For a file that does not say: whether it took about as much room as quality 100, which is lossless, takes."""
    return not rate or size(encode(original, 100)) <= 1.6 * rate * original[..., 0].size + 200


def _tiles(samples: np.ndarray) -> np.ndarray:
    """They stay on the grid of the encoder's blocks, where what was quantised once costs less."""
    if samples[..., 0].size <= 2 * (TILE * TILES) ** 2:
        return samples
    picks = []
    for side in samples.shape[:2]:
        count = min(TILES, side // TILE)
        starts = ((np.arange(count) + 0.5) * (side // TILE) / max(count, 1)).astype(int) * TILE
        picks.append((starts[:, None] + np.arange(TILE)).ravel() if count else np.arange(side))
    return samples[np.ix_(*picks)]
