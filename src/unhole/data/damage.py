"""Lay damage on a photograph, as a scanner sees it: bare paper, lifted edges that cast shadows, and dirt."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from unhole.data import wear
from unhole.data.ageing import aged, mottle, paint, scanned, to_bytes
from unhole.pixels import channel_mean, resize

TOUCHED = 0.3  # a pixel counts as damaged once this share of it is covered
LEAST_CONTRAST = 0.05  # fainter marks are left out: asking for them would teach a detector to guess


class Kind(NamedTuple):
    draw: wear.Drawing
    share: float
    dark: float  # how often it is
    least_opacity: float
    shadowed: float  # how often it is
    mottling: float = 1


KINDS = (
    Kind(wear.cracks, 0.41, 0.05, 0.6, 0.6),
    Kind(wear.flakes, 0.07, 0.12, 0.9, 0.5),
    Kind(wear.corner, 0.08, 0, 1, 0.5),
    Kind(wear.dust, 0.1, 0.3, 0.45, 0.05),
    Kind(wear.Lines(6, (40, 550), 0.3, 3.5, 0.4, is_fold=True), 0.1, 0.05, 0.4, 1),  # creases
    Kind(wear.Lines(25, (8, 300), 0.1, 2, 0.4), 0.08, 0.2, 0.3, 0.15),  # hairlines
    Kind(wear.Lines(8, (600, 1500), 0.003, 6, 0.25, is_aligned=True), 0.1, 0.35, 0.15, 0.15),  # a film's scratches
    Kind(wear.Lines(4, (80, 500), 0.1, 25, 0), 0.06, 0.3, 0.9, 0, mottling=0),  # a pen, or a scanner's fault
)


def damaged(image: np.ndarray, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """An RGB uint8 photograph as an old print with damage, or now and then with none, and the damaged pixels."""
    modern = rng.random() < 0.3
    picture = image / np.float32(255) if modern else aged(image, rng)
    cover = np.zeros(image.shape[:2], np.float32)
    for _ in range(rng.choice(3, p=(0.2, 0.5, 0.3))):
        kind = KINDS[rng.choice(len(KINDS), p=[kind.share for kind in KINDS])]
        touched = _lay(spoiled := picture.copy(), kind, rng)
        change = channel_mean(np.abs(spoiled - picture))
        if (touched > TOUCHED).any() and change[touched > TOUCHED].mean() > LEAST_CONTRAST:
            picture, cover = spoiled, np.maximum(cover, touched)
    if not modern or rng.random() < 0.3:
        picture, cover = scanned(picture, cover, rng)
    return to_bytes(picture), cover > TOUCHED


def _lay(picture: np.ndarray, kind: Kind, rng: Generator) -> np.ndarray:
    """One layer of damage, in place. Gives how much each pixel is touched."""
    shape = picture.shape[:2]
    kind.draw(layer := wear.Layer(*np.zeros((3, *np.multiply(shape, wear.FINE)), np.float32)), rng)
    lost, fold, deep = (resize(plane, shape).clip(0, 1) for plane in (layer.lost, layer.fold, layer.deep * layer.lost))
    touched, clumps = np.maximum(lost, fold), kind.mottling * mottle(shape, 2 * 12 ** rng.random(), rng)
    if rng.random() < kind.shadowed:
        shift, strength = np.column_stack([np.eye(2), rng.uniform(-2.2, 2.2, 2)]), 0.12 + 0.6 * rng.random() ** 2
        shadow = cv2.warpAffine(cv2.GaussianBlur(touched, (0, 0), rng.uniform(0.3, 1.3)), shift, shape[::-1])
        shadow = (1.4 * shadow - touched).clip(0, 1) * (0.7 + 0.3 * clumps).clip(0, 1)
        paint(picture, _tone(0, 0), strength * shadow)
        touched = np.maximum(touched, min(2 * strength, 1) * shadow)
    paper = _tone(1 - 0.3 * rng.random() ** 2, 0.4 * rng.random() ** 1.5 * (rng.random() < 0.65))
    paint(picture, paper, (fold * (0.1 + 0.4 * rng.random() ** 1.5) * (1 + 0.3 * clumps)).clip(0, 1))
    opacity = min(1, rng.uniform(kind.least_opacity, 0.8 if kind.least_opacity < 0.2 else 1.3))
    colour = _tone(0.3 * rng.random() ** 2, 0) if rng.random() < kind.dark else paper
    paint(picture, colour, (opacity * lost * (1 + 0.1 * rng.random() * clumps)).clip(0, 1))
    card, lid = _tone(rng.uniform(0.6, 0.95), rng.uniform(0.2, 0.6)), _tone(rng.choice([0.08, 0.92, 1]), 0)
    paint(picture, card if rng.random() < 0.45 else lid, opacity * deep)
    return touched


def _tone(level: float, warmth: float) -> np.ndarray:
    """From grey through cream to brown."""
    return (level * (1 - warmth * np.array([0, 0.35, 0.9]))).astype(np.float32)
