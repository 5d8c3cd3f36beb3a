"""The holes that were just filled, with what they held before."""

from typing import NamedTuple

import numpy as np

from unhole.geometry import Box, components, dilate, inside, overlap, placed
from unhole.images import Reshape
from unhole.pixels import picked, put_back
from unhole.server.editor.history import History
from unhole.server.editor.step import Kind, extent
from unhole.server.editor.working import WorkingCopy

RECENT = 10  # fills count as just made, unless a job has changed the whole picture since


class Patch(NamedTuple):
    box: Box
    hole: np.ndarray  # booleans over the box
    origin: np.ndarray  # the hole's pixels before it was first filled, N×C


class LastFill(NamedTuple):
    box: Box
    hole: np.ndarray
    seed: int
    margins: Reshape | None  # if the hole is the border that Extend added


def last_fill(history: History) -> LastFill | None:
    """What can be tried again."""
    if not (made := history.done_of(Kind.FILL, Kind.JOB)):
        return None
    step = history.step(made[-1])
    if step.reshape is not None and not step.reshape.margins.any():
        return None
    newest = history.done_of(Kind.FILL, Kind.JOB, Kind.REFILL)[-1]
    fill = (step if newest == made[-1] else history.step(newest)).fill
    assert fill
    return LastFill(step.box, _patch(history, made[-1]).hole, fill.seed, step.reshape)


def joined(history: History, working: WorkingCopy, box: Box, hole: np.ndarray) -> tuple[Patch, np.ndarray]:
    """A hole together with the recent ones that it touches, and which of those pixels have been filled before."""
    waiting, patches, reach = _recent(history), {}, box
    while near := [n for n in waiting if overlap(history.box(n), reach.grown(1, working.box.shape)).area]:
        for number in near:
            waiting.remove(number)
            patches[number], reach = _patch(history, number), reach.joined(history.box(number))
    own, filled = placed(hole, box, reach), np.zeros(reach.shape, bool)
    for patch in patches.values():
        filled[inside(patch.box, reach)] |= patch.hole
    if not (dilate(placed(hole, box, rim := box.grown(1, working.box.shape)), 1) & placed(filled, reach, rim)).any():
        return Patch(box, hole, picked(working.pixels[box.slices], hole)), np.zeros_like(hole)
    labels, _ = components(own | filled)
    whole = np.isin(labels, np.unique(labels[own]))
    origin, box = working.pixels[reach.slices].copy(), extent(whole, reach)
    for number in sorted(patches, reverse=True):
        put_back(origin[inside(patches[number].box, reach)], patches[number].hole, patches[number].origin)
    part = inside(box, reach)
    return Patch(box, whole[part], picked(origin[part], whole[part])), (filled & whole)[part]


def within(patch: Patch, hole: np.ndarray) -> Patch:
    """The part of a patch where a mask over its box is true."""
    return Patch(patch.box, patch.hole & hole, patch.origin[hole[patch.hole]])


def _recent(history: History) -> list[int]:
    job = max(history.done_of(Kind.JOB), default=0)
    return [number for number in history.done_of(Kind.FILL)[-RECENT:] if number > job]


def _patch(history: History, number: int) -> Patch:
    """A step's hole, without the pixels that have been given back since."""
    step = history.step(number)
    assert step.fill
    patch = Patch(step.box, step.fill.hole, step.fill.before if step.fill.origin is None else step.fill.origin)
    for later in history.done_of(Kind.GIVE_BACK):
        if later > number and (given := history.step(later)).fill:
            patch = within(patch, ~placed(given.fill.hole, given.box, step.box))
    return patch
