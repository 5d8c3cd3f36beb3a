"""All the editor's documents: which are in memory, and how long they stay on disk."""

import contextlib
import secrets
import shutil
import sqlite3
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from unhole.errors import UnholeError
from unhole.server.editor.document import Document
from unhole.server.editor.sheet import Sheet
from unhole.server.problems import Missing
from unhole.server.settings import MB, Settings

MOST = 100  # documents
IDLE = 15 * 60  # seconds without use, after which a document leaves memory
GRACE = 24 * 3600  # seconds for which a saved document stays: the page cannot tell whether a download was cancelled


class Store:
    def __init__(self, folder: Path, settings: Settings) -> None:
        """Take over what earlier runs left in the folder, unless another editor has it open."""
        self.folder, self.settings = folder, settings
        self.documents: dict[str, Document] = {}
        self._loading = threading.Lock()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for history in folder.glob(f"{'[0-9a-f]' * 32}/history.sqlite"):
            with contextlib.suppress(sqlite3.Error):
                self.documents[history.parent.name] = Document(history.parent)
        self._prune()

    def add(self, file: IO[bytes], name: str) -> Document:
        """A new document, from a copy of the file. At the limit, it takes the place of the oldest saved one."""
        spare = [document for document in self.recent() if not document.history.unsaved]
        if len(self.documents) >= MOST and not spare:
            raise UnholeError(f"{MOST} pictures have unsaved edits. Save or discard one first.")
        folder = self.folder / secrets.token_hex(16)
        folder.mkdir(mode=0o700)
        document = Document(folder)
        try:
            with document.lock, document.original.open("xb") as copy:
                document.history.note(name=name)
                shutil.copyfileobj(file, copy)
                copy.flush()
                self._load(document)
        except BaseException:
            self.discard(document)
            raise
        self.documents[document.id] = document
        if len(self.documents) > MOST and spare and not spare[-1].history.unsaved:
            self.discard(spare[-1])
        return document

    @contextlib.contextmanager
    def using(self, key: str) -> Iterator[Document]:
        """A document, locked and in memory."""
        with self.find(key).lock:
            document = self.find(key)  # it may have been discarded meanwhile
            if not document.loaded:
                self._load(document)
            yield document

    def sheet(self, key: str) -> Sheet:
        """To look at, without waiting for a fill."""
        if sheet := self.find(key).loaded:
            return sheet
        with self.using(key) as document:
            return document.sheet

    def find(self, key: str) -> Document:
        if not (document := self.documents.get(key)):
            raise Missing("This picture is no longer open.")
        document.used = time.monotonic()
        return document

    def recent(self) -> list[Document]:
        return sorted(self.documents.copy().values(), key=lambda document: -document.history.facts.modified)

    def discard(self, document: Document) -> None:
        with document.lock:
            self.documents.pop(document.id, None)
            document.history.db.close()
            shutil.rmtree(document.original.parent, ignore_errors=True)

    def spill(self, keep: Document | None = None) -> None:
        """Drop the sheets that are idle, and the least recently used ones that do not fit. One always fits."""
        taken = keep.sheet.nbytes if keep else 0
        for document in sorted(self.recent(), key=lambda document: -document.used):
            if document is not keep and (sheet := document.loaded):
                crowded = taken > 0 and taken + sheet.nbytes > self.settings.memory_mb * MB
                if (crowded or time.monotonic() - document.used > IDLE) and document.lock.acquire(blocking=False):
                    document.loaded = None
                    document.lock.release()
                else:
                    taken += sheet.nbytes

    def close(self) -> None:
        self._prune()
        for document in self.recent():
            with document.lock:
                document.history.db.close()

    def _load(self, document: Document) -> None:
        with self._loading:  # one at a time, or memory would have no bound
            document.load(self.settings.max_pixels)
            self.spill(keep=document)

    def _prune(self) -> None:
        """Unsaved edits stay until they are discarded. No other picture is kept for long."""
        for document in self.recent():
            history = document.history
            if not history.ids or (not history.unsaved and time.time() - history.facts.modified > GRACE):
                self.discard(document)
