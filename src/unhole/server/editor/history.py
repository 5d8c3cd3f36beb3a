"""A document's steps, on disk from the moment that they are made."""

import sqlite3
import time
from pathlib import Path
from typing import Any, NamedTuple

from unhole.errors import UnholeError
from unhole.geometry import Box
from unhole.server.editor.step import Kind, Step

FORMAT = 2  # SQLite's user_version, which format 1 left at 0
NEVER = -1
# A new file is made in format 1 and brought up to date, like an old one. The column `fills` holds a step's kind.
FORMAT_1 = """
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE IF NOT EXISTS steps (id INTEGER PRIMARY KEY AUTOINCREMENT, fills INTEGER, data BLOB);
CREATE TABLE IF NOT EXISTS facts (name TEXT, position INTEGER, saved INTEGER, modified REAL);
INSERT INTO facts SELECT '', 0, 0, 0 WHERE NOT EXISTS (SELECT * FROM facts);
"""
TO_FORMAT_2 = f"""
ALTER TABLE facts ADD COLUMN written TEXT DEFAULT '';
ALTER TABLE facts ADD COLUMN stamp INTEGER DEFAULT 0;
ALTER TABLE facts ADD COLUMN discarded INTEGER DEFAULT 0;
UPDATE facts SET saved = {NEVER} WHERE saved = 0;
PRAGMA user_version = 2;
COMMIT;
"""


class Facts(NamedTuple):
    name: str
    position: int = 0  # the id of the newest step that is in effect; later ones can be redone
    saved: int = NEVER  # the position at the last save
    modified: float = 0
    written: str = ""  # the path to which that save wrote; empty after a download
    stamp: int = 0  # that file's modification time, by which it is known again
    discarded: bool = False


class History:
    """For one thread at a time, though any may read `facts` and `ids`. The file is made by the first `note`."""

    def __init__(self, path: Path, name: str = "") -> None:
        self.path, self.facts = path, Facts(name, modified=time.time())
        self.ids: dict[int, Kind] = {}
        self._boxes: dict[int, Box] = {}
        self._db: sqlite3.Connection | None = None
        if path.exists():
            self._read()
            self.close()

    def close(self) -> None:
        """Until it is next used: a folder's pictures would need more open files than a process may have."""
        if self._db:
            self._db.close()
        self._db = None

    def note(self, **facts: Any) -> None:
        """Change some facts, and commit."""
        with self._connected() as db:
            row = self.facts._replace(modified=time.time())._replace(**facts)
            db.execute(f"UPDATE facts SET {', '.join(f'{name} = ?' for name in Facts._fields)}", row)
        self._read()

    def add(self, step: Step) -> None:
        """The step takes the place of any that were undone."""
        with self._connected() as db:
            db.execute("DELETE FROM steps WHERE id > ?", [self.facts.position])
            number = db.execute("INSERT INTO steps VALUES (NULL, ?, ?)", [step.kind, step.packed()]).lastrowid or 0
            self.note(position=number)
        self._boxes[number] = step.box

    def step(self, number: int) -> Step:
        (data,) = self._connected().execute("SELECT data FROM steps WHERE id = ?", [number]).fetchone()
        step = Step.unpacked(self.ids[number], data)
        self._boxes[number] = step.box
        return step

    def box(self, number: int) -> Box:
        """A step's box, mostly without reading the step."""
        return self._boxes.get(number) or self.step(number).box

    @property
    def done(self) -> list[int]:
        return [number for number in self.ids if number <= self.facts.position]

    @property
    def undone(self) -> list[int]:
        return [number for number in self.ids if number > self.facts.position]

    def done_of(self, *kinds: Kind) -> list[int]:
        return [number for number in self.done if self.ids[number] in kinds]

    def _connected(self) -> sqlite3.Connection:
        if not self._db:
            self._db = sqlite3.connect(self.path, timeout=0, check_same_thread=False)
            try:
                self._db.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = NORMAL;")
                version = self._db.execute("PRAGMA user_version").fetchone()[0] or 1
                if version > FORMAT:
                    raise UnholeError(f"The edits in {self.path.parent} have format {version}: upgrade unhole.")
                if version == 1:
                    self._db.executescript(FORMAT_1 + TO_FORMAT_2)
            except BaseException:
                self.close()
                raise
        return self._db

    def _read(self) -> None:
        db = self._connected()
        self.facts = Facts(*db.execute("SELECT * FROM facts").fetchone())
        self.ids = {number: Kind(kind) for number, kind in db.execute("SELECT id, fills FROM steps ORDER BY id")}
