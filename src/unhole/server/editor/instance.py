"""One editor runs on a folder of edits. A second `unhole edit` hands its pictures to that one."""

import contextlib
import json
import secrets
import sqlite3
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

from unhole.errors import UnholeError

ROUTE = "api/handover"
PATIENCE = 60  # seconds for an editor that is starting or stopping, or is reading a picture


class Card(BaseModel):
    """How to reach the running editor. It lies in a file that only the user can read."""

    address: str
    token: str
    secret: str  # a tablet has the token too, but may name no path

    @classmethod
    def new(cls, address: str, token: str) -> "Card":
        return cls(address=address, token=token, secret=secrets.token_hex(16))

    def leave(self, folder: Path) -> None:
        draft = folder / "editor.draft"
        draft.touch(0o600)
        draft.write_text(self.model_dump_json())
        draft.replace(_card(folder))


class Visit(BaseModel):
    """What the command was asked for."""

    paths: list[str]  # absolute, and percent-encoded, since a file's name need not be text
    output: str | None
    browser: bool


class Welcome(BaseModel):
    link: str
    page: Path | None  # a private file that leads to the link


@contextlib.contextmanager
def sole_editor(folder: Path, visit: Visit) -> Iterator[Welcome | None]:
    """None, while this process is the folder's editor; or the answer of the one that is."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / "editor.lock").touch(0o600)
    deadline = time.monotonic() + PATIENCE
    # SQLite's lock works on every system, and ends with its process.
    with contextlib.closing(sqlite3.connect(folder / "editor.lock", timeout=0)) as lock:
        while not _taken(lock):
            if welcome := _hand_over(folder, visit):
                yield welcome
                return
            if time.monotonic() > deadline:
                raise UnholeError(f"Another editor uses {folder}, and does not answer. Stop it, or give --folder.")
            time.sleep(0.2)
        _card(folder).unlink(missing_ok=True)  # of an editor that crashed
        try:
            yield None
        finally:
            _card(folder).unlink(missing_ok=True)


def _card(folder: Path) -> Path:
    return folder / "editor.json"


def _taken(lock: sqlite3.Connection) -> bool:
    try:
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise UnholeError(f"Cannot lock the folder of edits: {error}.") from error
        return False
    return True


def _hand_over(folder: Path, visit: Visit) -> Welcome | None:
    """None if the editor cannot be reached just now."""
    try:
        card = Card.model_validate_json(_card(folder).read_text())
        headers = {"Authorization": f"Bearer {card.token}", "X-Secret": card.secret, "Content-Type": "application/json"}
        request = urllib.request.Request(card.address + ROUTE, visit.model_dump_json().encode(), headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=PATIENCE) as answer:
            return Welcome.model_validate_json(answer.read())
    except urllib.error.HTTPError as error:
        with error:
            raise UnholeError(json.load(error)["detail"]) from error
    except OSError:
        return None
