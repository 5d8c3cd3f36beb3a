"""Fill a picture whose opposite sides meet, by turning it until the join lies in the middle."""

from collections.abc import Callable

import numpy as np

from unhole.pipeline.marks import Marks

Filler = Callable[[np.ndarray, Marks, np.ndarray | None], None]  # fills pixels, and draws edges, in place

CLEAR = 128  # pixels without a hole, in which the picture can be cut open and leave context on both sides
FAR = 512  # pixels from the join, past which a hole needs nothing from the other side


def fill_round(fill: Filler, pixels: np.ndarray, marks: Marks, edges: np.ndarray | None, axes: tuple[int, ...]) -> None:
    """Call `fill` so that the picture is continuous across its borders on these axes."""
    if not marks.hole.any():
        return
    if not axes:
        fill(pixels, marks, edges)
        return
    axis, length = axes[0], pixels.shape[axes[0]]

    def turned(marks: Marks, shift: int) -> None:
        def roll(array: np.ndarray | None) -> np.ndarray | None:
            return None if array is None else np.roll(array, shift, axis)

        moved, drawn = np.roll(pixels, shift, axis), roll(edges)
        masks = marks._replace(
            hole=np.roll(marks.hole, shift, axis), sketch=roll(marks.sketch), avoid=roll(marks.avoid)
        )
        fill_round(fill, moved, masks, drawn, axes[1:])
        pixels[...] = np.roll(moved, -shift, axis)
        if edges is not None and drawn is not None:
            edges[...] = np.roll(drawn, -shift, axis)

    touched = np.flatnonzero(marks.hole.any(1 - axis))
    gaps = np.diff(touched, append=touched[0] + length) - 1
    if min(touched[0], length - touched[-1]) > FAR:
        fill_round(fill, pixels, marks, edges, axes[1:])
    elif gaps.max() >= min(CLEAR, length // 4):
        turned(marks, -int(touched[gaps.argmax()] + 1 + gaps.max() // 2))
    else:  # the hole goes all the way round: fill the half that is far from the join, and then the other
        middle = np.expand_dims(np.abs(np.arange(length) - length / 2) < length / 4, 1 - axis)
        later = marks.hole & ~middle
        first = marks._replace(hole=marks.hole & middle, avoid=later if marks.avoid is None else marks.avoid | later)
        fill_round(fill, pixels, first, edges, axes[1:])
        turned(marks._replace(hole=later), length // 2)
