"""Clean paper for a hole in a page. A network would write pseudo-letters there."""

import cv2
import numpy as np

from unhole.geometry import components, depth, dilate, where
from unhole.pipeline.exact.periodic import fill_periodic
from unhole.pipeline.exact.site import Site
from unhole.pipeline.exact.surface import fit_surface, grain
from unhole.pixels import channel_mean, put, sample


def fill_page(site: Site) -> bool:
    """Fill the hole with paper if it lies among letters, dark or light, on a plain ground.

    If a rule or a picture runs into it, the letters round it are rubbed out of the image instead, so that whatever
    fills it next continues the rule and invents no text.
    """
    image, known = site.image, ~site.unknown
    greys = np.sort(channel_mean(sample(image, known)))
    outliers = len(greys) // 100
    if greys[len(greys) // 2] <= (greys[outliers] + greys[-1 - outliers]) / 2:
        greys = greys[::-1]  # light letters on a dark ground
    darkest, middle, paper_grey = (float(greys[int(share * len(greys))]) for share in (0.005, 0.55, 0.85))
    contrast = abs(paper_grey - darkest)
    if contrast < 30 * site.level or abs(paper_grey - middle) > contrast / 5:
        return False
    ink = (np.abs(channel_mean(image) - paper_grey) > 0.45 * contrast) & known
    sorted_marks = _letters(ink, site.unknown)
    if sorted_marks is None:
        return False
    letters, height = sorted_marks
    halo = 2 + height // 10  # of blur and ringing round a stroke
    clear = known & ~dilate(ink, halo)
    rows, cols = where(clear)
    if len(rows) < 0.04 * np.count_nonzero(known):
        return False
    picks = site.rng.integers(len(rows), size=800)
    surface = fit_surface(image, rows[picks], cols[picks], site.level)
    paper = surface.over(known.shape)
    residual = image - paper
    faint = clear & (channel_mean(np.abs(residual)) > surface.tolerance + contrast / 10)
    unevenness = np.abs(cv2.blur(channel_mean(residual) * clear, (3, 3)))[clear].mean()  # other than grain
    if unevenness > 0.03 * contrast or np.count_nonzero(faint) > 0.04 * len(rows):
        return False

    labels, boxes = components(faint)
    shapes = ink & ~letters | np.array([False, *(max(box.shape) > 3 * height for box in boxes)])[labels]
    blocked = (shapes & dilate(site.hole, 2)).any()
    target = dilate(letters, halo) & known & ~dilate(shapes, 1) if blocked else site.hole
    noise, _ = grain(residual, clear & ~faint, target, surface.noise, site.step, site.rng)
    put(image, paper + noise * min(1.0, contrast / 45 / max(surface.noise, 1e-9)), target)  # any more is ringing
    return not blocked or fill_periodic(site)


def _letters(ink: np.ndarray, unknown: np.ndarray) -> tuple[np.ndarray, int] | None:
    """The part of the ink that is lettering, and its height; None if that is too little of it."""
    labels, boxes = components(ink)
    if len(boxes) < 4:
        return None
    owners = labels[ink] - 1
    areas, thickness = np.bincount(owners), np.zeros(len(boxes), np.float32)
    np.maximum.at(thickness, owners, 2 * depth(ink)[ink] - 1)
    short, long = np.sort([box.shape for box in boxes]).T
    dots = (long <= 3) | (thickness > 0.5 * long)  # of a screen; or windows, berries, stars
    whole = ~dots  # a hole can cut any object into pieces that look like letters, so those are no evidence
    whole[owners[dilate(unknown, 1)[ink]]] = False
    if np.count_nonzero(whole) < 4:
        return None
    height, stroke = int(np.percentile(short[whole], 60)), np.median(thickness[whole])
    letters = (short <= 4 * height) & (long <= 14 * height) & ((short >= 0.5 * height) | (long <= 3 * height))
    length = 6 * height + 1  # of the straight runs that make a rule, to which letters may be joined
    runs = (np.ones(shape, np.uint8) for shape in ((1, length), (length, 1)))
    across, down = (cv2.morphologyEx(ink.view(np.uint8), cv2.MORPH_OPEN, run, borderValue=(0,)) for run in runs)
    rules = (across > 0) | (down > 0)
    letters[labels[rules] - 1] = True
    letters &= thickness <= 2 * stroke + 2
    if areas[letters & dots].sum() > 0.5 * areas[letters].sum() or areas[letters & whole].sum() < 0.25 * areas.sum():
        return None
    if areas[letters].sum() < 0.5 * areas.sum():  # the small marks are an object's details
        return None
    return np.array([False, *letters])[labels] & ~rules, height
