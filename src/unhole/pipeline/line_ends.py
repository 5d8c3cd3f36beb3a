"""Find the straight lines that run into a hole, by following each edge outwards from the rim. Points are x and y."""

from typing import NamedTuple

import cv2
import numpy as np

from unhole.geometry import depth, where
from unhole.kernels import kernel
from unhole.pixels import blurred, channel_mean, reduced, resize, sampled, touched

DETAIL = 1.5  # pixels of the copy in which lines are followed, to one of the network's
# In that copy's pixels:
NOISE_SIGMA = 0.7
START, REACH = 3, 10  # a line is picked up this far from the hole, and must enter it within so many
SHORTEST = 12
FAINTEST = 0.012  # gradient of an edge, as a share of the window's range
FADED, TURNED, ASTRAY = 0.35, 0.55, 0.8  # it is lost at this share of its strength, this tangent, or this far aside
LONGEST_GAP = 5  # for which it may be lost, as behind a wire
STIFFNESS = 30  # squared pixels along the line that the first pixel's direction counts for
# In the network's pixels:
HALF_WIDTH = 3  # of a line's cross-section
SECTION = 12  # of a line next to the hole, from which that is taken
STATIONS = 16  # places along that stretch at which it is sampled
POOLED = 3  # along a line, averaged before it is compared with itself, so that noise does not count


class End(NamedTuple):
    """Where a line meets the hole, in the picture's pixels."""

    point: np.ndarray
    heading: np.ndarray
    length: float  # that is seen
    side: int  # which side is the brighter


class Section(NamedTuple):
    colours: np.ndarray  # across a line, from left to right
    varying: float  # how much they change along its length, over its contrast


def find_ends(image: np.ndarray, hole: np.ndarray, scale: float) -> list[End]:
    """In an H×W×C float32 image that the network sees `scale` times smaller."""
    shape = reduced(hole.shape, max(1, scale / DETAIL))
    grey = blurred(channel_mean(resize(image, shape, cv2.INTER_LINEAR)), NOISE_SIGMA)
    clearance, zoom = depth(~touched(hole, shape)), np.divide(hole.shape, shape)[::-1]
    dx, dy = (cv2.Scharr(grey, cv2.CV_32F, d, 1 - d, scale=1 / 32) for d in (1, 0))
    strength = cv2.magnitude(dx, dy) * ((clearance >= START) & (clearance < START + 1))
    low, high = cv2.minMaxLoc(grey, (clearance >= START).view(np.uint8))[:2]
    rows, cols = where(
        (strength > FAINTEST * (high - low) + 1e-7) & (strength >= cv2.dilate(strength, np.ones((3, 3), np.uint8)))
    )
    points = np.column_stack([cols, rows]).astype(float)
    across = np.column_stack([dx[rows, cols], dy[rows, cols]]) / strength[rows, cols, None].astype(float)
    sides = np.where(
        at(clearance, points + START * normal(across)) > at(clearance, points - START * normal(across)), 1, -1
    )
    outward, fits = normal(across) * sides[:, None], np.zeros((len(points), 3))
    _follow(dx, dy, clearance, points, outward, across, fits)
    points, headings = points + fits[:, :1] * across, -(outward + fits[:, 1:2] * across)
    headings /= np.hypot(*headings.T)[:, None]
    enters = (at(clearance, points[:, None] + np.arange(REACH)[:, None] * headings[:, None]) == 0).any(1)
    kept = np.flatnonzero(enters & (fits[:, 2] >= SHORTEST))
    kept = kept[np.argsort(-fits[kept, 2], kind="stable")]
    apart = points[kept] - points[kept, None]
    same = (np.abs((apart * normal(headings[kept])[:, None]).sum(2)) < 1) & (np.hypot(*apart.T) < 2 * REACH)
    kept = kept[~np.triu(same & (sides[kept] == sides[kept, None]), 1).any(0)]
    return [
        End(
            (points[i] + 0.5) * zoom - 0.5, (way := headings[i] * zoom) / np.hypot(*way), fits[i, 2] * zoom[0], sides[i]
        )
        for i in kept
    ]


