"""Remove what is marked or found."""

import dataclasses
import functools
import warnings
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from unhole.checks import whole
from unhole.errors import UnholeError, UnholeWarning
from unhole.images import MAX_PIXELS, Edit, Picture
from unhole.jobs import Job
from unhole.jobs.find import Find
from unhole.jobs.marks import PathLike, Source, read_mark
from unhole.methods import registry
from unhole.methods.base import Method
from unhole.pipeline.fill import Marks, fill

NEARLY_FULL = 0.9  # of the picture: a mask that covers more was probably meant the other way round


@dataclass(frozen=True)
class Remove(Job):
    """The fields, and those of `hole`, are arguments of `unhole.inpaint`."""

    hole: Find = field(default_factory=Find)
    sketch: Source | Picture | None = None
    edges: Source | Picture | None = None
    method: PathLike = "auto"
    seed: int = 0
    options: dict[str, Any] = field(default_factory=dict)  # the method's

    @classmethod
    def of(cls, **arguments: Any) -> Self:
        """Keywords that neither this job nor `Find` knows are the method's options."""

        def taken(job: Any, *others: str) -> dict[str, Any]:
            names = {field.name for field in dataclasses.fields(job)} - set(others)
            return {name: arguments.pop(name) for name in names & arguments.keys()}

        return cls(Find(**taken(Find)), **taken(cls, "hole", "options"), options=arguments)

    def arguments(self) -> dict[str, Any]:
        own = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        return own.pop("hole").arguments() | own

    def __post_init__(self) -> None:
        whole("seed", self.seed)
        if self.edges is not None and self.sketch is not None:
            raise UnholeError("Give a sketch or an edge map, not both: draw the sketch's lines on the map.")
        traits = self.filler.traits
        if self.edges is not None:
            self._check_edges()
        if self.sketch is not None and not traits.sketch:
            raise UnholeError(f"{traits.name} cannot follow a sketch; auto can.")

    @functools.cached_property
    def filler(self) -> Method:
        return registry.find(self.method, **self.options)

    def __getstate__(self) -> dict[str, Any]:
        """A worker loads the network for itself."""
        return {name: value for name, value in vars(self).items() if name != "filler"}

    def check(self, *, masked: bool) -> None:
        self.hole.check(masked=masked)

    def __call__(self, picture: Picture, mask: Source | Picture | None = None, max_pixels: int = MAX_PIXELS) -> Edit:
        marks = self._marks(picture, mask, max_pixels)
        return Edit(picture, self._filled(picture, marks, masked=mask is not None), marks.hole)

    def edge_map(self, picture: Picture, mask: Source | Picture, max_pixels: int = MAX_PIXELS) -> np.ndarray:
        """The edges that the method paints from, round each hole and inside it."""
        self._check_edges()
        marks = self._marks(picture, mask, max_pixels)
        self._filled(picture, marks, masked=True, edges=(edges := np.zeros_like(marks.hole)))
        return edges

    def _check_edges(self) -> None:
        if not self.filler.traits.edges:
            raise UnholeError(f"{self.filler.traits.name} has no edge map; the method edge-fsm has.")

    def _marks(self, picture: Picture, mask: Source | Picture | None, max_pixels: int) -> Marks:
        source, name = (self.sketch, "sketch") if self.edges is None else (self.edges, "edge map")
        marks = self.hole.marks(picture, mask, max_pixels)
        return marks._replace(sketch=read_mark(source, name, picture, max_pixels), redraw=self.edges is not None)

    def _filled(self, picture: Picture, marks: Marks, *, masked: bool, edges: np.ndarray | None = None) -> np.ndarray:
        share = np.count_nonzero(marks.hole) / marks.hole.size
        if share == 0:
            cause = "The mask is empty" if masked else "Nothing was found"
            warnings.warn(f"{cause}, so the picture is unchanged.", UnholeWarning, stacklevel=5)
            return picture.pixels.copy()
        if share == 1:
            raise UnholeError("The mask covers the whole picture, so there is nothing to fill from.")
        if share > NEARLY_FULL:
            advice = "White marks what is removed; if you meant black, invert the mask."
            warnings.warn(f"The mask covers {share:.1%} of the picture. {advice}", UnholeWarning, stacklevel=5)
        return fill(picture, marks, self.filler, int(self.seed), edges)
