"""Show a window to a network mirrored and padded, and bring its answer back.

The network all but ignores its noise, so this is also how another seed gives another fill.
"""

import dataclasses
from typing import NamedTuple

import numpy as np

from unhole.methods.base import Attention, Request, Result, Traits

SMALLEST = 64  # pixels to a side of a window that a network is given
MIRRORINGS = 4
MOST_SHIFT = 24  # pixels of padding above and to the left, which move the picture on the network's grid
SIZES, MARGINS = (0.85, 1.15), (1, 1.5)  # ranges of the working size and the context, over the usual ones


class View(NamedTuple):
    """How the network sees a window. Each pair is for rows and columns."""

    mirrored: tuple[bool, bool] = (False, False)
    shift: tuple[int, int] = (0, 0)
    size: float = 1.0  # times the usual working size
    margin: float = 1.0  # times the usual context

    @classmethod
    def of(cls, seed: int) -> "View":
        """The first four seeds only mirror, which costs no quality. Later ones vary the rest as well."""
        mirrored = bool(seed & 2), bool(seed & 1)
        if seed < MIRRORINGS:
            return cls(mirrored)
        rng = np.random.default_rng(seed)
        down, across = rng.integers(2, MOST_SHIFT, 2).tolist()
        return cls(mirrored, (down, across), rng.uniform(*SIZES), rng.uniform(*MARGINS))

    def shown(self, request: Request, traits: Traits) -> Request:
        margins = self._margins(request.hole.shape, traits)
        if not (np.any(margins) or any(self.mirrored)):
            return request

        def show(array: np.ndarray) -> np.ndarray:
            return np.ascontiguousarray(np.pad(array[self._steps], [*margins, (0, 0)][: array.ndim], "symmetric"))

        sketch = None if request.sketch is None else show(request.sketch)
        return dataclasses.replace(request, image=show(request.image), hole=show(request.hole), sketch=sketch)

    def restored(self, result: Result, shape: tuple[int, ...], traits: Traits) -> Result:
        """The answer for a window of this shape, as if it had been given as it is."""
        leads = [lead for lead, _ in self._margins(shape, traits)]
        area = tuple(slice(lead, lead + side) for lead, side in zip(leads, shape, strict=True))

        def restore(array: np.ndarray) -> np.ndarray:
            return np.ascontiguousarray(array[area][self._steps])

        def placed(points: np.ndarray) -> np.ndarray:
            points = (points * result.image.shape[:2] - leads) / shape
            return np.where(self.mirrored, 1 - points, points)

        seen = result.attention
        attention = seen and Attention(placed(seen.targets), placed(seen.sources), seen.weights)
        return Result(restore(result.image), attention, None if result.edges is None else restore(result.edges))

    @property
    def _steps(self) -> tuple[slice, ...]:
        return tuple(slice(None, None, -1 if mirrored else 1) for mirrored in self.mirrored)

    def _margins(self, shape: tuple[int, ...], traits: Traits) -> list[tuple[int, int]]:
        margins = []
        for side, shift in zip(shape, self.shift, strict=True):
            lead = max(0, min(shift, (traits.max_side or side + shift) - side))
            margins.append((lead, max(-(side + lead) % traits.multiple, SMALLEST - side - lead)))
        return margins
