"""Cut a hole into pieces that each fit a window. This works on a grid of cells, which is cheap at any size."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from unhole.geometry import Box, components, depth, dilate

CELL = 8  # pixels to a side
BAND_LENGTH, BAND_SHARE = 24, 0.25  # a band is so many cells long, and this share of its cells is wholly hole
SHRINK = 7 / 8  # of the side of the squares that a piece is cut into, from one try to the next


class Piece(NamedTuple):
    box: Box  # in cells of the survey
    cells: np.ndarray  # which of them hold this piece
    thickness: int  # in pixels, roughly, where it is thickest


class Survey:
    """How thick the hole is in each cell of the part of the picture that holds it."""

    def __init__(self, hole: np.ndarray) -> None:
        self.shape, self.box = hole.shape, Box.around(hole).grown(CELL, hole.shape, CELL)
        part = hole[self.box.slices]
        if part.shape[0] % CELL or part.shape[1] % CELL:
            part = np.pad(part, [(0, -side % CELL) for side in part.shape], "edge")
        rows = part.reshape(-1, CELL, part.shape[1])  # eight booleans are then read as one integer
        self.touched, full = rows.any(1).view(np.uint64) != 0, rows.all(1).view(np.uint64) == 0x0101010101010101
        self.thickness = np.maximum(2 * CELL * depth(full).clip(max=max(full.shape)), CELL).astype(np.int32)

    def pixels(self, cells: Box) -> Box:
        """Where these cells lie in the picture."""
        top, left, bottom, right = (CELL * edge for edge in cells)
        return Box(top, left, bottom, right).moved(self.box.top, self.box.left).grown(0, self.shape)

    def parts(self, gap: int = 0) -> list[Piece]:
        """The hole's separate parts. Those within two cells, or `gap` pixels, of one another count as one."""
        if gap >= max(self.box.shape):
            return [self._piece(Box(0, 0, *self.touched.shape), self.touched)]
        labels, boxes = components(dilate(self.touched, max(1, gap // (2 * CELL))))
        return [
            self._piece(box, (labels[box.slices] == n) & self.touched[box.slices]) for n, box in enumerate(boxes, 1)
        ]

    def cut(self, parts: list[Piece], fits: Callable[[Box, int], bool]) -> list[Piece]:
        """The parts, thickest first, cut until `fits` accepts each one's cells and thickness."""
        return sorted((piece for part in parts for piece in self._cut(part, fits)), key=lambda piece: -piece.thickness)

    def is_band(self, piece: Piece) -> bool:
        """Whether a piece is long, and some 20 pixels wide along its length."""
        return max(piece.box.shape) >= BAND_LENGTH and bool(
            np.mean(self.thickness[piece.box.slices][piece.cells] > CELL) >= BAND_SHARE
        )

    def tiles(self, piece: Piece, side: int) -> list[Piece]:
        """A piece in squares of `side` cells, one of which is centred on its thickest part."""
        if max(piece.box.shape) <= side:
            return [piece]
        peak = cv2.minMaxLoc(self.thickness[piece.box.slices], piece.cells.view(np.uint8))[3][::-1]
        tops, lefts = (
            range(min(max(0, at - side // 2), max(0, length - side)) % -side, length, side)
            for at, length in zip(peak, piece.box.shape, strict=True)
        )
        squares = (Box(top, left, top + side, left + side).grown(0, piece.box.shape) for top in tops for left in lefts)
        parts = ((square.moved(*piece.box[:2]), piece.cells[square.slices]) for square in squares)
        return [self._piece(box, cells) for box, cells in parts if cells.any()]

    def _piece(self, box: Box, cells: np.ndarray) -> Piece:
        tight = Box.around(cells)
        return Piece(tight.moved(box.top, box.left), cells[tight.slices], int(self.thickness[box.slices][cells].max()))

    def _cut(self, piece: Piece, fits: Callable[[Box, int], bool]) -> list[Piece]:
        if piece.box.area == 1 or fits(piece.box, piece.thickness):
            return [piece]
        height, width = piece.box.shape
        side = max(height, width) - 1
        while side > 1 and not fits(Box(0, 0, min(side, height), min(side, width)), piece.thickness):
            side = int(side * SHRINK)
        return [part for tile in self.tiles(piece, side) for part in self._cut(tile, fits)]
