"""What a method is given, what it returns, and what it says of itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np


@dataclass(frozen=True)
class Request:
    """One window to fill. A method must not change these arrays."""

    image: np.ndarray  # H×W×C float32, nominally from 0 to 1, and zero in the hole
    hole: np.ndarray  # H×W bool: all that may not be read, so also what the user wants avoided; never all true
    sketch: np.ndarray | None = None  # H×W bool guide lines
    seed: int = 0
    step: float = 0.0  # between neighbouring values of the picture's type; 0 for floats
    redraw: bool = False  # the sketch is a whole edge map: where it has no line, there is to be none
    origin: bytes = b""  # the picture's own file, which shows what is masked and so must not be borrowed from

    @classmethod
    def of(cls, picture: np.ndarray, hole: np.ndarray, seed: int = 0) -> "Request":
        """For the whole of a uint8 picture."""
        return cls(picture * ~hole[..., None] / np.float32(255), hole, seed=seed, step=1 / 255)


class Attention(NamedTuple):
    """Where a network looked. Places are N×2: rows and columns, as shares of the window's height and width."""

    targets: np.ndarray
    sources: np.ndarray
    weights: np.ndarray  # targets × sources; each row sums to 1


class Result(NamedTuple):
    image: np.ndarray  # like the request's; only the hole is used
    attention: Attention | None = None
    edges: np.ndarray | None = None  # H×W bool: the repaired edge map
    sources: np.ndarray | None = None  # H×W: the flat index of the pixel that each copies, if it does so exactly

    def over(self, picture: np.ndarray, hole: np.ndarray) -> np.ndarray:
        """A uint8 picture with this in its hole."""
        return np.where(hole[..., None], np.rint(255 * self.image.clip(0, 1)).astype(np.uint8), picture)


@dataclass(frozen=True)
class Traits:
    """What the pipeline must know of a method. An exported network carries this in its file."""

    name: str
    family: str
    paper: str
    summary: str
    context: int = 8  # pixels of margin that even the thinnest hole needs
    reach: float = 0.0  # further margin, as a share of the hole's thickness
    overshoots: bool = False  # may rightly leave the range of what is known, so floats must not be clipped
    needs: str | None = None  # an option without which it cannot run
    rgb: bool = False  # takes only three channels, exposed like a photograph and within 0 to 1
    multiple: int = 1  # of a window's sides
    max_side: int | None = None  # with a limit, larger windows are reduced
    sketch: bool = False  # follows guide lines
    refine: bool = False  # wants fringes hidden, exact fills tried first, and detail added
    edges: bool = False  # gives its repaired edge map, and follows an edited one

    @classmethod
    def of_network(cls, name: str, multiple: int, max_side: int, *, edges: bool) -> "Traits":
        """For a trained network, which gets all the steps of `auto`."""
        limits: dict[str, Any] = {"context": 32, "multiple": multiple, "max_side": max_side}
        return cls(name, "network", "", "", **limits, rgb=True, sketch=edges, refine=True, edges=edges)


@dataclass(frozen=True)
class Method:
    traits: Traits
    fill: Callable[..., Result]  # takes a request, then its own options by keyword
