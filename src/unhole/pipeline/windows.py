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
NEARLY_REDUCED = 1.4 * REDUCED_AREA  # unless it is at most this, where reducing saves less than the detail step costs
THIN = 32  # a hole up to this many pixels thick can do without a network
BUDGET = 6 * 256**2  # network pixels for narrow holes; past it, thin ones do without and others are reduced more
WIRE_ALLOWANCE = 3  # a band, or a hole up to twice as thick, has more to lose than dust, and may spend so much more
# A hole is cut up if its window would be reduced further than it bears. It stays so many of the network's pixels thick,
# and is reduced by at most so much: as a rule, over budget, and however thick it is.
BORNE, BORNE_THRIFTY, BORNE_THICK = (16, 3), (5, 5), (50, math.inf)
SHARED_SCALE, SHARED_COARSENING = 1.5, 1.25  # two holes may share a window reduced so much, or so much more than alone
SHARING_REACH = 4  # margins, within which holes are tried for a shared window
QUICK_TILE, QUICK_CONTEXT, QUICK_WIDTHS = 96, 20, 16  # pixels: a quick window's hole and margin; its widths' step
# With over so many network pixels to pay for, each compact hole becomes a tile of a mosaic. A tile is one of these
# squares of the picture, reduced to TILE; the hole spans at most the first share of it, and is as thick as the second.
CROWDED, TILE_SIDES, TILE, TILE_SHARES = 20 * 256**2, (96, 128, 160, 224, 320), 48, (0.62, 0.15)
TOGETHER = 320**2  # holes within a box this small share one full-size window, which costs less than several
LONGEST, LONGEST_THICKNESSES = 1024, 16  # a full-size window is cut only past both these pixels and thicknesses
OVERLAP = 4  # thicknesses by which the parts of such a hole overlap


class Window(NamedTuple):
    box: Box
    number: int
    turn: int  # windows with the same turn do not depend on one another
    thickness: int
    scale: float = 1.0  # by which a network sees it reduced
    quick: bool = False  # a smooth fill takes the network's place
    tile: bool = False  # the network sees it in a mosaic, among others


@dataclass(frozen=True)
class Plan:
    hole: np.ndarray
    origin: tuple[int, int]  # the picture's pixel at which `owners` starts
    owners: np.ndarray  # each cell's window number
    windows: list[Window]

    def masks(self, window: Window, avoid: np.ndarray | None, step: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """In a window's box: what it is to fill, and what it may not read, such as holes whose turn has not come.

        With a `step`, only every so many rows and columns are given.
        """
        box, area = window.box, window.box.every(step)
        hole = self.hole[area]
        rows, cols = (np.arange(box[i] - self.origin[i], box[i + 2] - self.origin[i], step) // CELL for i in (0, 1))
        owners = self.owners[max(rows[0], 0) : rows[-1] + 1, max(cols[0], 0) : cols[-1] + 1]
        rows, cols = rows - max(rows[0], 0), cols - max(cols[0], 0)
        target, hidden = (
            hole & cells.take(cols, 1, mode="clip").take(rows, 0, mode="clip")
            for cells in (owners == window.number, owners >= window.turn)
        )
        return target, hidden if avoid is None else hidden | avoid[area] & ~hole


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
        return cells.area * CELL**2 <= max(LONGEST, LONGEST_THICKNESSES * thickness, 2 * traits.context) ** 2

    gap = max(survey.box.shape) if survey.box.area <= TOGETHER else traits.context
    for piece in survey.cut(survey.parts(gap), fits):
        core = survey.pixels(piece.box)
        outside = survey.touched[piece.box.grown(1, survey.touched.shape).slices].sum() > piece.cells.sum()
        margin = traits.context + int(max(traits.reach * piece.thickness, OVERLAP * (piece.thickness + CELL) * outside))
        yield [piece], Window(core.grown(margin, survey.shape), 0, 0, piece.thickness)


def _for_network(
    survey: Survey, traits: Traits, sketch: np.ndarray | None, view: View
) -> Iterator[tuple[list[Piece], Window]]:
    def is_guided(piece: Piece) -> bool:
        return sketch is not None and bool(sketch[survey.pixels(piece.box).slices].any())

    def is_light(piece: Piece) -> bool:
        return traits.refine and piece.thickness <= THIN and not is_guided(piece) and not survey.is_band(piece)

    framer, parts = _Framer(survey, traits, view, thrifty=False), survey.parts()
    batches = traits.refine and not traits.edges  # a mosaic gives no edge map
    compact = [(part, framer.tile(part)) for part in parts if batches and not is_light(part) and not is_guided(part)]
    tiles = [(part, tile) for part, tile in compact if tile]
    if sum(framer.cost(part.box, part.thickness) for part, _ in tiles) > CROWDED:
        tiled = {id(part) for part, _ in tiles}
        parts = [part for part in parts if id(part) not in tiled]
    else:
        tiles = []
    groups, quick, spent = [], [], 0.0
    for members, core in framer.groups(survey.cut(parts, framer.fits)):
        groups.append((members, core))
        if members[0].thickness <= 2 * THIN:
            spent += framer.cost(core, members[0].thickness) / (1 if is_light(members[0]) else WIRE_ALLOWANCE)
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
    for piece, box in tiles:
        yield [piece], Window(box, 0, len(groups), piece.thickness, box.shape[0] / TILE, tile=True)
    for piece in quick:
        core, margins = survey.pixels(piece.box), 2 * QUICK_CONTEXT + piece.thickness
        box = core.sized(
            core.shape[0] + margins, -(-(core.shape[1] + margins) // QUICK_WIDTHS) * QUICK_WIDTHS, survey.shape
        )
        yield [piece], Window(box, 0, len(groups) + len(tiles), piece.thickness, quick=True)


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
        if box.area <= (NATIVE_AREA if thickness <= NATIVE_THICKNESS else NEARLY_REDUCED) and max(box.shape) <= limit:
            return box, 1.0
        return box, max(1, math.sqrt(box.area / REDUCED_AREA) / self.view.size, max(box.shape) / limit)

    def fits(self, cells: Box, thickness: int) -> bool:
        """A hole that would need more reduction than its thickness bears is long or sprawling, and is cut up."""
        rules = BORNE_THRIFTY if self.thrifty else BORNE, BORNE_THICK
        return self.frame(cells, thickness)[1] <= max(1, *(min(thickness / across, most) for across, most in rules))

    def tile(self, piece: Piece) -> Box | None:
        """The square round a compact hole, if the picture has room for it."""
        core, (widest, thinnest) = self.survey.pixels(piece.box), TILE_SHARES
        side = next((side for side in TILE_SIDES if max(core.shape) <= widest * side), 0)
        box = core.sized(side, side, self.survey.shape)
        clear = min(core.top - box.top, core.left - box.left, box.bottom - core.bottom, box.right - core.right)
        return box if box.shape == (side, side) and clear >= CELL and piece.thickness >= thinnest * side else None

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
            near = np.flatnonzero(free & (CELL * gaps < SHARING_REACH * self.margin(leader.thickness)))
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
            scale <= max(SHARED_SCALE, min(other.thickness / CELL, SHARED_COARSENING * alone))
            and self.fits(joined, thickness)
            and self.cost(joined, thickness) <= self.cost(core, thickness) + self.cost(other.box, other.thickness)
        )
