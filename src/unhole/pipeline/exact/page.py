"""Clean paper for a hole in a page. A network would write pseudo-letters there."""

import cv2
import numpy as np

from unhole.geometry import components, depth, dilate, where
from unhole.pipeline.exact.periodic import fill_periodic
from unhole.pipeline.exact.site import Site
from unhole.pipeline.exact.surface import fit_surface, grain
from unhole.pixels import channel_mean, put, sample

OUTLIERS = 0.01  # of the greys at each end, which do not decide whether the ground is light or dark
QUANTILES = 0.005, 0.55, 0.85  # of the greys, from ink to paper: the ink, a value that must be paper, and the paper
LEAST_CONTRAST = 30  # least visible differences between ink and paper
# As shares of that contrast:
PAPER_RANGE, INK, FAINT = 0.2, 0.45, 0.1  # between those two papers; from paper to ink, and to a faint mark
MOST_UNEVEN, MOST_NOISE = 0.03, 1 / 45  # of the paper, other than grain; and of the grain, since any more is ringing
LEAST_CLEAR, MOST_FAINT = 0.04, 0.04  # of the known pixels that are clear paper; of those, that have faint marks
HALO, HALO_SHARE = 2, 0.1  # of blur and ringing round a stroke: pixels, and a share of the letters' height
TOUCHING, SAMPLES = 2, 800  # pixels from the hole within which a shape runs into it; that the paper is fitted to
FEWEST_LETTERS, HEIGHT_PERCENTILE = 4, 60
DOT, DOT_THICKNESS = 3, 0.5  # a mark up to so many pixels long, or thicker than this share of its length, is a dot
# In letters' heights: the most that a word is tall and long; a mark that is thin and yet long; a rule's straight run.
TALLEST, LONGEST, THIN, LONG, RULE = 4, 14, 0.5, 3, 6
BOLD = 2  # a letter's stroke is at most so many times the usual one, and so many pixels more
MOST_DOTS, LEAST_WHOLE, LEAST_LETTERS = 0.5, 0.25, 0.5  # shares: of the lettering, and twice of all the ink


def fill_page(site: Site) -> bool:
    """Fill the hole with paper if it lies among letters, dark or light, on a plain ground.

    If a rule or a picture runs into it, the letters round it are rubbed out of the image instead, so that whatever
    fills it next continues the rule and invents no text.
    """
    image, known = site.image, ~site.unknown
    greys = np.sort(channel_mean(sample(image, known)))
    outliers = int(OUTLIERS * len(greys))
    if greys[len(greys) // 2] <= (greys[outliers] + greys[-1 - outliers]) / 2:
        greys = greys[::-1]  # light letters on a dark ground
    darkest, middle, paper_grey = (float(greys[int(share * len(greys))]) for share in QUANTILES)
    contrast = abs(paper_grey - darkest)
    if contrast < LEAST_CONTRAST * site.level or abs(paper_grey - middle) > PAPER_RANGE * contrast:
        return False
    ink = (np.abs(channel_mean(image) - paper_grey) > INK * contrast) & known
    sorted_marks = _letters(ink, site.unknown)
    if sorted_marks is None:
        return False
    letters, height = sorted_marks
    halo = HALO + int(HALO_SHARE * height)
    clear = known & ~dilate(ink, halo)
    rows, cols = where(clear)
    if len(rows) < LEAST_CLEAR * np.count_nonzero(known):
        return False
    picks = site.rng.integers(len(rows), size=SAMPLES)
    surface = fit_surface(image, rows[picks], cols[picks], site.level)
    paper = surface.over(known.shape)
    residual = image - paper
    faint = clear & (channel_mean(np.abs(residual)) > surface.tolerance + FAINT * contrast)
    unevenness = np.abs(cv2.blur(channel_mean(residual) * clear, (3, 3)))[clear].mean()
    if unevenness > MOST_UNEVEN * contrast or np.count_nonzero(faint) > MOST_FAINT * len(rows):
        return False

    labels, boxes = components(faint)
    shapes = ink & ~letters | np.array([False, *(max(box.shape) > LONG * height for box in boxes)])[labels]
    blocked = (shapes & dilate(site.hole, TOUCHING)).any()
    target = dilate(letters, halo) & known & ~dilate(shapes, 1) if blocked else site.hole
    noise, _ = grain(residual, clear & ~faint, target, surface.noise, site.step, site.rng)
    put(image, paper + noise * min(1.0, MOST_NOISE * contrast / max(surface.noise, 1e-9)), target)
    return not blocked or fill_periodic(site)


def _letters(ink: np.ndarray, unknown: np.ndarray) -> tuple[np.ndarray, int] | None:
    """The part of the ink that is lettering, and its height; None if that is too little of it."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink.view(np.uint8))  # a photograph has thousands
    labels = np.asarray(labels, np.int32)
    (short, long), areas = np.sort(stats[1:, 2:4]).T, stats[1:, 4]
    if len(areas) < FEWEST_LETTERS:
        return None
    owners, thickness = labels[ink] - 1, np.zeros(len(areas), np.float32)
    np.maximum.at(thickness, owners, 2 * depth(ink)[ink] - 1)
    dots = (long <= DOT) | (thickness > DOT_THICKNESS * long)  # of a screen; or windows, berries, stars
    whole = ~dots  # a hole can cut any object into pieces that look like letters, so those are no evidence
    whole[owners[dilate(unknown, 1)[ink]]] = False
    if np.count_nonzero(whole) < FEWEST_LETTERS:
        return None
    height, stroke = int(np.percentile(short[whole], HEIGHT_PERCENTILE)), np.median(thickness[whole])
    letters = (short <= TALLEST * height) & (long <= LONGEST * height)
    letters &= (short >= THIN * height) | (long <= LONG * height)
    length = RULE * height + 1  # letters may be joined to a rule
    runs = (np.ones(shape, np.uint8) for shape in ((1, length), (length, 1)))
    across, down = (cv2.morphologyEx(ink.view(np.uint8), cv2.MORPH_OPEN, run, borderValue=(0,)) for run in runs)
    rules = (across > 0) | (down > 0)
    letters[labels[rules] - 1] = True
    letters &= thickness <= BOLD * (stroke + 1)
    if areas[letters & dots].sum() > MOST_DOTS * areas[letters].sum():
        return None
    if areas[letters & whole].sum() < LEAST_WHOLE * areas.sum():
        return None
    if areas[letters].sum() < LEAST_LETTERS * areas.sum():  # the small marks are an object's details
        return None
    return np.array([False, *letters])[labels] & ~rules, height
