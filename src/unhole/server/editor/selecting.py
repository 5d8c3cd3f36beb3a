"""Click-to-select on a working copy."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Generic, TypeVar

import numpy as np

from unhole.detect import models
from unhole.errors import UnholeError, needs
from unhole.geometry import Box
from unhole.server.editor.shapes import Shape
from unhole.server.editor.working import WorkingCopy

if TYPE_CHECKING:
    from unhole.detect.objects import Embedding, Selector

INSTALL = f"Click-to-select {needs('select')}."
SEEN_SIDE = 1024  # at which the model sees a picture
Model = TypeVar("Model")


def load(model: str) -> "Selector":
    if not models.installed():
        raise UnholeError(INSTALL)
    return models.selector(model)


class Loading(Generic[Model]):
    """A model loads on a thread of its own, so a download that stalls holds up no other work, nor the exit."""

    def __init__(self, load: Callable[[], Model], purpose: str) -> None:
        self._load, self._purpose = load, purpose
        self._future: Future[Model] | None = None

    def is_ready(self) -> bool:
        """Start loading, if need be. A failure is raised once, and the next call tries again."""
        if not (future := self._future):
            future = self._future = Future()
            threading.Thread(target=self._run, args=(future,), daemon=True).start()
        if future.done() and (error := future.exception()):
            self._future = None
            raise error
        return future.done()

    def result(self) -> Model:
        if not self.is_ready() or not self._future:
            raise UnholeError(f"The model for {self._purpose} is still loading.")
        return self._future.result()

    def _run(self, future: Future[Model]) -> None:
        try:
            future.set_result(self._load())
        except UnholeError as error:
            future.set_exception(error)
        except Exception as error:  # what the hub's client raises for a broken download differs between its versions
            future.set_exception(UnholeError(f"Cannot load the model for {self._purpose}: {error}"))


class Selecting:
    def __init__(self, model: str) -> None:
        self.model, self.loading = model, Loading(lambda: load(model), "Select")
        self._one_at_a_time = threading.Lock()

    def embedding(self, working: WorkingCopy) -> "Embedding":
        """Of the picture as it is now, and kept until that changes."""
        with self._one_at_a_time:
            version = working.version
            if not working.embedding or working.embedding[0] != version:
                working.embedding = (
                    version,
                    self.loading.result().embed(np.asarray(working.overview(SEEN_SIDE).convert("RGB"))),
                )
            return working.embedding[1]

    def selected(self, working: WorkingCopy, shape: Shape) -> tuple[Box, np.ndarray]:
        """The object at one point, or in the rectangle between two."""
        points, size = np.array(shape.points[:2]), working.box.shape[::-1]
        if (points.max(0) < 0).any() or (points.min(0) >= size).any():
            raise UnholeError("That lies outside the picture. Click an object in it.")
        return self.loading.result().select(self.embedding(working), working.box.shape, *points.clip(0, size).tolist())
