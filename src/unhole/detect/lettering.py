"""Found text, and the parts of its removal that need no guessing."""

from typing import NamedTuple

import numpy as np

from unhole.geometry import Box
from unhole.images import Picture
from unhole.overlays.bars import covered
from unhole.overlays.layers import Layer
from unhole.overlays.undoing import undo


class Blank(NamedTuple):
    """Letters with nothing behind them but paper of one colour."""

    box: Box
    mask: np.ndarray
    paper: tuple[int, int]  # the row and column of a pixel of it


class Lettering(NamedTuple):
    strokes: np.ndarray
    bars: list[Layer]  # see-through, behind some of the lines
    blanks: list[Blank]

    def lift(self, whole: np.ndarray, opaque: np.ndarray, picture: Picture) -> np.ndarray:
        """Within the `whole` hole, undo the bars and lay the paper, in the picture's own pixels.

        `opaque` is the hole without the bars. Gives what is left to fill.
        """
        left, kept = opaque | whole & covered(self.bars, whole.shape, rims=True), ~whole
        for bar in self.bars:
            undo(picture, bar, np.zeros_like(whole), left, kept)
        for box, mask, paper in self.blanks:
            picture.pixels[box.slices][mask & whole[box.slices]] = picture.pixels[paper]
            left[box.slices] &= ~mask
        return left
