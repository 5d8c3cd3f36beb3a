"""Cover the holes with windows, so that work and memory follow the holes and not the picture.

Every cell of the survey that holds some hole belongs to exactly one window, which fills it.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from unhole.geometry import Box
from unhole.methods.base import Traits
from unhole.pipeline.pieces import CELL, Piece, Survey
from unhole.pipeline.views import View

MARGIN = 0.4  # of context, as a share of the hole's thickness
NATIVE_AREA, NATIVE_THICKNESS = 512**2, 160  # up to these, a network sees a window and its hole as they are
REDUCED_AREA = 352**2  # past them, reduced to this
THIN = 32  # a hole up to this many pixels thick can do without a network
BUDGET = 6 * 256**2  # network pixels for narrow holes; past it, thin ones do without and others are reduced more
TOGETHER = 320**2  # holes within a box this small share one full-size window, which costs less than several
QUICK_TILE, QUICK_CONTEXT = 96, 20


class Window(NamedTuple):
    box: Box
    number: int
    turn: int  # windows with the same turn do not depend on one another
    thickness: int
    scale: float = 1.0  # by which a network sees it reduced
    quick: bool = False  # a smooth fill takes the network's place


@dataclass(frozen=True)
class Plan:
    hole: np.ndarray
    origin: tuple[int, int]  # the picture's pixel at which `owners` starts
    owners: np.ndarray  # each cell's window number
    windows: list[Window]

    def masks(self, window: Window, avoid: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """In a window's box: what it is to fill, and what it may not read, such as holes whose turn has not come."""
        box, hole = window.box, self.hole[window.box.slices]
        rows, cols = (np.arange(box[i] - self.origin[i], box[i + 2] - self.origin[i]) // CELL for i in (0, 1))
        owners = self.owners[max(rows[0], 0) : rows[-1] + 1, max(cols[0], 0) : cols[-1] + 1]
        rows, cols = rows - max(rows[0], 0), cols - max(cols[0], 0)
        target, hidden = (
            hole & cells.take(cols, 1, mode="clip").take(rows, 0, mode="clip")
            for cells in (owners == window.number, owners >= window.turn)
        )
        return target, hidden if avoid is None else hidden | avoid[box.slices] & ~hole


def plan(hole: np.ndarray, traits: Traits, sketch: np.ndarray | None = None, view: View | None = None) -> Plan:
    """Windows for a hole that is not empty, thickest first."""
    survey = Survey(hole)
    owners, windows = np.full(survey.touched.shape, -1, np.int32), []
    planned = _for_network(survey, traits, sketch, view or View()) if traits.max_side else _at_full_size(survey, traits)
    for number, (pieces, window) in enumerate(planned):
        for piece in pieces:
            owners[piece.box.slices][piece.cells] = number
        windows.append(window._replace(number=number))
    return Plan(hole, survey.box[:2], owners, windows)


def _at_full_size(survey: Survey, traits: Traits) -> Iterator[tuple[list[Piece], Window]]:
    """One window for holes that lie in one another's context.

    Only a long thin hole is cut, and its parts overlap by far more than it is thick.
    """

    def fits(cells: Box, thickness: int) -> bool:
        return cells.area * CELL**2 <= max(1024, 16 * thickness, 2 * traits.context) ** 2

    gap = max(survey.box.shape) if survey.box.area <= TOGETHER else traits.context
    for piece in survey.cut(survey.parts(gap), fits):
        core = survey.pixels(piece.box)
        outside = survey.touched[piece.box.grown(1, survey.touched.shape).slices].sum() > piece.cells.sum()
        margin = traits.context + int(max(traits.reach * piece.thickness, 4 * (piece.thickness + CELL) * outside))
        yield [piece], Window(core.grown(margin, survey.shape), 0, 0, piece.thickness)


def _for_network(
    survey: Survey, traits: Traits, sketch: np.ndarray | None, view: View
) -> Iterator[tuple[list[Piece], Window]]:
    def is_light(piece: Piece) -> bool:
        guided = sketch is not None and sketch[survey.pixels(piece.box).slices].any()
        return traits.refine and piece.thickness <= THIN and not guided and not survey.is_band(piece)

    framer, parts = _Framer(survey, traits, view, thrifty=False), survey.parts()
    groups, quick, spent = [], [], 0.0
    for members, core in framer.groups(survey.cut(parts, framer.fits)):
        groups.append((members, core))
        if members[0].thickness <= 2 * THIN:  # a wire has more to lose than dust has, and may spend more
            spent += framer.cost(core, members[0].thickness) / (1 if is_light(members[0]) else 3)
        if spent > BUDGET:
            framer, heavy = _Framer(survey, traits, view, thrifty=True), []
            for piece in survey.cut(parts, framer.fits):
                if is_light(piece):
                    quick += survey.tiles(piece, QUICK_TILE // CELL)
                else:
                    heavy.append(piece)
            groups = list(framer.groups(heavy))
            break
    for turn, (members, core) in enumerate(groups):
        box, scale = framer.frame(core, members[0].thickness)
        yield members, Window(box, 0, turn, members[0].thickness, scale)
    for piece in quick:
        core, margins = survey.pixels(piece.box), 2 * QUICK_CONTEXT + piece.thickness
        box = core.sized(core.shape[0] + margins, -(-(core.shape[1] + margins) // 16) * 16, survey.shape)
        yield [piece], Window(box, 0, len(groups), piece.thickness, quick=True)


@dataclass(frozen=True)
class _Framer:
    """Chooses what a network sees round some cells."""

    survey: Survey
    traits: Traits
    view: View
    thrifty: bool  # fewer, coarser windows

    def margin(self, thickness: int) -> int:
        return int(self.view.margin * max(self.traits.context * (1 + self.thrifty), MARGIN * thickness))

    def frame(self, cells: Box, thickness: int) -> tuple[Box, float]:
        """The window and its scale. Context that the picture's border cuts off on one side is taken on the other."""
        core, multiple, limit = self.survey.pixels(cells), self.traits.multiple, self.traits.max_side or math.inf
        height, width = (-(-(side + 2 * self.margin(thickness)) // multiple) * multiple for side in core.shape)
        box = core.sized(height, width, self.survey.shape)
        native = NATIVE_AREA if thickness <= NATIVE_THICKNESS else 1.4 * REDUCED_AREA
        if box.area <= native and max(box.shape) <= limit:
            return box, 1.0
        return box, max(1, math.sqrt(box.area / REDUCED_AREA) / self.view.size, max(box.shape) / limit)

    def fits(self, cells: Box, thickness: int) -> bool:
        """A hole that would need more reduction than its thickness bears is long or sprawling, and is cut up."""
        borne = min(thickness / 5, 5) if self.thrifty else min(thickness / 16, 3)
        return self.frame(cells, thickness)[1] <= max(1, borne, thickness / 50)

    def cost(self, cells: Box, thickness: int) -> float:
        box, scale = self.frame(cells, thickness)
        return box.area / scale**2

    def groups(self, pieces: list[Piece]) -> Iterator[tuple[list[Piece], Box]]:
        """Each piece, thickest first, with the neighbours that can share its window, and the box round them."""
        boxes, free = np.array([piece.box for piece in pieces]), np.ones(len(pieces), bool)
        for first, leader in enumerate(pieces):
            if not free[first]:
                continue
            free[first], members, core = False, [leader], leader.box
            gaps = np.maximum(boxes[:, :2] - core[2:], np.subtract(core[:2], boxes[:, 2:])).max(1)
            near = np.flatnonzero(free & (CELL * gaps < 4 * self.margin(leader.thickness)))
            for index in near[np.argsort(gaps[near], kind="stable")]:
                if self._shares(core, leader.thickness, pieces[index]):
                    free[index], core = False, core.joined(pieces[index].box)
                    members.append(pieces[index])
            yield members, core

    def _shares(self, core: Box, thickness: int, other: Piece) -> bool:
        """Whether one window for both is cheaper than two, and not much coarser than either would get alone."""
        joined = core.joined(other.box)
        scale, alone = self.frame(joined, thickness)[1], self.frame(core, thickness)[1]
        return (
            scale <= max(1.5, min(other.thickness / CELL, 1.25 * alone))
            and self.fits(joined, thickness)
            and self.cost(joined, thickness) <= self.cost(core, thickness) + self.cost(other.box, other.thickness)
        )
