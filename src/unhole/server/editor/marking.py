"""Work out the steps that change the marks. Nothing here changes a document."""

from typing import Literal

import numpy as np

from unhole.errors import warn
from unhole.geometry import Box, components, dilate, grow_round, placed
from unhole.pixels import picked
from unhole.server.editor import recent
from unhole.server.editor.document import Document
from unhole.server.editor.step import AVOID, GUIDE, HOLE, PROPOSED, Fill, Kind, Step, extent
from unhole.server.editor.working import WorkingCopy

Paint = Literal["hole", "guide", "avoid"]
BITS = {"hole": HOLE | PROPOSED, "guide": GUIDE, "avoid": AVOID}
OUTLINE = 1 / 128  # of the picture's side: how far two selections of one object may differ


def usual_margin(working: WorkingCopy) -> int:
    """Enough to cover the soft edge that a lens gives an object, which is wider in a larger picture."""
    return min(max(2, round(max(working.box.shape) / 750)), 16)


def widened(working: WorkingCopy, box: Box, covered: np.ndarray, margin: int) -> tuple[Box, np.ndarray]:
    """A margin is added as a mark is made, so that the marks show, and export, exactly what will be filled."""
    if not margin or not box.area:
        return box, covered
    outer = box.grown(margin, working.box.shape)
    return outer, grow_round(placed(covered, box, outer), margin)


def hole(working: WorkingCopy, box: Box, covered: np.ndarray, *, proposed: bool = False) -> Step:
    """Mark what is to go. What is protected cannot be marked."""
    marks = working.marks[box.slices]
    free = covered & (marks & AVOID == 0)
    if covered.any() and not free.any():
        warn("All of that is protected. Unmark takes protection away.")
    return Step(box, (~marks & (HOLE | PROPOSED * proposed)) * free)


def guide(working: WorkingCopy, box: Box, covered: np.ndarray) -> Step:
    return Step(box, (~working.marks[box.slices] & GUIDE) * covered)


def protect(document: Document, box: Box, covered: np.ndarray) -> Step:
    """Protect some pixels. Those that the last fill replaced are given back."""
    working = document.working
    marks = working.marks[box.slices]
    step = Step(box, (marks ^ (marks & ~BITS["hole"] | AVOID)) * covered)
    if not (last := recent.last_fill(document.history)) or last.margins is not None:
        return step
    patch, _ = recent.joined(document.history, working, last.box, last.hole)
    patch = recent.within(patch, placed(covered, box, patch.box))
    if not len(patch.origin):
        return step
    given = placed(patch.hole, patch.box, box)
    return step._replace(fill=Fill(given, picked(working.pixels[box.slices], given), patch.origin), kind=Kind.GIVE_BACK)


def erase(working: WorkingCopy, box: Box, covered: np.ndarray, paint: Paint | None = None) -> Step:
    """Rub out one paint, or any. Then protection goes only if nothing else does: tidying a mark must not cost it."""
    marks = working.marks[box.slices] * covered
    if paint:
        return Step(box, marks & BITS[paint])
    others = marks & ~AVOID
    return Step(box, others if others.any() else marks)


def with_slivers(working: WorkingCopy, box: Box, covered: np.ndarray, margin: int) -> tuple[Box, np.ndarray]:
    """An object that is to be unmarked, with the thin marks that would be left along its outline."""
    reach = margin + usual_margin(working) + round(OUTLINE * max(working.box.shape))
    outer = box.grown(reach + 1, working.box.shape)
    covered = placed(covered, box, outer)
    labels, _ = components(working.marked_with(HOLE, outer) & ~covered)
    slivers = np.setdiff1d(labels[dilate(covered, 1)], np.append(labels[~grow_round(covered, reach)], 0))
    return outer, covered | np.isin(labels, slivers)


def grow(working: WorkingCopy, pixels: int) -> Step:
    return hole(working, *widened(working, working.marked, working.marked_with(HOLE, working.marked), pixels))


def clear(working: WorkingCopy, *, protection: bool) -> Step:
    """Take away the protection, or all other marks."""
    return Step(working.marked, working.marks[working.marked.slices] & (AVOID if protection else ~AVOID))


def proposed(working: WorkingCopy, mask: np.ndarray) -> Step:
    """Mark what a mask of the whole picture marks, for the user to correct."""
    box = extent(mask, working.box)
    return hole(working, box, mask[box.slices], proposed=True)
