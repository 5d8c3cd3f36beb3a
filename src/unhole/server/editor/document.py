"""A picture being edited: a folder with the original file and its history, and a working copy while it is in use."""

import os
import shutil
import threading
import time
from pathlib import Path
from typing import IO, TYPE_CHECKING, Literal

import numpy as np

from unhole import images
from unhole.errors import UnholeError
from unhole.geometry import Box
from unhole.server.editor.history import NEVER, History
from unhole.server.editor.step import Kind, Step, union
from unhole.server.editor.working import View, WorkingCopy

if TYPE_CHECKING:
    from unhole.server.editor.retrying import Offer

Changes = dict[View, Box]
# "saved": the editor wrote the file, and it is still there. "sent": a browser took the whole download.
Standing = Literal["unedited", "unsaved", "sent", "saved"]


class Document:
    """Hold `lock` to use one. A step reaches the disk before the working copy, which can be dropped at any time."""

    def __init__(self, folder: Path, name: str = "", source: Path | None = None) -> None:
        """A `source` is copied into the folder, which is made then, when the picture is first loaded."""
        self.id, self.folder, self.source = folder.name, folder, source
        self.original, self.history = folder / "original", History(folder / "history.sqlite", name)
        self.lock, self.used = threading.RLock(), time.monotonic()
        self.loaded: WorkingCopy | None = None
        self.max_pixels = 0  # with which it was loaded
        self.revision = time.time_ns() // 1000  # counts changes, and never repeats after a restart
        self.group: list[Document] = [self]  # the pictures that were opened together, which share this list
        self.output: Path | None = None  # the folder to which saving writes
        self.offer: Offer | None = None
        self.thumbnail: tuple[int, bytes] | None = None  # with the position that it shows

    @property
    def name(self) -> str:
        return self.history.facts.name

    @property
    def file(self) -> Path:
        """Where the unedited picture can be read."""
        return self.source or self.original

    @property
    def working(self) -> WorkingCopy:
        assert self.loaded
        return self.loaded

    @property
    def standing(self) -> Standing:
        facts = self.history.facts
        if facts.position == facts.saved and (not facts.written or self.wrote(Path(facts.written))):
            return "saved" if facts.written else "sent"
        return "unsaved" if facts.position else "unedited"

    @property
    def is_work(self) -> bool:
        """Whether anything has been done with it."""
        return bool(self.history.ids) or self.history.facts.saved != NEVER

    def wrote(self, path: Path) -> bool:
        """Whether the last save made this file, and nothing has changed it since."""
        facts = self.history.facts
        return str(path) == facts.written and os.path.lexists(path) and path.lstat().st_mtime_ns == facts.stamp

    def keep(self, file: IO[bytes]) -> None:
        """Make the folder, with a copy of the file."""
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self.history.note()
        with self.original.open("wb") as copy:
            shutil.copyfileobj(file, copy)
        self.source = None

    def decoded(self, max_pixels: int) -> images.Picture:
        with self._opened() as file:
            return images.decode_picture(file, self.name, max_pixels=max_pixels)

    def replayed(self, max_pixels: int) -> WorkingCopy:
        working = WorkingCopy(self.decoded(max_pixels))
        for number in self.history.done:
            working = working.after(self.history.step(number))
        return working

    def load(self, max_pixels: int) -> WorkingCopy:
        try:
            if self.source:
                with self._opened() as file:
                    self.keep(file)
            self.loaded, self.max_pixels = self.replayed(max_pixels), max_pixels
        except BaseException:
            self.unload()
            raise
        return self.loaded

    def unload(self) -> None:
        self.loaded = self.offer = None
        self.history.close()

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

    def changed(self) -> tuple[np.ndarray, np.ndarray]:
        """Every pixel that the fill of a hole has replaced, and every one that a job has."""
        working = self.working
        by_fills, by_jobs, given_back = (np.zeros(working.box.shape, bool) for _ in range(3))
        last = by_fills
        for number in self.history.done_of(*set(Kind) - {Kind.MARKS}):
            step = self.history.step(number)
            assert step.fill
            if step.reshape is not None:
                corner = step.reshape.margins[:, 0]  # what wraps round is still blank
                by_fills, by_jobs, given_back = (np.roll(m, corner, (0, 1)) for m in (by_fills, by_jobs, given_back))
            if step.kind in (Kind.FILL, Kind.JOB):
                last = by_fills if step.kind == Kind.FILL else by_jobs
            (given_back if step.kind == Kind.GIVE_BACK else last)[step.box.slices] |= step.fill.hole
        if given_back.any():  # under them may lie an older fill, which stays
            differs = (working.pixels[given_back] != working.picture.pixels[given_back]).any(1)
            by_fills[given_back] = differs & ~by_jobs[given_back]
        return by_fills, by_jobs

    def _opened(self) -> IO[bytes]:
        try:
            return self.file.open("rb")
        except OSError as error:
            raise UnholeError(f"Cannot read {self.name}: {error.strerror}.") from error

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
                return self.working.apply(step, forward=forward)
            self.loaded = self.working.after(step) if forward else self.load(self.max_pixels)
            return {}
        except MemoryError:  # half applied; the history is right
            self.unload()
            raise


def combined(first: Changes, second: Changes) -> Changes:
    return {view: union(first.get(view, box), box) for view, box in (first | second).items()}
