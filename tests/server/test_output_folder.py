"""Opening paths in the editor, and saving to a folder."""

import os
from urllib.parse import quote

import numpy as np
import pytest
from server.kit import IMAGE, TOKEN, Opened, client_of, command, png, seen

from unhole import UnholeError
from unhole.server.editor import opening


@pytest.fixture
def pictures(tmp_path):
    for number, name in enumerate(["10.png", "9.png", ".hidden.png", "out/old.png", "more/9.png"]):
        (path := tmp_path / "pictures" / name).parent.mkdir(exist_ok=True)
        path.write_bytes(png(IMAGE + number))
    return tmp_path / "pictures"


def opened(editor, paths, output):
    return [Opened(editor, key=each.id) for each in opening.open_paths(editor.store, paths, output).group]


def save(*documents, **how):
    body = {"ids": [document.id for document in documents], **how}
    return documents[0].client.post("/api/documents/save", json=body).raise_for_status().json()


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.*")}


def test_a_folder_is_listed_in_order_and_nothing_is_copied_until_it_is_opened(editor, pictures):
    group = opening.open_paths(editor.store, [pictures], pictures / "out").group
    assert [each.name for each in group] == ["9.png", "10.png", "9.png"]
    assert seen(editor.get(f"/api/documents/{group[1].id}/thumbnail").content).shape == IMAGE.shape
    assert list(editor.store.folder.iterdir()) == [group[0].folder]


def test_a_broken_first_picture_is_passed_over(editor, pictures):
    (pictures / "1.png").write_text("words")
    first = opening.open_paths(editor.store, [pictures], None)
    assert (first.group[0].name, first.name) == ("1.png", "9.png")
    with pytest.raises(UnholeError, match=r"Cannot read 1\.png"):
        opening.open_paths(editor.store, [pictures / "1.png"], None)


def test_what_cannot_be_opened_is_refused(editor, pictures, monkeypatch):
    (pictures / "empty").mkdir()
    monkeypatch.setattr(opening, "MOST", 2)
    for path, cause in ((pictures, "more than 2"), (pictures / "empty", "no pictures"), (pictures / "x", "no file")):
        with pytest.raises(UnholeError, match=cause):
            opening.open_paths(editor.store, [path], None)


def test_saving_replaces_only_its_own_earlier_result(editor, pictures):
    before, (first, second, *_) = contents(pictures), opened(editor, [pictures], pictures)
    for left in (10, 60):
        first.rectangle((10, 30), (left, left + 20), method="telea")
        assert save(first, second, only_edited=True)["written"] == [str(pictures / "9-filled.png")]
    assert contents(pictures) == before | {"9-filled.png": first.file()}
    assert (first.state["standing"], save(first, only_edited=True)["written"]) == ("saved", [])

    (pictures / "9-filled.png").unlink()
    assert first.state["standing"] == "unsaved"
    (pictures / "9-filled.png").write_bytes(b"another program's")
    os.utime(pictures / "9-filled.png", (0, 0))
    assert first.state["standing"] == "unsaved"
    assert save(first)["written"] == [str(pictures / "9-filled-2.png")]


def test_a_picture_that_cannot_be_saved_stops_no_other(editor, pictures, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "more").touch()
    *_, good, bad, _ = documents = opened(editor, [pictures], tmp_path / "out")
    for document in documents:
        document.rectangle((10, 30), (10, 30), method="telea")
    outcome = save(bad, good)
    assert (len(outcome["failures"]), bad.state["standing"]) == (1, "unsaved")
    assert np.array_equal(seen((tmp_path / "out" / "10.png").read_bytes()), good.pixels())


def test_a_download_link_works_once(editor):
    ticket = save(Opened(editor))["parcel"]
    with client_of(editor.base_url) as browser:
        assert browser.get(f"/download/{ticket}").content == png(IMAGE)
        assert browser.get(f"/download/{ticket}").status_code == 404


def test_the_link_alone_does_not_let_a_client_name_a_path(pictures, tmp_path):
    line = "edit", "--no-browser", "--port", 0, "--folder", tmp_path / "state"
    with command(*line, env=os.environ | {"UNHOLE_TOKEN": TOKEN}) as (_, link):
        with client_of(link.partition("#")[0], headers={"Authorization": f"Bearer {TOKEN}"}) as client:
            visit = {"paths": [quote(str(pictures))], "output": None, "browser": False}
            assert client.post("/api/handover", json=visit).status_code == 403
        assert (tmp_path / "state" / "editor.json").stat().st_mode & 0o077 == 0
        with command(*line, pictures / "9.png") as (second, other):
            assert (second.wait(), other.partition("&document=")[0]) == (0, link)
