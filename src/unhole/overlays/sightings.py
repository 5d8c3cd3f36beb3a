"""From rough sightings of an overlay to its matte: estimate it, align each sighting with it, and estimate again."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from unhole.geometry import Box, components, dilate
from unhole.overlays.edges import VIEWS, Consensus, field, zoomed
from unhole.overlays.layers import FAINT, OPAQUE, RIM, Layer, Place, cut
from unhole.overlays.locating import SURE, evidence, fitted
from unhole.overlays.matting import matte_of, variation
from unhole.overlays.plateaus import evened

FEWEST = 4
FEW = 12  # a matte from fewer sightings can be made of their own chance likeness
LARGEST = 2**21  # pixels: a larger overlay is estimated on reduced pictures
VARIED = 14  # levels by which the pictures must differ beside a mark, or else it may be a part of one scene


class Sighting(NamedTuple):
    rgb: np.ndarray  # a part of a picture
    place: Place  # of the overlay in that, with some room

    @classmethod
    def of(cls, rgb: np.ndarray, place: Place) -> "Sighting":
        box = place.box.grown(16, rgb.shape)
        zoom = min(1.0, math.sqrt(LARGEST / (place.width * place.height)))
        return cls(zoomed(rgb[box.slices], zoom).copy(), place.moved(-box.top, -box.left).zoomed(zoom))


def matte_from(sightings: list[Sighting]) -> np.ndarray | None:
    """None unless they show one overlay, on different grounds."""
    middle = sorted((one.place for one in sightings), key=lambda place: place.width)[len(sightings) * 2 // 3]
    shape = round(middle.height), round(middle.width)
    sightings = _on_whole_pixels(sightings, shape)
    matte, least = _matte(sightings, shape), max(FEWEST, len(sightings) / 2)
    for _ in range(2):
        if matte is None:
            break
        moved = [one._replace(place=fitted(matte, one.rgb, one.place)._replace(opacity=1)) for one in sightings]
        moved = _on_whole_pixels(moved, shape)
        moved = [one for one in moved if evidence(Layer.of(matte, one.place, one.rgb.shape), one.rgb) > SURE / 2]
        if [one.place for one in moved] == [one.place for one in sightings]:
            break
        if len(moved) < least:
            return None
        sightings, matte = moved, _matte(moved, shape)
    if matte is None or (len(sightings) < FEW and not _foretells(sightings, shape)):
        return None
    return matte[Box.around(matte[..., 3] > FAINT).grown(RIM, shape).slices]


def _foretells(sightings: list[Sighting], shape: tuple[int, int]) -> bool:
    """Whether a matte from most of the sightings shows in the others."""
    matte = _matte([one for number, one in enumerate(sightings) if number % 4], shape)
    if matte is None:
        return False
    scores = [evidence(Layer.of(matte, one.place, one.rgb.shape), one.rgb) for one in sightings[::4]]
    return bool(np.median(scores) > SURE)


def _on_whole_pixels(sightings: list[Sighting], shape: tuple[int, int]) -> list[Sighting]:
    """If most have one size and lie alike on the pixels, they were pasted so, and need no resampling."""
    places = np.array([one.place[:4] for one in sightings])
    size = np.median(places[:, 2:], 0)
    corners = places[:, :2] + (places[:, 2:] - shape[::-1]) / 2
    corners -= np.angle(np.exp(2j * np.pi * corners).sum(0)) / (2 * np.pi)
    alike = (np.abs(places[:, 2:] - size) < 1.2).all(1) & (np.abs(corners - corners.round()) < 0.3).all(1)
    if alike.mean() < 0.7 or np.abs(size - shape[::-1]).max() > 1.5:
        return sightings
    whole = (Place(left, top, shape[1], shape[0]) for left, top in corners.round().tolist())
    return [
        one._replace(place=place) if same else one for one, place, same in zip(sightings, whole, alike, strict=True)
    ]


def _matte(sightings: list[Sighting], shape: tuple[int, int]) -> np.ndarray | None:
    crops, seen = np.empty((len(sightings), *shape, 3), np.uint8), np.empty((len(sightings), *shape), bool)
    views = [Consensus(shape) for _ in VIEWS]
    for number, (rgb, place) in enumerate(sightings):
        crops[number] = cut(rgb, place, shape, cv2.BORDER_REPLICATE).round().clip(0, 255)
        ys = place.top + (np.arange(shape[0]) + 0.5) * place.height / shape[0]
        xs = place.left + (np.arange(shape[1]) + 0.5) * place.width / shape[1]
        seen[number] = np.outer((ys > 0) & (ys < rgb.shape[0]), (xs > 0) & (xs < rgb.shape[1]))
        for view, consensus in enumerate(views):
            consensus.add(field(crops[number], view) * seen[number, ..., None])
    spread, edges = variation(crops, seen), np.zeros(shape, bool)
    for mark in (mark for consensus in views for mark in consensus.marks()):
        if np.percentile(spread[dilate(mark, 3)], 70) > VARIED:
            edges |= mark
    if not edges.any():
        return None
    matte = matte_of(crops, seen, dilate(edges, 2))
    _spare_frames(matte, seen.mean(0) > 0.3)
    return evened(matte) if matte[..., 3].max() > 0.04 else None


def _spare_frames(matte: np.ndarray, visible: np.ndarray) -> None:
    """What is opaque and reaches the pictures' edge is a border or a panel, with nothing known behind it."""
    labels, _ = components(matte[..., 3] > OPAQUE)
    framing = np.isin(labels, np.setdiff1d(labels[dilate(~visible, 2)], [0]))
    matte[dilate(framing, 3)] = 0
