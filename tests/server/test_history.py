"""Stored histories. `released/` was made by commit ec8c0ea, and pins format 1: never make it again.

Its steps protect, guide, fill, try again, colourise, extend, fill, mark and fill; the last is undone. `steps.npz` holds
the picture as RGB, with the marks as a fourth channel, before the first step and after each.
"""

import contextlib
import shutil
import sqlite3
from pathlib import Path

import numpy as np
import pytest
from server.kit import Opened, seen

from unhole import UnholeWarning
from unhole.server.editor.history import FORMAT
from unhole.server.editor.store import Store
from unhole.server.settings import Settings

RELEASED, KEY = Path(__file__).with_name("released"), "0" * 32


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(RELEASED / "document", tmp_path / KEY)
    return tmp_path


def run_sql(folder, statement):
    with contextlib.closing(sqlite3.connect(folder / KEY / "history.sqlite")) as db:
        return db.execute(statement).fetchone()


def frame(document):
    state = document.state
    size = {"width": state["width"], "height": state["height"]}
    return np.dstack([seen(document.view(view, **size).content) for view in ("picture", "marks")])


def test_a_history_of_format_1_opens_whole_and_can_be_carried_on(serve, folder):
    with np.load(RELEASED / "steps.npz") as stored:
        frames = list(stored.values())
    document = Opened(serve(folder), key=KEY)
    assert (document.state["name"], document.state["standing"]) == ("old.png", "unsaved")
    assert np.array_equal(frame(document), frames[8])
    assert not document.do("redo")["can_redo"]
    for position in range(9, 0, -1):
        assert np.array_equal(frame(document), frames[position]), position
        assert document.do("undo")["standing"] == {4: "sent", 1: "unedited"}.get(position, "unsaved")
    assert np.array_equal(frame(document), frames[0])
    for _ in range(4):
        document.do("redo")
    document.rectangle((0, 32), (0, 48), paint="avoid")  # gives back what both tries replaced
    assert np.array_equal(frame(document)[..., :3], frames[0][..., :3])
    document.client.store.close()
    assert run_sql(folder, "PRAGMA user_version") == (FORMAT,)


def test_a_history_of_a_later_format_is_left_alone(folder):
    run_sql(folder, f"PRAGMA user_version = {FORMAT + 1}")
    with pytest.warns(UnholeWarning, match="upgrade unhole"), contextlib.closing(Store(folder, Settings())) as store:
        assert not store.documents
    assert run_sql(folder, "SELECT count(*) FROM steps") == (9,)
