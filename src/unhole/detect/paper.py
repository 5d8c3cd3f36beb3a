"""Lettering on plain paper, as in a comic or a document. There a letter is an island of ink, and a drawing is not."""

from typing import NamedTuple

import cv2
import numpy as np

from unhole.detect.lines import Line
from unhole.geometry import Box, components, depth, dilate, where

PLAIN, SHARE = 8, 0.35  # levels within which this share of a line's area must lie
EVEN = 3  # levels within which paper counts as of one colour
BOLD = 90  # levels: the least contrast of ink
AROUND = 9  # heights round a line in which its bubble may lie
GAP = 0.75  # heights across which a line goes on in dots and dashes
MOSTLY = 0.7  # of a bubble's ink, that must be known to be lettering


class Ink(NamedTuple):
    box: Box
    letters: np.ndarray  # with their soft edges
    drawing: np.ndarray  # what must stay
    paper: tuple[int, int] | None  # the row and column of a pixel of it, if it is all of one colour


def ink_of(rgb: np.ndarray, line: Line, lettered: np.ndarray) -> Ink | None:
    """None unless the line lies on paper. `lettered` marks the areas of all the picture's lines."""
    near = line.box(0.3, rgb.shape)
    own = rgb[near.slices][line.area(near, 0.3, 0.3)]
    if not len(own):
        return None
    paper = np.median(own, 0)
    paper = np.median(own[np.argsort(np.abs(own - paper).max(1))[: len(own) // 2 + 1]], 0)
    distances = np.abs(own - paper).max(1)
    contrast = np.percentile(distances, 98)
    if np.mean(distances < PLAIN) < SHARE or contrast < BOLD:
        return None
    box = line.box(AROUND, rgb.shape)
    red, green, blue = cv2.split(cv2.absdiff(rgb[box.slices], np.append(paper, 0.0)))
    distance = np.maximum(np.maximum(red, green), blue)
    ink = distance > 0.25 * contrast
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink.view(np.uint8))
    sizes, sides = stats[:, 4], stats[:, 2:4]

    def share(mask: np.ndarray) -> np.ndarray:
        return np.bincount(labels[mask & ink], minlength=len(sizes)) / sizes.clip(1)

    ground, frames = _ground(ink, line.area(box)), sides.min(1) > 1.8 * line.height
    small = (sides.max(1) < 1.3 * line.height) | (share(line.area(box, 12, 0)) > 0.98) & (sizes < 1.5 * line.height**2)
    letters = (
        (share(line.area(box, 0.4, 0.3)) > 0) & (share(lettered[box.slices]) > np.where(small, 0.5, 0.9)) & ~frames
    )
    beside = small & (share(line.area(box, 2 * AROUND, 1.1)) > 0.9)  # marks in line with it, and reading aids
    beside &= (share(dilate(ground, 2)) > 0) & (np.mean(distances < PLAIN / 2) > SHARE)
    for _ in range(12):
        more = beside & ~letters & (share(depth(~letters[labels]) < GAP * line.height) > 0)
        if not more.any():
            break
        letters |= more
    if (inside := _bubble(ground)) is not None:
        islands = share(inside) > 0.99
        if inside[line.area(box)].mean() > 0.8:  # a line's corner may reach the shading beyond the outline
            hull = cv2.convexHull(cv2.findNonZero(inside.view(np.uint8)))  # with letters that nearly touch it
            frames |= share(cv2.fillConvexPoly(np.zeros(box.shape, np.uint8), hull, 1).view(bool)) == 0
            letters &= ~frames
        if sizes[islands & (letters | (share(lettered[box.slices]) > 0.5))].sum() > MOSTLY * sizes[islands].sum():
            letters |= islands & (small | (sizes < line.height**2))
    drawing = (~letters & (frames | (share(lettered[box.slices]) < 0.9)))[labels] & ink
    if _is_scenery(rgb[box.slices], drawing & line.area(box, 0.4, 0.3), letters[labels], line):
        return None
    clear, sample = line.area(box, 3, 2) & ground & ~dilate(ink, 3), None
    if np.count_nonzero(clear) > line.height and np.percentile(distance[clear], 80) <= EVEN:
        colours = rgb[box.slices][clear] @ np.array([2**16, 2**8, 1])
        _, firsts, counts = np.unique(colours, return_index=True, return_counts=True)
        y, x = (int(axis[firsts[counts.argmax()]]) for axis in where(clear))
        sample = box.top + y, box.left + x
    halo = depth(~letters[labels]) <= 2.5 + round(line.height / 24)
    if sample:  # compression rings further, and to lay paper on paper costs nothing
        halo |= dilate(letters[labels], 7) & (distance > 0) & (distance < 3 * PLAIN) & ~dilate(drawing, 3)
    return Ink(box, halo & ~dilate(drawing, 1), drawing, sample)


def _is_scenery(rgb: np.ndarray, crossing: np.ndarray, letters: np.ndarray, line: Line) -> bool:
    """Whether what crosses a line is a part of a photograph: broad, or unlike the letters' ink."""
    share = np.count_nonzero(crossing) / (line.length * line.height)
    if not letters.any() or share > 0.3:
        return True
    return bool(share > 0.02 and np.abs(np.median(rgb[crossing], 0) - np.median(rgb[letters], 0)).max() > 70)


def _ground(ink: np.ndarray, line: np.ndarray) -> np.ndarray:
    """The stretch of paper on which a line lies."""
    labels, _ = components(~dilate(ink, 1))
    counts = np.bincount(labels[line], minlength=2)
    return labels == 1 + counts[1:].argmax()


def _bubble(paper: np.ndarray) -> np.ndarray | None:
    """The inside of the outline that encloses the paper, if one does."""
    if paper[[0, -1]].any() or paper[:, [0, -1]].any():
        return None
    outlines = cv2.findContours(paper.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return cv2.drawContours(np.zeros(paper.shape, np.uint8), outlines, -1, 1, cv2.FILLED).view(bool)
