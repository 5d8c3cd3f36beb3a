"""All the editor's documents: which are in memory, and how long they stay on disk."""

import contextlib
import filecmp
import secrets
import shutil
import sqlite3
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from unhole.errors import UnholeError, warn
from unhole.server.editor.document import Document
from unhole.server.editor.working import WorkingCopy
from unhole.server.problems import Missing
from unhole.server.settings import MB, Settings

IDLE = 15 * 60  # seconds without use, after which a document leaves memory
LEAST_SHARE = 1 / 50  # of the memory, counted for even the smallest picture: each holds files open
DAY = 24 * 3600
# Seconds for which work stays, unless it is unsaved. A download may have been cancelled after the browser took it.
GRACE = {"unedited": DAY, "saved": DAY, "sent": 30 * DAY}
MOST = 100  # documents that stay for that long


class Store:
    """Nothing is deleted while the editor runs, since any tab may be showing any document."""

    def __init__(self, folder: Path, settings: Settings) -> None:
        """Take over what earlier runs left in the folder."""
        self.folder, self.settings = folder, settings
        self.output: Path | None = None  # the folder to which new documents are saved
        self.documents: dict[str, Document] = {}
        self._loading = threading.Lock()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for history in folder.glob(f"{'[0-9a-f]' * 32}/history.sqlite"):
            try:
                self._adopt(Document(history.parent))
            except (sqlite3.Error, UnholeError) as error:
                warn(f"Left {history.parent} as it is: {error}")
        self._prune()

    def add(self, file: IO[bytes], name: str) -> Document:
        """A new document, from a copy of the file, which is not read yet."""
        document = Document(self.folder / secrets.token_hex(16), name)
        try:
            document.keep(file)
        except BaseException:
            self.delete(document)
            raise
        document.unload()
        return self._adopt(document)

    def refer(self, source: Path, name: str) -> Document:
        """A new document, which costs nothing until it is opened."""
        return self._adopt(Document(self.folder / secrets.token_hex(16), name, source))

    def resumed(self, new: Document, *, renamed: bool) -> Document:
        """The newest work on the same file, in place of a new document; or that one. If `renamed`, of any name."""
        works = [old for old in self.recent() if old.is_work and not old.history.facts.discarded]
        for old in sorted(works, key=lambda old: old.name != new.name):
            if (renamed or old.name == new.name) and old not in new.group and _same(old.original, new.file):
                self.delete(new)
                if old.name != new.name:
                    with old.lock:
                        old.history.note(name=new.name)
                return old
        return new

    @contextlib.contextmanager
    def using(self, key: str) -> Iterator[Document]:
        """A document, locked and in memory."""
        with self.find(key).lock:
            document = self.find(key)  # it may have been discarded meanwhile
            if not document.loaded:
                with self._loading:  # one at a time, or memory would have no bound
                    document.load(self.settings.max_pixels)
                    self.spill(keep=document)
            yield document

    def working(self, key: str) -> WorkingCopy:
        """To look at, without waiting for a fill."""
        if working := self.find(key).loaded:
            return working
        with self.using(key) as document:
            return document.working

    def find(self, key: str, *, discarded: bool = False) -> Document:
        if not (document := self.documents.get(key)):
            raise Missing("This picture is no longer open.")
        if document.history.facts.discarded and not discarded:
            raise Missing(f"{document.name} has been discarded. The list of your pictures can bring it back.")
        document.used = time.monotonic()
        return document

    def recent(self) -> list[Document]:
        return sorted(self.documents.copy().values(), key=lambda document: -document.history.facts.modified)

    def delete(self, document: Document) -> None:
        with document.lock:
            self.documents.pop(document.id, None)
            document.unload()
            shutil.rmtree(document.folder, ignore_errors=True)

    def spill(self, keep: Document | None = None) -> None:
        """Drop the working copies that are idle, and the least recently used that do not fit. One always fits."""
        taken: float = keep.working.nbytes if keep else 0
        for document in sorted(self.recent(), key=lambda document: -document.used):
            if document is not keep and (working := document.loaded):
                crowded = taken > 0 and taken + working.nbytes > self.settings.memory_mb * MB
                if (crowded or time.monotonic() - document.used > IDLE) and document.lock.acquire(blocking=False):
                    document.unload()
                    document.lock.release()
                else:
                    taken += max(working.nbytes, LEAST_SHARE * self.settings.memory_mb * MB)

    def close(self) -> None:
        self._prune()
        for document in self.recent():
            with document.lock:
                document.unload()

    def _adopt(self, document: Document) -> Document:
        document.output = self.output
        self.documents[document.id] = document
        return document

    def _prune(self) -> None:
        """Unsaved edits stay until they are discarded. No other picture is kept for long."""
        kept = 0
        for document in self.recent():
            facts, standing = document.history.facts, document.standing
            if facts.discarded or not document.is_work:
                self.delete(document)
            elif standing != "unsaved":
                kept += 1
                if kept > MOST or time.time() - facts.modified > GRACE[standing]:
                    self.delete(document)


def _same(first: Path, second: Path) -> bool:
    try:
        return filecmp.cmp(first, second, shallow=False)
    except OSError:  # it shows when that picture is opened
        return False
