"""Where documents live, and for how long."""

import contextlib
import io
import stat
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
from scenes import photo
from server.kit import IMAGE, Opened, png

from unhole.server.editor import store as storing
from unhole.server.editor.store import Store
from unhole.server.settings import Settings


def edited(editor, image=IMAGE):
    document = Opened(editor, png(image))
    document.rectangle((10, 30), (10, 30), method="telea")
    return document


def in_memory(editor):
    return [document.id for document in editor.store.recent() if document.loaded]


def test_documents_that_do_not_fit_leave_memory_and_lose_nothing(serve, tmp_path, monkeypatch):
    editor = serve(tmp_path, memory_mb=1)
    first = edited(editor, photo((300, 300)))
    first.rectangle((50, 70), (50, 70))
    first.rectangle((80, 90), (80, 90))
    before = first.do("undo")["revision"], first.file(), first.view("marks").content
    second = edited(editor, photo((300, 300), seed=1))
    assert in_memory(editor) == [second.id]
    assert (first.state["revision"], first.file(), first.view("marks").content) == before
    assert in_memory(editor) == [first.id]
    monkeypatch.setattr(storing, "IDLE", -1)
    editor.store.spill()
    assert in_memory(editor) == []
    assert first.do("redo")["marked"] == [50, 50, 90, 90]


def test_documents_that_push_each_other_out_are_not_crossed(serve, tmp_path):
    editor = serve(tmp_path, memory_mb=1)

    def work(seed):
        image = photo((300, 300), seed)
        document = edited(editor, image)
        for _ in range(3):
            document.do("undo")
            assert np.array_equal(document.pixels(), image)
            document.do("redo")
            document.view().raise_for_status()
        return not np.array_equal(document.pixels(), image)

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(work, range(6)))


def test_only_unsaved_edits_are_kept_for_long(editor, monkeypatch):
    _, discarded, older, newer, unsaved = Opened(editor), *(edited(editor) for _ in range(4))
    editor.post(f"{discarded.path}/discard", params={"revision": discarded.state["revision"]}).raise_for_status()
    for document in (older, newer):
        history = editor.store.find(document.id).history
        history.note(saved=history.facts.position)
    editor.store.close()
    for grace, most, kept in ((60, 2, [older, newer]), (60, 1, [newer]), (-1, 1, [])):
        monkeypatch.setitem(storing.GRACE, "sent", grace)
        monkeypatch.setattr(storing, "MOST", most)
        Store(editor.store.folder, Settings()).close()
        assert {path.name for path in editor.store.folder.iterdir()} == {each.id for each in (unsaved, *kept)}


def test_documents_are_private_hold_no_file_open_and_leave_other_files_alone(tmp_path):
    (tmp_path / "mine.txt").touch()
    with contextlib.closing(Store(tmp_path, Settings())) as store:
        document = store.add(io.BytesIO(png(IMAGE)), "in.png")
        assert stat.S_IMODE(document.folder.stat().st_mode) == 0o700
        assert not [file for file in psutil.Process().open_files() if file.path.startswith(str(tmp_path))]
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]
