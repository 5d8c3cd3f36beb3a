"""Remove what is marked or found."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from unhole.errors import UnholeError, warn
from unhole.images import MAX_PIXELS, Edit, Picture
from unhole.images.masks import AnyMask
from unhole.jobs.filling import FillingJob, taken
from unhole.jobs.find import Find
from unhole.jobs.marks import read_mark
from unhole.parameters import Parameter, Removing, parameters_of
from unhole.pipeline.fill import fill_in_place
from unhole.pipeline.marks import Marks

NEARLY_FULL = 0.9  # of the picture: a mask that covers more was probably meant the other way round


@dataclass(frozen=True)
class Remove(Removing, FillingJob):
    hole: Find = field(default_factory=Find)

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        return parameters_of(Find, cls)

    @classmethod
    def of(cls, **arguments: Any) -> Self:
        hole = Find(**taken(Find, arguments))
        return super().of(hole=hole, **arguments)

    def arguments(self) -> dict[str, Any]:
        own = super().arguments()
        return own.pop("hole").arguments() | own

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.edges is not None and self.sketch is not None:
            raise UnholeError("Give a sketch or an edge map, not both: draw the sketch's lines on the map.")
        traits = self.filler.traits
        if self.edges is not None:
            self._check_edges()
        if self.sketch is not None and not traits.sketch:
            raise UnholeError(f"{traits.name} cannot follow a sketch; auto can.")

    def check(self, *, masked: bool) -> None:
        self.hole.check(masked=masked)

    @property
    def model_bytes(self) -> int:
        return self.hole.model_bytes

    def __call__(self, picture: Picture, mask: AnyMask | None = None, max_pixels: int = MAX_PIXELS) -> Edit:
        marks = self._marks(picture, mask, max_pixels)
        self._fill(result := _copy(picture), marks, masked=mask is not None)
        return Edit(picture, result.pixels, marks.hole)

    def in_place(self, picture: Picture, mask: AnyMask | None = None, max_pixels: int = MAX_PIXELS) -> np.ndarray:
        """Fill the picture's own pixels, and return the hole. If this fails, a part of it may have been filled."""
        marks = self._marks(picture, mask, max_pixels)
        self._fill(picture, marks, masked=mask is not None)
        return marks.hole

    def edge_map(self, picture: Picture, mask: AnyMask, max_pixels: int = MAX_PIXELS) -> np.ndarray:
        """The edges that the method paints from, round each hole and inside it."""
        self._check_edges()
        marks = self._marks(picture, mask, max_pixels)
        self._fill(_copy(picture), marks, masked=True, edges=(edges := np.zeros_like(marks.hole)))
        return edges

    def _check_edges(self) -> None:
        if not self.filler.traits.edges:
            raise UnholeError(f"{self.filler.traits.name} has no edge map; the method edge-fsm has.")

    def _marks(self, picture: Picture, mask: AnyMask | None, max_pixels: int) -> Marks:
        source, name = (self.sketch, "sketch") if self.edges is None else (self.edges, "edge map")
        marks, lines = self.hole.marks(picture, mask, max_pixels), read_mark(source, name, picture, max_pixels)
        if lines is not None and np.count_nonzero(lines) > lines.size / 2:
            raise UnholeError(f"The {name} is mostly white. Draw its lines on a black or transparent background.")
        return marks._replace(sketch=lines, redraw=self.edges is not None)

    def _fill(self, picture: Picture, marks: Marks, *, masked: bool, edges: np.ndarray | None = None) -> None:
        share = np.count_nonzero(marks.hole) / marks.hole.size
        if share == 0:
            what = f"page {picture.pages.number}" if picture.pages else "the picture"
            warn(f"{'The mask is empty' if masked else 'Nothing was found'}, so {what} is unchanged.")
            return
        if share == 1:
            raise UnholeError("The mask covers the whole picture, so there is nothing to fill from.")
        if share > NEARLY_FULL and self.hole.invert_mask is not False:
            advice = "White marks what is removed; if you meant black, invert the mask."
            warn(f"The mask covers {share:.1%} of the picture. {advice}")
        if marks.lift:
            marks = marks._replace(hole=marks.lift(picture), lift=None)
        if marks.hole.any():
            fill_in_place(picture, marks, self.filler, int(self.seed), edges)


def _copy(picture: Picture) -> Picture:
    return dataclasses.replace(picture, pixels=picture.pixels.copy("K"))
