"""An exact fill for a hole in flat colour or a gradient, with whatever grain they have."""

import numpy as np

from unhole.geometry import components, dilate, where
from unhole.pipeline.exact.site import Site
from unhole.pipeline.exact.surface import Surface, fit_surface, grain
from unhole.pixels import channel_mean, put


def fill_flat(site: Site) -> bool:
    """Fill the hole if its ring lies on a smooth surface, and no line or shape runs into it."""
    surface = fit_surface(site.image, *site.ring, site.level)
    if surface.on.mean() < 0.97 or surface.tolerance > 100 * site.level or not _is_only_grain(site, surface):
        return False
    ground = surface.over(site.hole.shape)
    residual = site.image - ground
    off = (channel_mean(np.abs(residual)) > surface.tolerance) & ~site.unknown
    labels, _ = components(off)
    if (np.bincount(labels[off], minlength=1)[labels[dilate(site.hole, 2)]] >= 4).any():
        return False
    noise, drift = grain(residual, ~site.unknown & ~dilate(off, 2), site.hole, surface.noise, site.step, site.rng)
    if drift > 0.25 * surface.noise + 0.75 * site.level:
        return False
    put(site.image, ground + noise, site.hole)
    return True


def fill_enclosed(site: Site) -> bool:
    """Fill a hole in line art that plain ground surrounds, however narrowly, as in a speech bubble."""
    for gap in range(3):  # the first pixels round it may be a letter's soft edge
        inner = dilate(site.marked, gap)
        rim = where(dilate(inner, 1) & ~inner & (site.hole | ~site.unknown))
        if len(rim[0]) < 8:
            return False
        surface = fit_surface(site.image, *rim, site.level)
        near, far = (
            channel_mean(np.abs(site.image[at] - surface.at(*at))) < 30 * site.level for at in (rim, site.ring)
        )
        # An outline is part of the ring; a fringe would be unlike all of it.
        if near.all() and 0.4 < far.mean() < 1 and surface.noise < 6 * site.level:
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
    for down, across in ((3, 0), (0, 3)):
        y, x = np.minimum(rows + down, site.hole.shape[0] - 1), np.minimum(cols + across, site.hole.shape[1] - 1)
        there = site.image[y, x] - surface.at(y, x)
        pairs = ~site.unknown[y, x] & (channel_mean(np.abs(there)) <= surface.tolerance) & (y + x == rows + cols + 3)
        if pairs.any() and abs(np.mean((here * there)[pairs])) > 0.15 * surface.noise**2 + (0.6 * site.level) ** 2:
            return False
    return True
