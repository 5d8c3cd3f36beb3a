"""Undo a layer in a picture, and clean what compression and resampling made of its edges."""

import itertools
from typing import NamedTuple

import cv2
import numpy as np

from unhole.geometry import dilate
from unhole.images import Picture
from unhole.images.tones import Tones
from unhole.overlays.layers import Layer
from unhole.pixels import LUMA

RINGING = 4  # pixels from an overlay's edge that are cleaned
ROOM = 3 * RINGING  # round a layer, to compare with
LEAST_NOISE, MOST_NOISE = 0.8 / 255, 6 / 255
TRACE = 3 / 255  # the least roughness that shows as an outline


class Zones(NamedTuple):
    edges: np.ndarray  # of the overlay
    far: np.ndarray  # beyond their ringing
    usable: np.ndarray  # not opaque


def undo(
    picture: Picture,
    layer: Layer,
    changed: np.ndarray,
    hole: np.ndarray,
    avoid: np.ndarray | None,
    *,
    rough: bool = False,
) -> None:
    """In the picture's own pixels, which are marked in `changed`. What still needs filling is marked in `hole`.

    A `rough` layer may fit badly, and then its edges need filling too.
    """
    tones, box = Tones(picture), layer.box.grown(ROOM, picture.pixels.shape)
    matte = np.zeros((*box.shape, 4), np.float32)
    matte[layer.box.moved(-box.top, -box.left).slices] = layer.matte
    if tones.count == 1:
        matte[..., :3] = matte[..., :3] @ LUMA[:, None]
    layer, pixels = Layer(box, matte), picture.pixels[box.slices]
    before, touched, left = tones.read(pixels), layer.touched, layer.opaque
    after = layer.undone(before)
    steepness = cv2.morphologyEx(matte, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(2)
    edges = steepness > 0.2 * steepness.max()
    zones = Zones(edges & ~left, dilate(edges, ROOM) & ~dilate(edges, 2 * RINGING - 1) & ~left, ~left)
    if min(np.count_nonzero(zones.edges), np.count_nonzero(zones.far)) >= 32:
        touched |= _clean(after, zones)
        left |= rough and _traces(after, zones)
    tones.write(after[..., : tones.count].clip(np.minimum(before, 0), np.maximum(before, 1)), result := pixels.copy())
    free = True if avoid is None else ~avoid[box.slices]
    pixels[touched & free] = result[touched & free]
    changed[box.slices] |= touched & free
    hole[box.slices] |= left & free


def _clean(rgb: np.ndarray, zones: Zones) -> np.ndarray:
    """By non-local means near the edges, in place; gives the pixels that it changed.

    The noise is the roughness that the edges have beyond that of the picture round them, so a picture that was neither
    compressed nor resampled is not smoothed.
    """
    ycc = cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb)
    rough = (ycc - cv2.blur(ycc, (3, 3))) ** 2
    inner, outer = (
        np.percentile(rough[zone], 40, axis=0) for zone in (dilate(zones.edges, 1) & zones.usable, zones.far)
    )
    noise = np.sqrt((inner - 1.3 * outer).clip(0) / 0.275).clip(1e-3, MOST_NOISE)  # a square's 40th percentile
    near = dilate(zones.edges, RINGING) & zones.usable & (noise.max() > LEAST_NOISE)
    if near.any():
        guide = ycc / (2 * np.array([noise[0], *[3 * noise[1:].max()] * 2], np.float32))
        total, weights = np.zeros_like(ycc), np.full(near.shape, 1e-6, np.float32)
        for shift in itertools.product(range(-3, 4), repeat=2):
            distance = cv2.transform(np.square(np.roll(guide, shift, (0, 1)) - guide), np.ones((1, 3)))
            weight = np.exp(-cv2.blur(distance, (3, 3))) * np.roll(zones.usable, shift, (0, 1))
            total += weight[..., None] * np.roll(ycc, shift, (0, 1))
            weights += weight
        ycc += cv2.blur(near.astype(np.float32), (3, 3))[..., None] * (total / weights[..., None] - ycc)
        rgb[near] = cv2.cvtColor(ycc, cv2.COLOR_YCrCb2RGB)[near]
    return near


def _traces(rgb: np.ndarray, zones: Zones) -> np.ndarray:
    """The edges that still show, as when each copy of a mark is a little warped."""
    grey = rgb @ LUMA
    rough = np.abs(grey - cv2.medianBlur(grey, 5))
    limit = max(TRACE, 1.5 * np.percentile(rough[zones.far], 90))
    showing = zones.edges & (rough > limit)
    if np.count_nonzero(showing) < 0.15 * np.count_nonzero(zones.edges):
        return np.zeros_like(showing)
    return dilate(zones.edges & dilate(showing, 4), 1)
