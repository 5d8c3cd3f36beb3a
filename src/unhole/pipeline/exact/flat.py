"""An exact fill for a hole in flat colour or a gradient, with whatever grain they have."""

import numpy as np

from unhole.geometry import components, dilate, where
from unhole.pipeline.exact.site import FEWEST, Site
from unhole.pipeline.exact.surface import Surface, fit_surface, grain
from unhole.pixels import channel_mean, put

# Differences are in least visible ones, and distances in pixels.
ON_SURFACE, WIDEST_TOLERANCE = 0.97, 100  # of the ring that must lie on the surface, and how loosely at most
TOUCHING, SMALLEST_SHAPE = 2, 4  # a shape this near the hole, of so many pixels, runs into it; a smaller one is noise
DRIFT_NOISE, DRIFT_LEVELS = 0.25, 0.75  # by which nearby ground may be off the surface: a share of its noise, and more
SOFT_EDGE = 3  # rings that are tried round a letter, since the first may be its soft edge
PLAIN, MOST_NOISE, LEAST_GROUND = 30, 6, 0.4  # an enclosing ring's worst pixel and noise; its share of the wider ring
GRAIN_STEP = 3  # at which grain no longer correlates
SHARED_NOISE, SHARED_LEVELS = 0.15, 0.6  # of what may still correlate there: a share of its variance, and a deviation


def fill_flat(site: Site) -> bool:
    """Fill the hole if its ring lies on a smooth surface, and no line or shape runs into it."""
    surface = fit_surface(site.image, *site.ring, site.level)
    if (
        surface.on.mean() < ON_SURFACE
        or surface.tolerance > WIDEST_TOLERANCE * site.level
        or not _is_only_grain(site, surface)
    ):
        return False
    ground = surface.over(site.hole.shape)
    residual = site.image - ground
    off = (channel_mean(np.abs(residual)) > surface.tolerance) & ~site.unknown
    labels, _ = components(off)
    if (np.bincount(labels[off], minlength=1)[labels[dilate(site.hole, TOUCHING)]] >= SMALLEST_SHAPE).any():
        return False
    noise, drift = grain(
        residual, ~site.unknown & ~dilate(off, TOUCHING), site.hole, surface.noise, site.step, site.rng
    )
    if drift > DRIFT_NOISE * surface.noise + DRIFT_LEVELS * site.level:
        return False
    put(site.image, ground + noise, site.hole)
    return True


def fill_enclosed(site: Site) -> bool:
    """Fill a hole in line art that plain ground surrounds, however narrowly, as in a speech bubble."""
    for gap in range(SOFT_EDGE):
        inner = dilate(site.marked, gap)
        rim = where(dilate(inner, 1) & ~inner & (site.hole | ~site.unknown))
        if len(rim[0]) < FEWEST:
            return False
        surface = fit_surface(site.image, *rim, site.level)
        near, far = (
            channel_mean(np.abs(site.image[at] - surface.at(*at))) < PLAIN * site.level for at in (rim, site.ring)
        )
        # An outline is part of the ring; a fringe would be unlike all of it.
        if near.all() and LEAST_GROUND < far.mean() < 1 and surface.noise < MOST_NOISE * site.level:
            ground = surface.over(inner.shape)
            residual = site.image - ground
            clean = ~site.unknown & (channel_mean(np.abs(residual)) <= surface.tolerance)
            put(site.image, ground + grain(residual, clean, inner, surface.noise, site.step, site.rng)[0], site.marked)
            return True
    return False


def _is_only_grain(site: Site, surface: Surface) -> bool:
    """Grain is what a pixel does not share with one a few steps away; anything else is texture or shading."""
    rows, cols = (axis[surface.on] for axis in site.ring)
    here = site.image[rows, cols] - surface.at(rows, cols)
    for down, across in ((GRAIN_STEP, 0), (0, GRAIN_STEP)):
        y, x = np.minimum(rows + down, site.hole.shape[0] - 1), np.minimum(cols + across, site.hole.shape[1] - 1)
        there = site.image[y, x] - surface.at(y, x)
        pairs = ~site.unknown[y, x] & (channel_mean(np.abs(there)) <= surface.tolerance)
        pairs &= y + x == rows + cols + GRAIN_STEP
        allowed = SHARED_NOISE * surface.noise**2 + (SHARED_LEVELS * site.level) ** 2
        if pairs.any() and abs(np.mean((here * there)[pairs])) > allowed:
            return False
    return True
