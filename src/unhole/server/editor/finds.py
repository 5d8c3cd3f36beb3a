"""What Find marks, and switching one find on or off. Of a document, only the list of its finds changes here."""

import functools

import cv2
import numpy as np

from unhole.detect.outlines import Patch, painted
from unhole.detect.things import Scene, Thing, names_things
from unhole.errors import warn
from unhole.geometry import Box, components, dilate, where
from unhole.images.tones import as_rgb
from unhole.jobs.find import Find
from unhole.server.editor import marking
from unhole.server.editor.step import AVOID, HOLE, NOWHERE, PROPOSED, Step
from unhole.server.editor.working import WorkingCopy

NOTHING = Step(NOWHERE, np.zeros((0, 0), np.uint8))
Outline = list[list[int]]  # corners, as x and y


def found(working: WorkingCopy, kind: str, margin: int, select_model: str) -> Step:
    """Things and shadows have a margin of their own."""
    if names_things(kind):
        return _things(working, kind, select_model)
    if kind == "shadows":
        marked = working.marked_with(HOLE, working.box)
        mask = (
            Find(shadows=True, avoid=avoided(working, working.box, marked)).marks(working.edited, marked).hole & ~marked
        )
    else:
        mask = Find(find=kind, grow=margin, avoid=working.protected).marks(working.edited).hole
    if mask.any():
        return marking.proposed(working, mask)
    warn("No shadow was found at the foot of what is marked." if kind == "shadows" else "Nothing was found.")
    return NOTHING


def switched(working: WorkingCopy, point: tuple[float, float], reach: float) -> Step | None:
    """Mark or unmark the find at a point, or else the nearest within reach. None if there is none."""
    if not (chosen := _nearest(working, int(point[1]), int(point[0]), round(reach))):
        return None
    if _is_on(working, chosen):
        return _unmarked(working, chosen)
    return marking.hole(
        working, *_clear_of(chosen.hole, [one for one in _off(working) if one is not chosen]), proposed=True
    )


def avoided(working: WorkingCopy, box: Box, hole: np.ndarray) -> np.ndarray | None:
    """What a fill must not copy: what is protected, and the subjects that stay, unless the hole lies mostly on one."""
    patch = Patch(box, hole)
    subjects = [one for one in working.finds if one.is_subject]
    kept = [one.hole.without(patch) for one in subjects if 2 * one.outline.shared(patch) < patch.area]
    if not kept:
        return working.protected
    mask = painted(kept, working.box.shape)
    return mask if working.protected is None else mask | working.protected


def outlines(working: WorkingCopy) -> list[Outline]:
    traced = []
    for box, mask in (one.outline for one in working.finds):
        contours, _ = cv2.findContours(
            mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=box[1::-1]
        )
        traced += [cv2.approxPolyDP(one, max(box.shape) / 500, True)[:, 0].tolist() for one in contours]
    return traced


def _things(working: WorkingCopy, kind: str, select_model: str) -> Step:
    """They take the place of the finds that they overlap, so Bystanders after People gives the subjects back."""
    if not working.scene or working.scene[0] != working.version:
        working.scene = working.version, Scene(as_rgb(working.edited), select_model)
    if not (things := working.scene[1].named(kind)):
        warn("Nothing was found.")
        return NOTHING
    working.finds = [old for old in working.finds if not any(_is_same(old, new) for new in things)] + things
    holes, kept = [one.hole for one in things if not one.is_subject], [one.hole for one in things if one.is_subject]
    if not holes:
        warn("Everyone here looks like a main subject. Click those who should go.")
    wanted = painted(holes, working.box.shape)
    step = marking.hole(working, working.box, wanted, proposed=True)
    spared = painted(kept, working.box.shape) & ~wanted & working.marked_with(PROPOSED, working.box)
    flips = step.flips | marking.erase(working, working.box, spared, "hole").flips
    return Step(box := Box.around(flips > 0), flips[box.slices])


def _nearest(working: WorkingCopy, y: int, x: int, reach: int) -> Thing | None:
    """A click inside a thing means that thing, even where another's margin lies over it."""
    pixel = Box(y, x, y + 1, x + 1)
    if under := [one for one in working.finds if one.outline.on(pixel).any()]:
        return min(under, key=lambda one: one.outline.area)
    if min((near := pixel.grown(reach, working.box.shape)).shape) <= 0:
        return None
    rows, cols = where(np.any([working.marked_with(PROPOSED, near), *(one.hole.on(near) for one in working.finds)], 0))
    if not len(rows):
        return None
    nearest = np.hypot(rows + near.top - y, cols + near.left - x).argmin()
    y, x = int(rows[nearest]) + near.top, int(cols[nearest]) + near.left
    return next((one for one in working.finds if one.hole.on(Box(y, x, y + 1, x + 1)).any()), None) or _part(
        working, y, x
    )


def _part(working: WorkingCopy, y: int, x: int) -> Thing:
    """The connected marks at a pixel, which are listed as a find so that they can be switched on again."""
    others = painted((one.hole for one in working.finds), working.box.shape)[(box := working.marked).slices]
    labels, _ = components(working.marked_with(PROPOSED, box) & ~others)
    part = Patch(box, labels == labels[y - box.top, x - box.left]).trimmed()
    working.finds.append(thing := Thing(part, part))
    return thing


def _unmarked(working: WorkingCopy, chosen: Thing) -> Step:
    """With what was found hanging on it, such as its shadow; but other finds that are on keep their marks."""
    box, others = working.marked, [one for one in working.finds if one is not chosen and _is_on(working, one)]
    own, theirs = chosen.hole.on(box), painted((one.hole for one in others), working.box.shape)[box.slices]
    labels, _ = components(working.marked_with(PROPOSED, box) & ~own & ~theirs)
    hanging = np.isin(labels, np.setdiff1d(labels[dilate(own, 1)], np.append(labels[dilate(theirs, 1)], 0)))
    if chosen.outline is not chosen.hole:  # a thing, not a speck: it stays, so it is not to be copied
        working.finds = [one._replace(is_subject=True) if one is chosen else one for one in working.finds]
    return marking.erase(working, box, own & ~theirs | chosen.outline.on(box) | hanging, "hole")


def _is_on(working: WorkingCopy, thing: Thing) -> bool:
    box, mask = thing.outline
    free = mask & ~working.marked_with(AVOID, box)
    return bool(2 * np.count_nonzero(free & working.marked_with(HOLE, box)) > np.count_nonzero(free))


def _off(working: WorkingCopy) -> list[Thing]:
    return [one for one in working.finds if not _is_on(working, one)]


def _clear_of(patch: Patch, things: list[Thing]) -> Patch:
    return functools.reduce(Patch.without, (one.outline for one in things), patch)


def _is_same(one: Thing, other: Thing) -> bool:
    return 2 * one.outline.shared(other.outline) > max(one.outline.area, other.outline.area)
