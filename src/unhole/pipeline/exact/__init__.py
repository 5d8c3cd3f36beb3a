"""Try cheap models on the ring round each hole, before reaching for the network."""

import numpy as np

from unhole.geometry import Box, components, dilate, where
from unhole.methods.base import Request
from unhole.pipeline.exact.flat import fill_enclosed, fill_flat
from unhole.pipeline.exact.page import fill_page
from unhole.pipeline.exact.periodic import fill_periodic
from unhole.pipeline.exact.site import Site
from unhole.pixels import sample

RING, SAMPLES = 4, 640
SMALL = 48**2  # area of a box round a hole


def fill_exactly(request: Request, unknown: np.ndarray, target: np.ndarray, level: float, thorough: bool) -> np.ndarray:
    """Fill, in the request's image, each hole of `target` that a model explains. Returns what is still unknown.

    `unknown` is the request's hole with its fringe.

    Without `thorough`, and for small holes once a larger one has failed, only graphic surroundings are tried: a
    page or a screen, which are what the other fills get wrong.
    """
    image, unknown, rng = request.image, unknown.copy(), np.random.default_rng(request.seed)
    area = Box.around(target).grown(2 * RING, unknown.shape)
    labels, boxes = components(dilate(unknown[area.slices], RING))
    failed = False
    for label, local in sorted(enumerate(boxes, 1), key=lambda item: -item[1].area):
        box = local.moved(area.top, area.left)
        if not thorough or (failed and box.area < SMALL):
            near = box.grown(12, unknown.shape).slices
            if not _is_graphic(image[near][::2, :, 0][~unknown[near][::2]], level):
                continue
        group = labels[local.slices] == label
        hole = group & unknown[box.slices]
        rows, cols = where(group & ~hole)
        guided = request.sketch is not None and (request.sketch[box.slices] & hole).any()
        if guided or len(rows) < 8 or not (hole & target[box.slices]).any():
            continue
        wide = box.grown(min(3 * min(box.shape), 192) + 32 if thorough else 20, unknown.shape)
        inner, inside = box.moved(-wide.top, -wide.left), np.zeros(wide.shape, bool)
        inside[inner.slices] = hole
        picks = rng.permutation(len(rows))[:SAMPLES]
        ring = rows[picks] + inner.top, cols[picks] + inner.left
        marked = inside & request.hole[wide.slices]
        site = Site(image[wide.slices], unknown[wide.slices], inside, marked, ring, request.step, level, rng)
        if (
            fill_flat(site)
            or fill_periodic(site)
            or fill_page(site)
            or (is_two_toned(sample(site.image, ~site.unknown)[:, 0], level) and fill_enclosed(site))
        ):
            unknown[box.slices] &= ~hole
        else:
            failed = True
    return unknown


def is_two_toned(values: np.ndarray, level: float) -> bool:
    """Whether the values are mostly two far-apart tones, as in print and line art."""
    low, high = float(values.min()), float(values.max())
    extreme = int(np.count_nonzero(np.abs(values - (low + high) / 2) > 0.38 * (high - low)))
    return high - low > 80 * level and extreme > 0.7 * len(values)


def _is_graphic(values: np.ndarray, level: float) -> bool:
    """Two tones, or mostly one with some values far off it."""
    values = np.sort(values)
    if not len(values) or values[-1] - values[0] < 40 * level:
        return False
    return values[len(values) * 85 // 100] - values[len(values) * 15 // 100] < 4 * level or is_two_toned(values, level)
