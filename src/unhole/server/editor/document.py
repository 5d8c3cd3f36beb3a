"""A picture being edited: a folder with the original file and its history, and a sheet while it is in use."""

import threading
import time
from pathlib import Path

import numpy as np

from unhole import images
from unhole.geometry import Box
from unhole.server.editor.history import History
from unhole.server.editor.sheet import Sheet, View
from unhole.server.editor.step import Step

Changes = dict[View, Box]


class Document:
    """Hold `lock` to use one. A step reaches the disk before the sheet, so a sheet can be dropped at any time."""

    def __init__(self, folder: Path) -> None:
        self.id, self.original, self.history = folder.name, folder / "original", History(folder / "history.sqlite")
        self.lock, self.used = threading.RLock(), time.monotonic()
        self.loaded: Sheet | None = None
        self.max_pixels = 0  # with which it was loaded
        self.revision = time.time_ns() // 1000  # counts changes, and never repeats after a restart

    def load(self, max_pixels: int) -> Sheet:
        with self.original.open("rb") as file:
            sheet = Sheet(images.decode_picture(file, self.history.facts.name, max_pixels=max_pixels))
        for number in self.history.done:
            sheet = sheet.after(self.history.step(number))
        self.loaded, self.max_pixels = sheet, max_pixels
        return sheet

    @property
    def sheet(self) -> Sheet:
        assert self.loaded
        return self.loaded

    def commit(self, step: Step) -> Changes:
        if not step.fill and not step.flips.any():
            return {}
        self.history.add(step)
        return self._apply(step, forward=True)

    def undo(self) -> Changes:
        *_, earlier, last = 0, 0, *self.history.done
        return self._move(last, earlier, forward=False)

    def redo(self) -> Changes:
        following = next(iter(self.history.undone), 0)
        return self._move(following, following, forward=True)

    def changed(self, *, by_jobs: bool) -> np.ndarray:
        """Every pixel that a fill has replaced, and perhaps every one that a job has."""
        changed = np.zeros(self.sheet.box.shape, bool)
        for step in self.history.changes():
            assert step.fill
            if step.reshape is not None:
                changed = np.roll(changed, step.reshape.margins[:, 0], (0, 1))  # what wraps round is still blank
            if by_jobs or step.reshape is None:
                changed[step.box.slices] |= step.fill.hole
        return changed

    def _move(self, number: int, position: int, *, forward: bool) -> Changes:
        if not number:
            return {}
        step = self.history.step(number)
        self.history.note(position=position)
        return self._apply(step, forward=forward)

    def _apply(self, step: Step, *, forward: bool) -> Changes:
        self.revision += 1
        try:
            if step.reshape is None:
                return self.sheet.apply(step, forward=forward)
            self.loaded = self.sheet.after(step) if forward else self.load(self.max_pixels)
            return {}
        except MemoryError:  # half applied; the history is right
            self.loaded = None
            raise
