"""Turn what the user named into labelled functions that fill a picture."""

import functools
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np

from unhole import images
from unhole.errors import UnholeError
from unhole.jobs.remove import Remove
from unhole.methods.base import Request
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
        job = Remove(method=given, seed=seed)
        alone = bare and job.filler.traits.family == "network"
        fillers[label + " (bare)" * alone] = functools.partial(_bare if alone else _whole, job)
    if not fillers:
        raise UnholeError("Give at least one method.")
    return fillers


def _labelled(methods: list[str]) -> dict[str, str]:
    """A file is known by its name, or a run's by its folder; where that is not enough, by its path."""
    paths = {method: Path(method) for method in methods}
    short = [path.resolve().parent.name if path.name == "model.onnx" else path.stem for path in paths.values()]
    return {name if short.count(name) == 1 else method: method for name, method in zip(short, paths, strict=True)}


def _whole(job: Remove, image: np.ndarray, hole: np.ndarray) -> np.ndarray:
    return job(images.from_array(image), hole).pixels


def _bare(job: Remove, image: np.ndarray, hole: np.ndarray) -> np.ndarray:
    method = job.filler
    if max(hole.shape) > (limit := max(method.traits.max_side or 0, 512)):
        raise UnholeError(f"Bare, {method.traits.name} takes at most {limit} pixels a side. Give a --size.")
    return paint_bare(method, Request.of(image, hole, job.seed)).over(image, hole)
