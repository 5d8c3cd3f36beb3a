"""Tell the people that a picture is of from those who only happen to be in it."""

import math

import cv2
import numpy as np

from unhole.detect.outlines import Patch
from unhole.pixels import resize

LEAD = 0.1  # the least prominence of a leader: that of someone sharp, in the middle, and a fifth of the frame tall
PEER, COMPANION = 0.55, 0.3  # of the leader's prominence: for anyone, and for one who stands with a subject
SHARP = 0.6  # of the sharpest large person's sharpness: down to this, clothes differ as much as focus does
NOISE = 8  # what grain alone gives as Sobel's gradient
VIEW = 1000  # the picture's longer side, at which focus is judged


def subjects(rgb: np.ndarray, people: list[Patch]) -> list[bool]:
    if not people:
        return []
    sizes = np.array([math.sqrt(one.area / rgb[..., 0].size) for one in people])
    sharpness = np.array([_sharpness(rgb, one) for one in people])
    focus = (sharpness / sharpness[sizes > 0.3 * sizes.max()].max() / SHARP).clip(0.3, 1)
    prominence = sizes * focus * [_place(one, rgb.shape[1]) for one in people]
    if (best := prominence.max()) < LEAD:
        return [False] * len(people)
    chosen = prominence >= PEER * best
    while joining := [
        number
        for number in np.flatnonzero(~chosen & (prominence >= COMPANION * best) & (focus > 0.8))
        if any(_stands_with(people[number], people[other]) for other in np.flatnonzero(chosen))
    ]:
        chosen[joining] = True
    return chosen.tolist()


def _place(person: Patch, width: int) -> float:
    """1 in the middle, and less towards the sides, most of all for someone whom they cut."""
    box = person.box
    cut = max(person.mask[:, 0].mean() * (box.left == 0), person.mask[:, -1].mean() * (box.right == width))
    return (1 - 0.4 * ((box.left + box.right) / width - 1) ** 2) * (1 - 0.4 * cut)


def _sharpness(rgb: np.ndarray, person: Patch) -> float:
    """How much a blur weakens the strongest edges in and round it, which depends little on their contrast."""
    zoom = min(1, VIEW / max(rgb.shape[:2]))
    box = person.box.grown(round(6 / zoom), rgb.shape)
    shape = tuple(math.ceil(side * zoom) for side in box.shape)
    grey = cv2.cvtColor(resize(rgb[box.slices], shape), cv2.COLOR_RGB2GRAY).astype(np.float32)
    inside = resize(person.on(box) * np.uint8(255), shape) > 127
    if not inside.any():
        return 1e-3
    sharp, blurred = (
        np.percentile(cv2.magnitude(cv2.Sobel(view, -1, 1, 0), cv2.Sobel(view, -1, 0, 1))[inside], 97)
        for view in (grey, cv2.GaussianBlur(grey, (0, 0), 1.2))
    )
    return max(float((sharp - blurred) / (sharp + NOISE)), 1e-3)


def _stands_with(person: Patch, subject: Patch) -> bool:
    """Beside a subject and on the same ground, as a child is; or held in front. Those behind have their feet higher."""
    one, other, height = person.box, subject.box, subject.box.shape[0]
    apart = max(one.left - other.right, other.left - one.right)
    beside = apart < 0.3 * height and one.bottom > other.bottom - 0.1 * height
    return beside or (apart < -0.5 * one.shape[1] and one.top > other.top and person.area > 0.15 * subject.area)
