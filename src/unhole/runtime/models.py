"""Load an ONNX file once, and run it on arrays by name.

A file that unhole exported names its format, its task and its traits in its metadata. Any other is taken to fill holes.
"""

import functools
import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from unhole.errors import UnholeError
from unhole.runtime import devices
from unhole.runtime.sessions import session

TRAITS_KEY, TASK_KEY, FORMAT_KEY, FORMAT = "unhole.traits", "unhole.task", "unhole.format", "1"
TASKS = {"fill": "fills holes", "scratches": "finds scratches", "strokes": "finds lettering", "colour": "colourises"}


class Model:
    def __init__(self, path: Path) -> None:
        self.path, self.session = path, session(path)
        self.metadata: dict[str, str] = self.session.get_modelmeta().custom_metadata_map
        if self.metadata.get(FORMAT_KEY, FORMAT) != FORMAT:
            raise UnholeError(f"{path} has format {self.metadata[FORMAT_KEY]}, which needs a newer unhole.")
        self.task = self.metadata.get(TASK_KEY, "fill")
        self.traits: dict[str, Any] = json.loads(self.metadata.get(TRAITS_KEY, "{}"))
        self.inputs = [node.name for node in self.session.get_inputs()]

    def run(self, feed: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        values = self.session.run(None, feed)
        return {node.name: value for node, value in zip(self.session.get_outputs(), values, strict=True)}


def load(path: Path, task: str | None = None) -> Model:
    """The model in a file, kept in memory until the file changes. With a `task`, one for any other is refused."""
    if not path.is_file():
        raise UnholeError(f"Cannot load the network {path}: there is no such file.")
    model = _load(path.resolve(), path.stat().st_mtime_ns, devices.asked())
    if task and model.task != task:
        raise UnholeError(f"{path} holds a network that {TASKS[model.task]}, not one that {TASKS[task]}.")
    return model


def as_input(image: np.ndarray) -> np.ndarray:
    """An H×W×C float32 image from 0 to 1, as networks take it: 1×C×H×W, from -1 to 1."""
    return 2 * np.ascontiguousarray(image.transpose(2, 0, 1))[None] - 1


@functools.lru_cache(maxsize=6)
def _load(path: Path, modified: int, device: str) -> Model:
    return Model(path)


if hasattr(os, "register_at_fork"):  # a child opens its own sessions, with threads of their own
    os.register_at_fork(after_in_child=_load.cache_clear)
