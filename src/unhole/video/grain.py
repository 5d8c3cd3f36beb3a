"""Moving grain for a fill that is carried from frame to frame, taken from the difference of two frames beside it."""

import cv2
import numpy as np

from unhole.geometry import Box

TILE, TRIES = 24, 24
FAINT, COARSE = 0.001, 0.06  # of the range of values: less is no grain, and more is motion


def measure(
    pixels: np.ndarray, other: np.ndarray, matrix: np.ndarray, hidden: np.ndarray, box: Box, span: float
) -> np.ndarray | None:
    """T×TILE×TILE×C samples of one frame's grain, from the quieter tiles near the box.

    `matrix` leads to the other frame, and `hidden` marks what must not be read in either.
    """
    near, rng, tiles = box.grown(3 * TILE, hidden.shape), np.random.default_rng(0), []
    if min(near.shape) <= TILE + 12:
        return None
    corners = rng.integers(np.add(near[:2], 6), np.subtract(near[2:], TILE + 6), (4 * TRIES, 2))
    for top, left in corners.tolist():
        tile = Box(top, left, top + TILE, left + TILE)
        x, y, w = matrix @ (left + TILE / 2, top + TILE / 2, 1)
        shift = np.array([x / w - left - TILE / 2, y / w - top - TILE / 2])
        if np.abs(shift).max() > 4 or hidden[(around := tile.grown(6, hidden.shape)).slices].any():
            continue
        back = np.column_stack([np.eye(2), shift + 6])
        channels = np.moveaxis(other[around.slices].astype(np.float32), 2, 0)
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        moved = [cv2.warpAffine(np.ascontiguousarray(one), back, (TILE, TILE), flags=flags) for one in channels]
        difference = pixels[tile.slices] - np.dstack(moved)
        tiles.append((difference - difference.mean((0, 1))).astype(np.float32) / np.float32(2**0.5))
        if len(tiles) == TRIES:
            break
    if len(tiles) < 4:
        return None
    quiet = np.stack(sorted(tiles, key=np.std)[len(tiles) // 6 : len(tiles) // 2])
    strength = float(quiet.std())
    return quiet.clip(-3 * strength, 3 * strength) if FAINT < strength / span < COARSE else None


def renewed(crop: np.ndarray, tiles: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """A float32 picture with its own frozen grain filtered out (Lee 1980), and a share of new grain in its place."""
    height, width, channels = crop.shape
    rows, columns = -(-height // TILE), -(-width // TILE)
    kinds = np.concatenate([tiles, tiles.swapaxes(1, 2)])
    kinds = np.concatenate([kinds, kinds[:, ::-1]])
    kinds = np.concatenate([kinds, -kinds[:, :, ::-1]]) * np.float32(share)
    grain = kinds[rng.integers(len(kinds), size=(rows, columns))].swapaxes(1, 2)
    flat = tiles.reshape(-1, TILE, channels)
    noise = share**2 * np.mean((flat - _mean(flat, 3)) ** 2)
    detail = crop - _mean(crop, 3)
    detail *= noise / np.maximum(_mean(detail * detail, 5), max(noise, 1e-30))
    return crop - detail + grain.reshape(rows * TILE, columns * TILE, channels)[:height, :width]


def _mean(image: np.ndarray, size: int) -> np.ndarray:
    return cv2.blur(image, (size, size)).reshape(image.shape)
