"""Turn what the user named into labelled functions that fill a picture."""

import functools
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np

from unhole import api, images
from unhole.errors import UnholeError
from unhole.methods import registry
from unhole.methods.base import Method, Request
from unhole.pipeline.fill import Marks
from unhole.pipeline.structure import paint_bare

Filler = Callable[[np.ndarray, np.ndarray], np.ndarray]  # from RGB uint8 with a black hole, and that hole
Named = Sequence[str | os.PathLike[str]] | Mapping[str, str | os.PathLike[str] | Filler]


def contestants(methods: Named, *, bare: bool, seed: int) -> dict[str, Filler]:
    """With `bare`, networks run without the pipeline. `auto` is the pipeline, and keeps it."""
    labelled = methods if isinstance(methods, Mapping) else _labelled([str(method) for method in methods])
    fillers: dict[str, Filler] = {}
    for label, given in labelled.items():
        if callable(given):
            fillers[label] = given
            continue
        method = registry.find(given)
        alone = bare and method.traits.family == "network"
        fillers[label + " (bare)" * alone] = functools.partial(_bare if alone else _whole, method, seed)
    if not fillers:
        raise UnholeError("Give at least one method.")
    return fillers


def _labelled(methods: list[str]) -> dict[str, str]:
    """A file is known by its name, or a run's by its folder; where that is not enough, by its path."""
    paths = {method: Path(method) for method in methods}
    short = [path.resolve().parent.name if path.name == "model.onnx" else path.stem for path in paths.values()]
    return {name if short.count(name) == 1 else method: method for name, method in zip(short, paths, strict=True)}


def _whole(method: Method, seed: int, image: np.ndarray, hole: np.ndarray) -> np.ndarray:
    return api.fill_picture(images.from_array(image), Marks(hole), method, seed)


def _bare(method: Method, seed: int, image: np.ndarray, hole: np.ndarray) -> np.ndarray:
    if max(hole.shape) > (limit := max(method.traits.max_side or 0, 512)):
        raise UnholeError(f"Bare, {method.traits.name} takes at most {limit} pixels a side. Give a --size.")
    return paint_bare(method, Request.of(image, hole, seed)).over(image, hole)
