"""Where documents live, and for how long."""

import contextlib
import io
import stat
from concurrent.futures import ThreadPoolExecutor

import numpy as np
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
    before = first.do("undo") | {"changed": {}}, first.file(), first.view("marks").content
    second = edited(editor, photo((300, 300), seed=1))
    assert in_memory(editor) == [second.id]
    assert (first.state, first.file(), first.view("marks").content) == before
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
    _, saved, unsaved = Opened(editor), edited(editor), edited(editor)
    assert saved.do("saved", revision=saved.state["revision"] - 1)["unsaved"]
    assert not saved.do("saved", revision=saved.state["revision"])["unsaved"]
    editor.store.close()
    for grace, kept in ((3600, {saved.id, unsaved.id}), (-1, {unsaved.id})):
        monkeypatch.setattr(storing, "GRACE", grace)
        Store(editor.store.folder, Settings()).close()
        assert {path.name for path in editor.store.folder.iterdir()} == kept


def test_at_the_limit_a_saved_document_makes_room_and_an_unsaved_one_does_not(editor, monkeypatch):
    monkeypatch.setattr(storing, "MOST", 2)
    first, spare = edited(editor), Opened(editor)
    assert editor.post("/api/documents", files={"file": b"not a picture"}).status_code == 400
    assert editor.get(spare.path).status_code == 200
    edited(editor)
    assert (editor.get(first.path).status_code, editor.get(spare.path).status_code) == (200, 404)
    assert "Save or discard" in editor.post("/api/documents", files={"file": png(IMAGE)}).text


def test_documents_are_private_and_a_second_editor_leaves_them_alone(tmp_path):
    (tmp_path / "mine.txt").touch()
    with contextlib.closing(Store(tmp_path, Settings())) as first:
        document = first.add(io.BytesIO(png(IMAGE)), "in.png")
        assert stat.S_IMODE(document.original.parent.stat().st_mode) == 0o700
        with contextlib.closing(Store(tmp_path, Settings())) as second:
            assert not second.documents
        assert document.original.exists()
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]
