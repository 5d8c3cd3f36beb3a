"""The gist of a scene (Oliva and Torralba 2001): oriented energy at three scales, and colour, on a coarse grid."""

import functools

import numpy as np

from unhole.pixels import resize

SIDE, GRID, SCALES, ORIENTATIONS = 64, 4, 3, 8
SHAPE = GRID * GRID, SCALES * ORIENTATIONS + 3
COLOUR_WEIGHT = 0.15  # gives colour about half the say of the energies


def gist(rgb: np.ndarray) -> np.ndarray:
    """For a float32 picture: a row for each cell of the grid. Brightness and contrast do not change it."""
    small = resize(rgb, (SIDE, SIDE))
    small = (small - small.mean()) / (small.std() + 1e-3)
    spectrum = np.fft.fft2(np.pad(small.mean(2), SIDE // 8, "symmetric"))
    energy = np.abs(np.fft.ifft2(spectrum * _filters()))[:, SIDE // 8 : -SIDE // 8, SIDE // 8 : -SIDE // 8]
    planes = np.dstack([*energy, COLOUR_WEIGHT * small])
    return planes.reshape(GRID, SIDE // GRID, GRID, SIDE // GRID, -1).mean((1, 3)).reshape(SHAPE).astype(np.float32)


def distances(gists: np.ndarray, wanted: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """From each of many gists to that of a picture with a hole. A cell counts as much as it is known."""
    return np.square(gists - wanted).sum(2) @ resize((~hole).astype(np.float32), (GRID, GRID)).ravel()


@functools.cache
def _filters() -> np.ndarray:
    """The spectra of Gabor filters."""
    frequencies = np.fft.fftfreq(SIDE + SIDE // 4)
    plane = frequencies + 1j * frequencies[:, None]
    centres = np.outer(0.3 / 2.0 ** np.arange(SCALES), np.exp(1j * np.pi * np.arange(ORIENTATIONS) / ORIENTATIONS))
    return np.exp(-8 * np.abs(plane / centres.reshape(-1, 1, 1) - 1) ** 2).astype(np.float32)
