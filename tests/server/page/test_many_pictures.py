"""Opening files and folders, the strip, Save all, and the list."""

import io
import zipfile

import numpy as np
import pytest
from playwright.sync_api import expect
from scenes import disc, photo
from server.kit import IMAGE, png, seen
from server.page.tab import PHOTO

FILES = {f"{number}.png": png(photo(PHOTO.shape[:2], number)) for number in (1, 2, 10)}


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "holiday" / "day 2").mkdir(parents=True)
    for place, (name, file) in zip((folder.parent, folder.parent, folder), FILES.items(), strict=True):
        (place / name).write_bytes(file)
    for name in ("notes.txt", "._1.png"):
        (folder.parent / name).write_text("not a picture")
    return folder.parent


def test_files_come_by_picker_drop_or_paste_and_their_names_stay_text(visit):
    tab, name = visit(None), "<img src=x onerror=alert(1)>.png"
    page = tab.page
    expect(page.locator("#workspace")).to_be_hidden()
    with page.expect_file_chooser() as chooser:
        page.get_by_text("Choose pictures").click()
    chooser.value.set_files({"name": name, "mimeType": "image/png", "buffer": b"not a picture"})
    expect(tab.alert).to_contain_text(f"Cannot read {name}: it is not a picture")
    tab.give({"pasted.png": png(IMAGE)}, "paste")
    expect(page.locator("#name")).to_have_text("pasted.png")
    tab.give({name: png(PHOTO), "other.png": png(IMAGE)})
    expect(page.locator("#pictures bdi")).to_have_text([name, "other.png"])
    tab.settle()
    tab.drag((100, 100))
    page.go_back()
    expect(page.locator("#recent bdi")).to_have_text([name])
    assert page.locator("img[src=x]").count() == 0
    page.go_forward()
    expect(page.locator("#name")).to_be_visible()


def test_several_files_get_a_strip_keys_and_one_download(visit):
    tab = visit(None)
    page = tab.page
    tab.give({"broken.png": b"words"} | FILES | {"notes.txt": b"words"})
    expect(page.locator("#pictures bdi")).to_have_text(list(FILES))
    expect(tab.alert).to_contain_text("Cannot read broken.png")
    expect(page.locator("#pictures [data-state=shown]")).to_have_count(3)
    page.select_option("#method", "telea")
    tab.drag((100, 100))
    tab.press("ArrowRight", "PageDown", "ArrowRight")
    expect(page.locator("#name")).to_have_text("10.png")
    tab.drag((200, 200))
    page.reload()
    expect(page.locator("#pictures small")).to_have_text(["Not saved", "No edits", "Not saved"])
    tab.press("ArrowLeft")
    expect(page.locator("#pictures [aria-current=true] bdi")).to_have_text("2.png")
    archive = zipfile.ZipFile(io.BytesIO(tab.download(page.locator("#save-all").click)[1]))
    assert archive.namelist() == ["1-filled.png", "10-filled.png"]
    for name, (x, y) in (("1", (100, 100)), ("10", (200, 200))):
        changed = (seen(archive.read(f"{name}-filled.png")) != seen(FILES[f"{name}.png"])).any(2)
        assert changed.any() and not changed[~disc(changed.shape, 12, (y, x))].any()
    expect(page.locator("#pictures small")).to_have_text(["Sent to downloads", "No edits", "Sent to downloads"])


@pytest.mark.parametrize("way", ["chosen", "dropped"])
def test_a_folder_opens_its_pictures_in_order(visit, folder, way):
    tab = visit(None)
    if way == "chosen":
        tab.page.set_input_files("#folder-file", folder)
    else:
        data = {"items": [], "files": [str(folder)], "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "drop"):
            tab.device.send("Input.dispatchDragEvent", {"type": kind, "x": 300, "y": 300, "data": data})
    expect(tab.page.locator("#pictures bdi")).to_have_text(list(FILES))
    assert tab.alert.count() == 0


def test_a_mask_dropped_on_its_picture_marks_it_and_a_picture_of_that_size_opens(visit):
    tab, mask = visit(), disc(PHOTO.shape, 40)
    tab.give({"drawing.png": png(mask)})
    expect(tab.news).to_contain_text("Marked what drawing.png marks")
    tab.settle()
    assert np.array_equal(tab.marks(), mask) and tab.shown("marks").any()
    tab.give({"moon.png": png(PHOTO * mask[..., None])})
    expect(tab.page.locator("#name")).to_have_text("moon.png")
