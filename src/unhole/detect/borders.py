"""Tell a print's picture from its border, its mount and the scanner's lid."""

import cv2
import numpy as np

from unhole.geometry import components, dilate

PLAIN = 0.07  # of white: how far a border strays from its own tone
AROUND = 0.75  # the least share of the outline that a border takes
LEAST_AREA, LEAST_FILLING = 0.2, 0.7  # a picture's share of the scan, and of the rectangle round it; an oval has 0.79
STRIP = 0.15  # of a side: the widest black or white strip along one edge alone
EDGE = 0.06  # of a side: how far in a dark line round the picture may run
MARGIN = 0.015  # of the shorter side: a border's edge is soft and uneven


def inside_borders(luma: np.ndarray) -> np.ndarray:
    """The pixels of the picture itself, from brightness between 0 and 1. With no border, that is all of them."""
    inside = np.ones(luma.shape, bool)
    if min(luma.shape) < 32:
        return inside
    luma, margin = cv2.medianBlur(luma.astype(np.float32), 3), 1 + round(MARGIN * min(luma.shape))
    for _ in range(3):  # a border, on a mount, under a lid
        if (framed := _framed(luma, inside)) is None:
            break
        inside &= ~dilate(~framed, margin)
    rows, columns = (round(EDGE * side) for side in luma.shape)
    darkest = np.percentile(luma[rows:-rows, columns:-columns], 0.2)
    for turns in range(4):
        edge = np.rot90(luma, turns)[: (rows, columns)[turns % 2]]
        if (edge < darkest - PLAIN).any(0).mean() > 0.5:  # a dark line, perhaps askew
            np.rot90(inside, turns)[: len(edge)] = False
        side = np.rot90(luma, turns)[: round(STRIP * luma.shape[turns % 2])]
        blank = np.maximum((side < 0.1).mean(1), (side > 0.93).mean(1)) > 0.9
        if width := int(blank.argmin()):  # none if it goes on, as a sky does
            np.rot90(inside, turns)[: width + margin] = False
    return inside


def _framed(luma: np.ndarray, inside: np.ndarray) -> np.ndarray | None:
    """What a band of one tone along the outline of `inside` surrounds, if that is shaped like a print."""
    if not (outline := inside & dilate(np.pad(~inside, 1, constant_values=True), 2)[1:-1, 1:-1]).any():
        return None
    plain = inside & (np.abs(luma - np.median(luma[outline])) < PLAIN)
    if plain[outline].mean() < AROUND:
        return None
    labels = components(plain)[0]
    labels, parts = components(inside & ~(plain & np.isin(labels, np.unique(labels[outline]))))
    if not parts:
        return None
    rest = labels == 1 + np.bincount(labels.ravel())[1:].argmax()
    hull = cv2.convexHull(cv2.findNonZero(rest.view(np.uint8)))  # the picture's own tones may run into the border
    if rest.sum() < max(LEAST_AREA * rest.size, LEAST_FILLING * np.prod(cv2.minAreaRect(hull)[1])):
        return None
    return cv2.fillConvexPoly(np.zeros(rest.shape, np.uint8), hull, 1).view(bool)
