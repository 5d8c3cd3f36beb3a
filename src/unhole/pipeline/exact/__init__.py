"""Try cheap models on the ring round each hole, before reaching for the network."""

import numpy as np

from unhole.geometry import Box, components, dilate, where
from unhole.methods.base import Request
from unhole.pipeline.exact.flat import fill_enclosed, fill_flat
from unhole.pipeline.exact.page import fill_page
from unhole.pipeline.exact.periodic import fill_periodic
from unhole.pipeline.exact.site import FEWEST, Site
from unhole.pixels import sample

RING, SAMPLES = 4, 640  # pixels: the ring's width, and how many of it are looked at
SMALL = 48**2  # pixels of a box round a hole
NEAR = 12  # pixels round a small hole that must be graphic
ROOM, MOST_ROOM, EXTRA_ROOM = 3, 192, 32  # that a model gets round a hole: times its width, at most, and besides
QUICK_ROOM = 20  # pixels that it gets without `thorough`
# Ranges are in least visible differences.
TWO_TONED_RANGE, EXTREME, EXTREME_SHARE = 80, 0.38, 0.7  # so many values lie this share of the range from its middle
GRAPHIC_RANGE, PLAIN_RANGE, STRAY_SHARE = 40, 4, 0.15  # all but this share at each end lie within the plain range


def fill_exactly(
    request: Request, unknown: np.ndarray, target: np.ndarray, level: float, frames: list[Box], thorough: bool
) -> np.ndarray:
    """Fill, in the request's image, each hole of `target` that a model explains. Returns what is still unknown.

    `unknown` is the request's hole with its fringe. The image may be several windows side by side, at these
    `frames`; no model looks out of its own.

    Without `thorough`, and for small holes once a larger one has failed, only graphic surroundings are tried: a
    page or a screen, which are what the other fills get wrong.
    """
    image, unknown, rng = request.image, unknown.copy(), np.random.default_rng(request.seed)
    area = Box.around(target).grown(2 * RING, unknown.shape)
    ringed = dilate(unknown, RING)
    for frame in frames:
        ringed[frame.top, frame.left : frame.right] &= frame.top == 0
        ringed[frame.top : frame.bottom, frame.left] &= frame.left == 0
    labels, boxes = components(ringed[area.slices])
    failed = False
    for label, local in sorted(enumerate(boxes, 1), key=lambda item: -item[1].area):
        box = local.moved(area.top, area.left)
        if not thorough or (failed and box.area < SMALL):
            near = box.grown(NEAR, unknown.shape).slices
            if not _is_graphic(image[near][::2, :, 0][~unknown[near][::2]], level):
                continue
        group = labels[local.slices] == label
        hole = group & unknown[box.slices]
        rows, cols = where(group & ~hole)
        guided = request.sketch is not None and (request.sketch[box.slices] & hole).any()
        if guided or len(rows) < FEWEST or not (hole & target[box.slices]).any():
            continue
        wide = box.grown(min(ROOM * min(box.shape), MOST_ROOM) + EXTRA_ROOM if thorough else QUICK_ROOM, unknown.shape)
        frame = next((frame for frame in frames if frame.joined(box) == frame), box)
        wide = Box(*map(max, wide[:2], frame[:2]), *map(min, wide[2:], frame[2:]))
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
    extreme = int(np.count_nonzero(np.abs(values - (low + high) / 2) > EXTREME * (high - low)))
    return high - low > TWO_TONED_RANGE * level and extreme > EXTREME_SHARE * len(values)


def _is_graphic(values: np.ndarray, level: float) -> bool:
    """Two tones, or mostly one with some values far off it."""
    values = np.sort(values)
    if not len(values) or values[-1] - values[0] < GRAPHIC_RANGE * level:
        return False
    strays = int(STRAY_SHARE * len(values))
    return values[-1 - strays] - values[strays] < PLAIN_RANGE * level or is_two_toned(values, level)
