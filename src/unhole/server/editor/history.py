"""A document's steps, on disk from the moment that they are made."""

import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from unhole.server.editor.step import Step

# The exclusive lock is held until the connection closes, and keeps a second editor away from the document.
SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS steps (id INTEGER PRIMARY KEY AUTOINCREMENT, fills INTEGER, data BLOB);
CREATE TABLE IF NOT EXISTS facts (name TEXT, position INTEGER, saved INTEGER, modified REAL);
INSERT INTO facts SELECT '', 0, 0, 0 WHERE NOT EXISTS (SELECT * FROM facts);
COMMIT;
"""
MARKS, FILL, JOB = range(3)  # what the column `fills` says of a step


class Facts(NamedTuple):
    name: str
    position: int  # the id of the newest step that is in effect; later ones can be redone
    saved: int  # the position at the last save
    modified: float


class History:
    """For one thread at a time, though any may read `facts` and `ids`."""

    def __init__(self, path: Path) -> None:
        self.db = sqlite3.connect(path, timeout=0, check_same_thread=False)
        try:
            self.db.executescript(SCHEMA)
            self._read()
        except sqlite3.Error:
            self.db.close()
            raise

    def note(self, **facts: Any) -> None:
        """Change some facts, and commit."""
        with self.db:
            row = self.facts._replace(modified=time.time(), **facts)
            self.db.execute("UPDATE facts SET name = ?, position = ?, saved = ?, modified = ?", row)
        self._read()

    def add(self, step: Step) -> None:
        """The step takes the place of any that were undone."""
        kind = JOB if step.reshape is not None else FILL if step.fill else MARKS
        with self.db:
            self.db.execute("DELETE FROM steps WHERE id > ?", [self.facts.position])
            added = self.db.execute("INSERT INTO steps VALUES (NULL, ?, ?)", [kind, step.packed()])
            self.note(position=added.lastrowid or 0)

    def step(self, number: int) -> Step:
        return Step.unpacked(self.db.execute("SELECT data FROM steps WHERE id = ?", [number]).fetchone()[0])

    def changes(self) -> Iterator[Step]:
        """The fills and jobs that are in effect, oldest first."""
        return (self.step(number) for number in self.done if self.ids[number] != MARKS)

    @property
    def last_fill(self) -> int | None:
        """The newest fill in effect, unless a job has changed the whole picture since."""
        last = max((number for number in self.done if self.ids[number] != MARKS), default=None)
        return last if last and self.ids[last] == FILL else None

    @property
    def done(self) -> list[int]:
        return [number for number in self.ids if number <= self.facts.position]

    @property
    def undone(self) -> list[int]:
        return [number for number in self.ids if number > self.facts.position]

    @property
    def unsaved(self) -> bool:
        return self.facts.position not in (0, self.facts.saved)

    def _read(self) -> None:
        self.facts = Facts(*self.db.execute("SELECT * FROM facts").fetchone())
        self.ids: dict[int, int] = dict(self.db.execute("SELECT id, fills FROM steps ORDER BY id"))
