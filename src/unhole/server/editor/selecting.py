"""Click-to-select on a sheet."""

import functools
import importlib.util
import pkgutil
import threading
from typing import TYPE_CHECKING

import numpy as np

from unhole.errors import UnholeError, needs
from unhole.geometry import Box
from unhole.server.editor.shapes import Shape
from unhole.server.editor.sheet import Sheet

if TYPE_CHECKING:
    from unhole.detect.objects import Embedding, Selector

INSTALL = f"Click-to-select {needs('select')}."
_one_at_a_time = threading.Lock()


def installed() -> bool:
    return all(importlib.util.find_spec(name) for name in ("torch", "transformers"))


def embedding(sheet: Sheet, model: str) -> "Embedding":
    """Of the original, and made once: what has not been removed is still where it was."""
    with _one_at_a_time:
        if sheet.embedding is None:
            sheet.embedding = _selector(model).embed(sheet.overview())
        return sheet.embedding


def selected(sheet: Sheet, model: str, shape: Shape) -> tuple[Box, np.ndarray]:
    """The object at one point, or in the rectangle between two."""
    seen = embedding(sheet, model)
    return _selector(model).select(seen, sheet.box.shape, shape.points[0], *shape.points[1:2])


@functools.cache
def _selector(model: str) -> "Selector":
    if not installed():
        raise UnholeError(INSTALL)
    return pkgutil.resolve_name("unhole.detect.objects:Selector")(model)  # only now is PyTorch imported
