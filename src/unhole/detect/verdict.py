"""Decide from the scratch network's logits whether a picture is damaged at all, and which marks to believe.

The network also answers to ropes, whiskers and collars, but seldom surely, and seldom along much of their length.
"""

import cv2
import numpy as np

from unhole.detect.marking import confirmed
from unhole.geometry import components, depth, dilate
from unhole.toning import TINT, is_toned

UNIT = 512  # lengths are in pixels of a picture with the area of a square of this side
SURE, CERTAIN = 2.0, 4.0  # logits; a broad mark counts as evidence only above the second
DARK = 1.5  # logits that a dark mark loses as evidence: cracks show white paper, while wires and twigs are dark
THIN = 2.5  # the depth up to which a mark counts in full
IN_COLOUR = 0.6  # what evidence is worth in a picture in full colour, since few of those are damaged
AMPLE = 0.25, 1.0  # as the evidence grows from the one to the other, less is asked of each mark:
FOLLOWED, PEAK = (-0.5, -0.9), (2.0, 1.0)  # the logit down to which it is followed, and the one that it must reach
DEPTHS, DEEPER = (1.3, 3.0), (0.0, 1.5)  # and the more that is asked of a mark with these mean depths
SKIRT, HIGHEST_SKIRT = (
    3.0,
    2.0,
)  # a sure mark is blurred outwards: what lies this far under its ridge is cut, up to this
BROAD = 10  # the width from which a mark made in error would take a whole thing away
LUMPS = (5.0, 9.5), (1.5, 5.0)  # the depths of such a part, and the mean logits that it then needs
BAND, CORNER = 1.5, 4.0  # the less that it needs if it is several times as long as wide, or lies in a corner


def evidence(scores: np.ndarray, rgb: np.ndarray) -> float:
    """About the length of the sure marks, in sides of the picture. `rgb` has the size of the scores."""
    side, marked = np.sqrt(scores.size), scores > -1
    if scores.max() <= SURE or marked.all():
        return 0.0
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    is_dark = grey[marked] < cv2.blur(grey, (1 + round(side / 25),) * 2)[marked]
    depths, values = cv2.dilate(depth(marked), np.ones((15, 15), np.uint8))[marked], scores[marked] - DARK * is_dark
    thinness = np.minimum(1, THIN * side / UNIT / depths) ** 2
    weights = (values - SURE).clip(0, 2) * thinness + (values - CERTAIN).clip(0, 2)
    step = 1 + int(side / 64)
    is_grey = is_toned(rgb[::step, ::step].reshape(-1, 3) / 255, noise=TINT)
    return float((weights / (2 * depths)).sum() / side * (1 if is_grey else IN_COLOUR))


def believed(scores: np.ndarray, evidence: float) -> np.ndarray:
    unit = np.sqrt(scores.size) / UNIT
    likely = scores > np.interp(evidence, AMPLE, FOLLOWED)
    likely &= ~_doubtful_lumps(scores, likely, max(unit, 0.5))
    peak = np.interp(evidence, AMPLE, PEAK)
    marks = confirmed(scores, likely, lambda depths: peak + np.interp(depths / max(unit, 1), DEPTHS, DEEPER))
    nearby = cv2.dilate(scores, np.ones((5, 5), np.uint8))
    return marks & (scores > np.minimum(nearby - SKIRT, HIGHEST_SKIRT))


def _doubtful_lumps(scores: np.ndarray, likely: np.ndarray, unit: float) -> np.ndarray:
    """A collar or a cuff that a crack touches would else pass as a part of the crack."""
    radius = BROAD * unit / 2
    if not (cores := (depths := depth(likely)) > radius).any():
        return cores
    labels, boxes = components(likely & (depth(~cores) <= radius + 1))
    doubtful = np.zeros(len(boxes) + 1, bool)
    for label, box in enumerate(boxes, 1):
        part = labels[box.slices] == label
        in_corner = (box.top == 0 or box.bottom == len(scores)) and (box.left == 0 or box.right == scores.shape[1])
        deepest = depths[box.slices][part].max()
        ease = CORNER if in_corner else BAND * (np.hypot(*box.shape) > 12 * deepest)
        doubtful[label] = scores[box.slices][part].mean() < max(np.interp(deepest / unit, *LUMPS) - ease, 1)
    return dilate(doubtful[labels], round(2 * unit))
