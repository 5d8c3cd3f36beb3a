"""Click-to-select on a working copy."""

import importlib.util
import pkgutil
import threading
from concurrent.futures import Future
from typing import TYPE_CHECKING

import numpy as np

from unhole.errors import UnholeError, needs
from unhole.geometry import Box
from unhole.server.editor.shapes import Shape
from unhole.server.editor.working import WorkingCopy

if TYPE_CHECKING:
    from unhole.detect.objects import Embedding, Selector

INSTALL = f"Click-to-select {needs('select')}."
SEEN_SIDE = 1024  # at which the model sees a picture


def installed() -> bool:
    return all(importlib.util.find_spec(name) for name in ("torch", "transformers"))


def load(model: str) -> "Selector":
    if not installed():
        raise UnholeError(INSTALL)
    return pkgutil.resolve_name("unhole.detect.objects:Selector")(model)  # only now is PyTorch imported


class Selecting:
    """The model loads on a thread of its own, so a download that stalls holds up no other work, nor the exit."""

    def __init__(self, model: str) -> None:
        self.model = model
        self._loading: Future[Selector] | None = None
        self._one_at_a_time = threading.Lock()

    def is_ready(self) -> bool:
        """Start loading, if need be. A failure is raised once, and the next call tries again."""
        if not (loading := self._loading):
            loading = self._loading = Future()
            threading.Thread(target=self._load, args=(loading,), daemon=True).start()
        if loading.done() and (error := loading.exception()):
            self._loading = None
            raise error
        return loading.done()

    def embedding(self, working: WorkingCopy) -> "Embedding":
        """Of the picture as it is now, and kept until that changes."""
        with self._one_at_a_time:
            version = working.version
            if not working.embedding or working.embedding[0] != version:
                working.embedding = (
                    version,
                    self._selector.embed(np.asarray(working.overview(SEEN_SIDE).convert("RGB"))),
                )
            return working.embedding[1]

    def selected(self, working: WorkingCopy, shape: Shape) -> tuple[Box, np.ndarray]:
        """The object at one point, or in the rectangle between two."""
        points, size = np.array(shape.points[:2]), working.box.shape[::-1]
        if (points.max(0) < 0).any() or (points.min(0) >= size).any():
            raise UnholeError("That lies outside the picture. Click an object in it.")
        return self._selector.select(self.embedding(working), working.box.shape, *points.clip(0, size).tolist())

    @property
    def _selector(self) -> "Selector":
        if not self.is_ready() or not self._loading:
            raise UnholeError("The model for Select is still loading.")
        return self._loading.result()

    def _load(self, loading: "Future[Selector]") -> None:
        try:
            loading.set_result(load(self.model))
        except UnholeError as error:
            loading.set_exception(error)
        except Exception as error:  # what the hub's client raises for a broken download differs between its versions
            loading.set_exception(UnholeError(f"Cannot load {self.model}, the model for click-to-select: {error}"))
