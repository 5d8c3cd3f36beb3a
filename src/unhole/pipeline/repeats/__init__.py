"""Where a hole's surroundings repeat, as a facade's or a tiled floor's do, copy whole periods over the first fill."""

import dataclasses
import math

import cv2
import numpy as np

from unhole import threads
from unhole.geometry import Box, dilate
from unhole.images import Picture
from unhole.pipeline import canvas
from unhole.pipeline.repeats.choosing import shares
from unhole.pipeline.repeats.scene import SHADING, Scene
from unhole.pipeline.repeats.shifts import best_shifts
from unhole.pipeline.repeats.warps import Warp, matching_warps
from unhole.pipeline.windows import Plan, Window
from unhole.pixels import blurred, channel_mean, enlarged, put, reduced, sampled, times

THINNEST = 24  # pixels: the network crosses a thinner hole better than a copy does
MARGIN, LEAST_MARGIN = 1.3, 96  # in which sources are sought: times the hole's thickness, and at least these pixels
LONGEST = 32_000  # pixels to a side of that area; OpenCV cannot warp a larger one
SIDE = 384  # pixels: of a square with the area at which warps are fitted and judged
OVERSAMPLING = 1.4  # pixels read for each of those, along a side, at least
SEARCH_SIDE, FINE_SEARCH_SIDE = 128, 288  # the same for the search, and for a second one in a fine lattice
FILL_SHADING = 0.2  # weight of the first fill in the light and colour that a copy is given, beside the surroundings'
OTHER_THING = 0.25  # of the scene's variance: a squared difference this large is another object, not other light
LEAST_SHARE = 0.05  # a warp that nowhere has more is left out
TAPS = 4  # pixels on each side that a copied one is interpolated from
STRIP = 100_000  # pixels copied at a time


def copy_repeats(
    picture: Picture,
    plan: Plan,
    window: Window,
    avoid: np.ndarray | None,
    guessed: np.ndarray,
    lattice: bool,
    seed: int,
) -> None:
    """Improve, in the picture's own pixels, the part of a window that a network has `guessed`.

    `lattice` says that the surroundings have a short period, which a coarse search would miss.
    """
    hole = Box.around(guessed)
    placed = hole.moved(window.box.top, window.box.left)
    area = placed.grown(max(LEAST_MARGIN, int(MARGIN * window.thickness)), plan.hole.shape)
    shape = reduced(area.shape, zoom := max(1, math.sqrt(area.area) / SIDE))
    if window.thickness < THINNEST or min(shape) < THINNEST or max(area.shape) > LONGEST:
        return

    def read(step: int) -> tuple[Picture, np.ndarray, np.ndarray]:
        """Every so many pixels of the area, the window's own hole, and what else may not be copied."""
        target, hidden = plan.masks(window._replace(box=area), avoid, step)
        part = dataclasses.replace(picture, pixels=picture.pixels[area.every(step)])
        return part, target, canvas.unreadable(part, hidden & ~target)

    part, target, hidden = read(max(1, int(zoom / OVERSAMPLING)))
    if not target.any():
        return
    scene = Scene.of(canvas.read(part, hidden).image, target, hidden, shape)
    if not (scene.hole.any() and scene.ring.any()):
        return
    sides = (SEARCH_SIDE, FINE_SEARCH_SIDE) if lattice else (SEARCH_SIDE,)
    if not (warps := matching_warps(scene, np.concatenate([best_shifts(scene, side) for side in sides]))):
        return

    def chosen(scene: Scene) -> list[tuple[Warp, np.ndarray]]:
        weights = shares(scene, warps, window.scale / zoom, np.random.default_rng(seed) if seed else None)
        return [(warp, share) for warp, share in zip(warps, weights, strict=True) if share.max() > LEAST_SHARE]

    if not (used := chosen(scene)):
        return
    part, target, hidden = read(1)
    floats = canvas.read(part, hidden)
    scene = Scene.of(floats.image, target, dilate(hidden, TAPS), shape)
    if used := chosen(scene) if hidden.any() else used:  # a sample of the pixels can miss a thin line
        _copy(floats.image, target, scene, used)
        target[placed.moved(-area.top, -area.left).slices] &= guessed[hole.slices]
        floats.paste(floats.image, target, part, overshoots=False)


def _copy(image: np.ndarray, hole: np.ndarray, scene: Scene, used: list[tuple[Warp, np.ndarray]]) -> None:
    """Change the fill in the `hole` of an H×W×C float32 image, by each warp's share."""
    zoom = len(hole) / len(scene.hole), hole.shape[1] / scene.hole.shape[1]
    shading = np.sum([times(_shading(scene, warp), share) for warp, share in used], 0)
    box = Box.around(hole)
    result = image[box.slices].copy()

    def strip(part: Box) -> None:
        first = image[part.slices]
        total = first + enlarged(shading, hole.shape, part)
        for warp, share in used:
            weight = enlarged(share, hole.shape, part)
            if (tight := Box.around(weight > 0)).area:
                x, y = warp.maps(tight.moved(part.top, part.left), zoom)
                copied = sampled(image, x, y)
                total[tight.slices] += times(copied - first[tight.slices], weight[tight.slices])
        result[part.top - box.top : part.bottom - box.top] = total

    threads.each(strip, box.strips(STRIP))
    put(image[box.slices], result.clip(0, 1, out=result), hole[box.slices])


def _shading(scene: Scene, warp: Warp) -> np.ndarray:
    """What a copy lacks of the light and colour round the hole and in its first fill."""
    x, y = warp.maps(Box(0, 0, *scene.hole.shape))
    lack = scene.image - sampled(scene.image, x, y, cv2.INTER_LINEAR)
    found = cv2.remap(scene.known.view(np.uint8), x, y, cv2.INTER_NEAREST) > 0
    weight = found * np.where(scene.hole, np.float32(FILL_SHADING), scene.known)
    weight = weight / (1 + (channel_mean(lack * lack) / (OTHER_THING * float(scene.image.var()) + 1e-12)) ** 2)
    return times(blurred(times(lack, weight), SHADING), 1 / (blurred(weight, SHADING) + 1e-6))