@kernel
def _follow(
    dx: np.ndarray, dy: np.ndarray, clearance: np.ndarray, points: np.ndarray, outward: np.ndarray, across: np.ndarray,
    fits: np.ndarray,
) -> None:  # fmt: skip
    """Walk out along each edge, fitting `aside = offset + slope * along` to its crest. Gives those two and a length."""
    height, width = dx.shape
    for i in range(len(points)):
        count = sum_s = sum_a = sum_sa = offset = slope = strength = 0.0
        sum_ss, along, seen = float(STIFFNESS), 0, 0
        while along - seen <= LONGEST_GAP:
            aside = offset + slope * along
            before = middle = after = sideways = 0.0
            for k in range(-1, 2):
                x = points[i, 0] + along * outward[i, 0] + (aside + k) * across[i, 0]
                y = points[i, 1] + along * outward[i, 1] + (aside + k) * across[i, 1]
                if not (0 <= x < width - 1 and 0 <= y < height - 1) or clearance[int(y), int(x)] < 1:
                    middle = 0.0
                    break
                gx = gy = 0.0
                for corner in range(4):
                    row, col = int(y) + corner // 2, int(x) + corner % 2
                    weight = (1 - abs(y - row)) * (1 - abs(x - col))
                    gx, gy = gx + weight * dx[row, col], gy + weight * dy[row, col]
                before, middle, after = middle, after, gx * across[i, 0] + gy * across[i, 1]
                if k == 0:
                    sideways = gx * outward[i, 0] + gy * outward[i, 1] + slope * after
            bend = 2 * middle - before - after
            if (
                middle > FADED * strength / max(count, 1)
                and abs(sideways) < TURNED * middle
                and abs(after - before) < 2 * ASTRAY * bend
            ):
                crest, seen = aside + (after - before) / (2 * bend), along
                count, strength, sum_s, sum_a = count + 1, strength + middle, sum_s + along, sum_a + crest
                sum_ss, sum_sa = sum_ss + along * along, sum_sa + along * crest
                slope = (count * sum_sa - sum_s * sum_a) / (count * sum_ss - sum_s * sum_s)
                offset = (sum_a - slope * sum_s) / count
            along += 1
        fits[i, 0], fits[i, 1], fits[i, 2] = offset, slope, count


def cross_section(image: np.ndarray, hole: np.ndarray, end: End, scale: float) -> Section | None:
    """A line's colours over its last stretch before the hole, if all of its width is seen there."""
    across = np.arange(-int(HALF_WIDTH * scale) - 1, int(HALF_WIDTH * scale) + 2)[:, None] * normal(end.heading)
    back = np.r_[np.linspace(0, min(end.length, SECTION * scale), STATIONS), np.arange(0, end.length, scale)]
    grid = (end.point - back[:, None, None] * end.heading + across).astype(np.float32)
    colours = sampled(image, grid[..., 0], grid[..., 1], cv2.INTER_LINEAR)
    known = ~(at(hole, np.floor(grid)) | at(hole, np.ceil(grid)))
    if (count := known[:STATIONS].sum(0)).min() < 1:
        return None
    section = (colours[:STATIONS] * known[:STATIONS, :, None]).sum(0) / count[:, None]
    whole = colours[STATIONS:][known[STATIONS:].all(1)].mean(2)
    if len(whole) < 2 * POOLED:
        return None
    whole = whole[: len(whole) // POOLED * POOLED].reshape(-1, POOLED, whole.shape[1]).mean(1)
    terms = np.vander(np.linspace(-1, 1, len(whole)), 2)  # a steady change is no pattern
    change = whole - terms @ np.linalg.lstsq(terms, whole)[0]
    return Section(section, float(change.std() / (whole.mean(0).std() + 1e-9)))


def normal(heading: np.ndarray) -> np.ndarray:
    return heading[..., ::-1] * (-1, 1)


def at(plane: np.ndarray, points: np.ndarray) -> np.ndarray:
    cols, rows = np.moveaxis(np.rint(points).astype(int).clip(0, np.array(plane.shape[::-1]) - 1), -1, 0)
    return plane[rows, cols]
