"""J. Hays and A. Efros, "Scene completion using millions of photographs", 2007.

The scenes nearest in gist are aligned with a band round the hole, and the best is blended in. The paper also cuts a
seam outside the hole; here nothing outside it may change, so the seam is the rim.
"""

import math
import os
from pathlib import Path
from typing import Annotated, NamedTuple

import cv2
import numpy as np

from unhole import checks
from unhole.errors import UnholeError, warn
from unhole.geometry import Box, dilate
from unhole.methods.base import Request, Result
from unhole.methods.options import Range
from unhole.methods.patch.gist import distances, gist
from unhole.methods.patch.library import index, photograph
from unhole.methods.smooth.poisson import blend
from unhole.methods.smooth.push_pull import push_pull
from unhole.methods.smooth.pyramid import Level, reduced
from unhole.pixels import channel_mean, resize, times

SIDE, BAND = 256, 16  # the longest side at which scenes are aligned, and the band's width there
ZOOMS = 0.81, 0.9, 1.0, 1.11, 1.23  # beside that which gives a scene the picture's area


class Fit(NamedTuple):
    error: float
    path: Path
    zoom: float
    shift: np.ndarray  # from a pixel of the picture to that of the zoomed scene


def fill(
    request: Request,
    *,
    library: str | os.PathLike[str] | None = None,
    candidates: Annotated[int, Range(1, 200)] = 8,
    rank: Annotated[int, Range(1, 200)] = 1,
) -> Result:
    """Of the `candidates` in the folder `library` that are nearest in gist, use the one whose fit has this `rank`."""
    if not isinstance(library, str | os.PathLike) or library == "":
        raise UnholeError("scene-completion needs a library: the path of a folder of photographs.")
    checks.whole("rank", rank, 1, candidates)
    paths, gists = index(Path(library))
    others = [n for n, path in enumerate(paths) if not _holds(path, request.origin)]
    paths, gists = [paths[n] for n in others], gists[others]
    if rank > len(paths):
        raise UnholeError(f"rank is {rank}, but the library has only {len(paths)} other photographs.")
    image, hole = request.image, request.hole
    whole = Level(image[..., : 3 if image.shape[2] >= 3 else 1], hole)
    factor = math.ceil(max(hole.shape) / SIDE)
    small = reduced(whole, factor, 1)
    if small.hole.all():
        raise UnholeError("Too little of the picture is known to tell which scene is like it.")
    wanted = gist(push_pull(small.image, ~small.hole) * np.ones(3, np.float32))
    nearest = np.argsort(distances(gists, wanted, small.hole), kind="stable")[:candidates]
    fits = sorted((_fit(paths[n], small, factor, hole.size) for n in nearest), key=lambda fit: fit.error)
    box, source = _aligned(fits[rank - 1], whole, factor)
    source = np.pad(source, ((0, 0), (0, 0), (0, image.shape[2] - source.shape[2])))  # other channels are smooth
    result = image.copy()
    result[box.slices] = blend(image[box.slices], source, hole[box.slices], max(request.step / 20, 1e-6))
    return Result(result)


def _holds(path: Path, data: bytes) -> bool:
    return bool(data) and path.stat().st_size == len(data) and path.read_bytes() == data


def _fit(path: Path, small: Level, factor: int, area: int) -> Fit:
    """The best zoom and shift of one scene, found on the reduced picture. The scene must cover the hole."""
    scene, shape = photograph(path, 2 * SIDE)
    box, band = _band(small.hole, BAND)
    same_area, least = math.sqrt(area / math.prod(shape)), factor * max(np.divide(Box.around(small.hole).shape, shape))
    zooms = [same_area * zoom for zoom in ZOOMS] + [1.0] * (0.5 < same_area < 2)  # a crop has the picture's own scale
    fits = []
    for zoom in sorted({max(zoom, least) for zoom in zooms}):
        zoomed = _zoomed(scene, shape, zoom / factor, small.image.shape[2])
        padded = np.pad(zoomed, ((BAND, BAND), (BAND, BAND), (0, 0)), "edge")
        error, corner = _best_place(padded, small.image[box.slices], band)
        fits.append(Fit(error, path, zoom, factor * (corner - BAND - box[:2])))
    return min(fits, key=lambda fit: fit.error)


def _aligned(fit: Fit, level: Level, factor: int) -> tuple[Box, np.ndarray]:
    """The box round the band, and the scene in it: placed to the pixel, and with the picture's contrast."""
    box, band = _band(level.hole, BAND * factor)
    target, slack = level.image[box.slices], 2 * factor
    scene = _zoomed(*photograph(fit.path), fit.zoom, target.shape[2])
    for axis in (0, 1):
        scene = scene.take(np.arange(box[axis] - slack, box[axis + 2] + slack) + fit.shift[axis], axis, mode="clip")
    source = scene[Box(0, 0, *box.shape).moved(*_best_place(scene, target, band)[1]).slices]
    theirs, ours = source[band], target[band]
    if np.abs(theirs - ours).max() < 1e-4 < ours.std(0).max():
        advice = "If it is the picture itself, what was masked comes back: give rank=2, or move it away."
        warn(f"{fit.path} is identical round the hole. {advice}")
    return box, source * np.float32(min(ours.std(0).sum() / (theirs.std(0).sum() + 1e-6), 2))


def _band(hole: np.ndarray, width: int) -> tuple[Box, np.ndarray]:
    box = Box.around(hole).grown(width, hole.shape)
    return box, dilate(hole[box.slices], width) & ~hole[box.slices]


def _zoomed(scene: np.ndarray, shape: tuple[int, ...], zoom: float, channels: int) -> np.ndarray:
    """A scene, whose file has this shape, at `zoom` times that."""
    size = tuple(max(1, round(side * zoom)) for side in shape)
    scene = scene if channels == 3 else channel_mean(scene)[..., None]
    return resize(scene, size, cv2.INTER_AREA if size[0] < len(scene) else cv2.INTER_CUBIC)


def _best_place(scene: np.ndarray, target: np.ndarray, band: np.ndarray) -> tuple[float, np.ndarray]:
    """The least variance of the difference over the band, which ignores a change of tone, and where it is found."""

    def summed(image: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return cv2.matchTemplate(image, weights, cv2.TM_CCORR)

    weights, scene = (band / np.count_nonzero(band)).astype(np.float32), scene - scene.mean()
    centred = target - target[band].mean(0)
    errors = summed(scene.shape[2] * channel_mean(np.square(scene)), weights) - 2 * summed(
        scene, times(centred, weights)
    )
    errors -= sum(np.square(summed(plane, weights)) for plane in cv2.split(scene))
    least, _, (x, y), _ = cv2.minMaxLoc(errors)
    return least + float(target[band].var(0).sum()), np.array([y, x])
