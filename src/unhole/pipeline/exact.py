"""Try cheap models on the ring round each hole, before reaching for the network."""

import numpy as np

from unhole.geometry import Box, components, dilate, where
from unhole.methods.base import Request
from unhole.pipeline.flat import fill_flat, fit_surface
from unhole.pipeline.periodic import fill_periodic

RING, SAMPLES = 4, 640
SMALL = 48**2  # area of a box round a hole


def fill_exactly(request: Request, target: np.ndarray, level: float, thorough: bool) -> np.ndarray:
    """Fill, in the request's image, each hole of `target` that a model explains. Returns what is still unknown.

    Without `thorough`, and for small holes once a larger one has failed, only two-toned surroundings are tried: a
    page or a screen, which are what the other fills get wrong.
    """
    image, unknown, rng = request.image, request.hole.copy(), np.random.default_rng(request.seed)
    area = Box.around(target).grown(2 * RING, unknown.shape)
    labels, boxes = components(dilate(unknown[area.slices], RING))
    failed = False
    for label, local in sorted(enumerate(boxes, 1), key=lambda item: -item[1].area):
        box, group = local.moved(area.top, area.left), labels[local.slices] == label
        hole = group & unknown[box.slices]
        rows, cols = where(group & ~hole)
        guided = request.sketch is not None and (request.sketch[box.slices] & hole).any()
        if guided or len(rows) < 8 or not (hole & target[box.slices]).any():
            continue
        if (not thorough or (failed and box.area < SMALL)) and not _is_two_toned(
            image[box.slices][rows, cols, 0], level
        ):
            continue
        wide = box.grown(min(3 * min(box.shape), 192) + 32, unknown.shape)
        inner, inside = box.moved(-wide.top, -wide.left), np.zeros(wide.shape, bool)
        inside[inner.slices] = hole
        picks = rng.permutation(len(rows))[:SAMPLES]
        window, hidden, ring = (
            image[wide.slices],
            unknown[wide.slices],
            (rows[picks] + inner.top, cols[picks] + inner.left),
        )
        surface = fit_surface(window, hidden, *ring, level)
        if ((surface is None or surface.ink > 0) and fill_periodic(window, hidden, inside, *ring)) or (
            surface is not None and fill_flat(window, hidden, inside, surface, request.step, level, rng)
        ):
            hidden &= ~inside
        else:
            failed = True
    return unknown


def _is_two_toned(values: np.ndarray, level: float) -> bool:
    low, high = float(values.min()), float(values.max())
    extreme = np.count_nonzero(np.abs(values - (low + high) / 2) > 0.38 * (high - low))
    return high - low > 80 * level and extreme > 0.6 * len(values)
