"""Work out the step that each of the editor's actions makes. Nothing here changes a sheet."""

import warnings
from typing import Literal

import numpy as np

from unhole.detect.finders import Search
from unhole.errors import UnholeError, UnholeWarning
from unhole.geometry import Box, components
from unhole.jobs import Job
from unhole.jobs.find import Find
from unhole.jobs.marks import grown
from unhole.jobs.remove import Remove
from unhole.pixels import picked
from unhole.server.editor.sheet import Sheet
from unhole.server.editor.step import AVOID, GUIDE, HOLE, Fill, Step, extent, placed, union

Paint = Literal["hole", "guide", "avoid", "erase"]
# The bits that each paint sets, and those that it clears. What is to go cannot also be kept.
NONE, ALL = np.uint8(0), HOLE | GUIDE | AVOID
BITS = {"hole": (HOLE, AVOID), "guide": (GUIDE, NONE), "avoid": (AVOID, HOLE), "erase": (NONE, ALL)}


def usual_margin(sheet: Sheet) -> int:
    """Enough to cover the soft edge that a lens gives an object, which is wider in a larger picture."""
    return min(max(2, round(max(sheet.box.shape) / 750)), 16)


def paint(sheet: Sheet, box: Box, covered: np.ndarray, colour: Paint, margin: int = 0) -> Step:
    """Mark some pixels. The margin is added now, so that the marks show, and export, exactly what will be filled."""
    if margin and box.area:
        inner, box = box, box.grown(margin, sheet.box.shape)
        avoid = sheet.marks[box.slices] & AVOID > 0
        covered = grown(placed(covered, inner, box), margin, avoid)
    marks, (sets, clears) = sheet.marks[box.slices], BITS[colour]
    return Step(box, (marks ^ (marks & ~clears | sets)) * covered)


def grow(sheet: Sheet, pixels: int) -> Step:
    return paint(sheet, sheet.marked, sheet.marks[sheet.marked.slices] & HOLE > 0, "hole", pixels)


def clear(sheet: Sheet) -> Step:
    return Step(sheet.marked, sheet.marks[sheet.marked.slices].copy())


def fill(sheet: Sheet, method: str, drawn: Step | None = None) -> Step:
    """Fill what is marked, together with a stroke that has not been applied, so that one undo takes back both."""
    box = union(sheet.marked, drawn.box) if drawn else sheet.marked
    marks = sheet.marks[box.slices] ^ (placed(drawn.flips, drawn.box, box) if drawn else 0)
    if not (hole := marks & HOLE > 0).any():
        raise UnholeError("Nothing is marked. Paint over what should go.")
    return _filled(sheet, box, marks, hole, method, 0)


def refill(sheet: Sheet, method: str, last: Step) -> Step:
    """Fill an earlier step's hole with the next seed, and with any guides drawn since. What it holds is never read."""
    assert last.fill
    box = union(sheet.marked, last.box)
    marks = (
        sheet.marks[box.slices]
        | placed(last.fill.guides, last.box, box) * GUIDE * Remove(method=method).filler.traits.sketch
    )
    return _filled(sheet, box, marks, placed(last.fill.hole, last.box, box), method, int(last.fill.seed) + 1)


def found(sheet: Sheet, kind: str) -> Step:
    """Mark what a finder finds, for the user to correct. What is protected stays so."""
    covered = Search.of(kind).mask(sheet.edited) & (sheet.marks & AVOID == 0)
    if not (box := extent(covered, sheet.box)).area:
        warnings.warn("Nothing was found.", UnholeWarning, stacklevel=2)
    return paint(sheet, box, covered[box.slices], "hole")


def whole(sheet: Sheet, job: Job, max_pixels: int, *, uses_marks: bool = False) -> Step:
    """A job on the whole picture. With `uses_marks`, it gets the marked hole as its mask, if there is one."""
    hole = sheet.marks & HOLE if uses_marks and sheet.has_hole else None
    edit = job(sheet.edited, None if hole is None else hole > 0, max_pixels)
    box, reshape = Box(0, 0, *edit.changed.shape), edit.reshape
    if not edit.changed.any():
        warnings.warn("There was nothing to change.", UnholeWarning, stacklevel=2)
        return Step(box, np.zeros(box.shape, np.uint8))
    after = picked(edit.pixels, edit.changed)
    after = after if reshape.colours else sheet.picture.snapped(after)
    flips = np.zeros(box.shape, np.uint8) if hole is None else hole
    return Step(box, flips, Fill(edit.changed, np.zeros(0, bool), after[:0], after, np.array(0)), reshape)


def _filled(sheet: Sheet, box: Box, marks: np.ndarray, hole: np.ndarray, method: str, seed: int) -> Step:
    """The step that fills a hole, and uses up its marks and the guide lines that cross it."""
    guides = marks & GUIDE > 0
    if guides.any():
        labels, _ = components(guides)
        guides &= np.isin(labels, np.unique(labels[hole]))
    sketch, avoid = (placed(mask, box, sheet.box) if mask.any() else None for mask in (guides, marks & AVOID > 0))
    picture = sheet.edited
    job = Remove(Find(avoid=avoid), sketch=sketch, method=method, seed=seed)
    pixels = job(picture, placed(hole, box, sheet.box)).pixels
    before, after = sheet.pixels[box.slices][hole], picture.snapped(pixels[box.slices][hole])
    left = marks & ~(hole * HOLE | guides * GUIDE)
    return Step(box, left ^ sheet.marks[box.slices], Fill(hole, guides, before, after, np.array(seed)))
