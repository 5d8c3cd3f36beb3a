"""Work out the steps that change the pixels, each by calling a job. Nothing here changes a document."""

import dataclasses
from typing import Any

import numpy as np
from pydantic import BaseModel, StrictFloat, StrictInt

from unhole.errors import UnholeError, warn
from unhole.geometry import Box, placed
from unhole.images import Reshape
from unhole.jobs import Job
from unhole.jobs.extend import Extend
from unhole.jobs.find import Find
from unhole.jobs.remove import Remove
from unhole.methods import registry
from unhole.methods.base import Traits
from unhole.pixels import picked
from unhole.server.editor import finds, recent
from unhole.server.editor.document import Document
from unhole.server.editor.step import AVOID, GUIDE, HOLE, PROPOSED, Fill, Kind, Step, extent, union
from unhole.server.editor.working import WorkingCopy
from unhole.server.methods import known_method


class Filler(BaseModel):
    """A method, and its options."""

    method: str = "auto"
    options: dict[str, StrictInt | StrictFloat] = {}  # only numbers, so never a path

    @property
    def traits(self) -> Traits:
        return registry.runnable()[known_method(self.method)]

    def arguments(self) -> dict[str, Any]:
        """As a job takes them."""
        return {"method": known_method(self.method), "options": self.options}


def fill(document: Document, filler: Filler, drawn: Step | None = None) -> Step:
    """Fill what is marked, together with a stroke that has not been applied, so that one undo takes back both.

    Recent holes that it touches are filled again with it, since each of them continued what had not yet been painted.
    A stroke that lies wholly inside them is a touch-up, and is filled alone.
    """
    working = document.working
    around = union(working.marked, drawn.box) if drawn else working.marked
    hole = working.marked_with(HOLE, around)
    if drawn:
        hole |= placed(drawn.flips > 0, drawn.box, around)
    if not (box := extent(hole, around)).area:
        raise UnholeError("Nothing is marked. Paint over what should go.")
    hole = placed(hole, around, box)
    patch, refilled = recent.joined(document.history, working, box, hole)
    is_touch_up = not (patch.hole & ~refilled).any()
    patch = recent.within(
        patch, placed(hole, box, patch.box) if is_touch_up else ~working.marked_with(AVOID, patch.box)
    )
    made = removed(working, patch.box, patch.hole, filler, 0)
    used = working.marks[patch.box.slices] & (HOLE | PROPOSED)
    return Step(patch.box, used, made._replace(origin=patch.origin if refilled.any() else None), kind=Kind.FILL)


def removed(working: WorkingCopy, box: Box, hole: np.ndarray, filler: Filler, seed: int) -> Fill:
    """A fill of a hole, steered by the guide lines and the protection that can be seen."""
    follows = filler.traits.sketch
    if not follows and (working.marked_with(GUIDE, box) & hole).any():
        unused = f"{filler.method} cannot follow a Guide line, and filled without it. The method auto can."
        warn(unused)
    sketch = working.marked_with(GUIDE, working.box) if follows and working.has(GUIDE) else None
    job = Remove(hole=Find(avoid=finds.avoided(working, box, hole)), sketch=sketch, seed=seed, **filler.arguments())
    with working.lending(box, hole) as (before, mask):
        job.in_place(working.edited, mask)
        after = picked(working.pixels[box.slices], hole)
    return Fill(hole, before, working.picture.snapped(after), seed)


def extended(working: WorkingCopy, margins: Reshape, hole: np.ndarray, filler: Filler, seed: int) -> Fill:
    """Another fill of the border that Extend added."""
    left, top, right, bottom = margins[:4]
    inner = Box(top, left, working.box.bottom - bottom, working.box.right - right)
    avoid = working.marked_with(AVOID, inner) if working.has(AVOID) else None
    job = Extend(left=left, top=top, right=right, bottom=bottom, seed=seed, avoid=avoid, **filler.arguments())
    edit = job(dataclasses.replace(working.picture, pixels=working.pixels[inner.slices]), None, working.box.area)
    return Fill(hole, picked(working.pixels, hole), working.picture.snapped(picked(edit.pixels, hole)), seed)


def whole(working: WorkingCopy, job: Job, max_pixels: int, *, uses_marks: bool = False) -> Step:
    """A job on the whole picture. With `uses_marks`, it gets the marked hole as its mask, if there is one."""
    used = working.marks & (HOLE | PROPOSED) if uses_marks and working.has(HOLE) else None
    edit = job(working.edited, None if used is None else used > 0, max_pixels)
    box, reshape = Box(0, 0, *edit.changed.shape), edit.reshape
    if not edit.changed.any():
        warn("There was nothing to change.")
        return Step(box, np.zeros(box.shape, np.uint8))
    after = picked(edit.pixels, edit.changed)
    after = after if reshape.colours else working.picture.snapped(after)
    flips = np.zeros(box.shape, np.uint8) if used is None else used
    return Step(box, flips, Fill(edit.changed, after[:0], after), reshape, Kind.JOB)
