"""Tell whether a hole lies in a lattice that is too fine for the network's usual working size."""

import cv2
import numpy as np

from unhole.geometry import depth, where
from unhole.methods.patch.field import clean_corners
from unhole.pixels import blurred, channel_mean, reduced, resize, touched

TILE = 48  # pixels, at the larger working size
TILES = 32  # that are looked at
DIRECTIONS = 36  # in which a period is sought
PERIODS = 3, 22  # pixels, at that size. A longer one survives the usual size, and a shorter one neither
LEAST_REPEAT = 0.45  # by which a tile's autocorrelation must rise again, after its lowest value on the way
LEAST_SHARE = 0.5  # of the tiles; the larger size is worse for everything else
SHADING = 3  # pixels: sigma of what is too coarse to matter
FAINTEST = 0.01  # deviation of a tile that counts, as a share of the window's range


def in_fine_lattice(image: np.ndarray, unknown: np.ndarray, scale: float) -> bool:
    """Whether enough of the tiles nearest the hole repeat themselves, when seen `scale` times smaller."""
    shape = reduced(unknown.shape, scale)
    grey, unknown = channel_mean(resize(image, shape, cv2.INTER_LINEAR)), touched(unknown, shape)
    corners = clean_corners(unknown, TILE)[:: TILE // 3, :: TILE // 3]
    rows, cols = (axis * (TILE // 3) for axis in where(corners))
    if not len(rows):
        return False
    nearest = np.argsort(depth(~unknown)[rows + TILE // 2, cols + TILE // 2], kind="stable")[: 3 * TILES : 3]
    tiles = np.lib.stride_tricks.sliding_window_view(grey - blurred(grey, SHADING), (TILE, TILE))[
        rows[nearest], cols[nearest]
    ]
    size = TILE + PERIODS[1] + 2
    likeness = np.fft.irfft2(np.abs(np.fft.rfft2(tiles, (size, size))) ** 2)
    angles, lags = np.linspace(0, np.pi, DIRECTIONS, endpoint=False)[:, None], np.arange(PERIODS[1] + 1)
    down, across = (np.rint(lags * way(angles)).astype(int) for way in (np.sin, np.cos))
    overlap = (1 - np.abs(down) / TILE) * (1 - np.abs(across) / TILE)
    rays = likeness[:, down, across] / overlap / (likeness[:, :1, :1] + 1e-12)
    rise = np.minimum(rays, rays - np.minimum.accumulate(rays, 2))[..., PERIODS[0] :].max((1, 2))
    visible = tiles.std((1, 2)) > FAINTEST * float(np.ptp(grey[~unknown]))
    return bool(np.mean((rise > LEAST_REPEAT) & visible) >= LEAST_SHARE)
