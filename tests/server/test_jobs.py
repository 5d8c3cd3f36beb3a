"""The editor's finders and its jobs on the whole picture."""

import numpy as np
import pytest
from PIL import Image
from scenes import box, captioned, cracked
from server.kit import Opened, png, seen
from skimage import data
from street import CAR, Models, drawn

import unhole

GREY = data.chelsea()[20:212, 100:356, 1] // 2 + 70
SPOILED, CRACK = cracked(GREY, 3)


def test_what_is_found_can_be_corrected_and_then_restored(editor):
    document = Opened(editor, png(SPOILED))
    assert document.do("find", what="scratches")["has_hole"]
    document.rectangle((0, 192), (0, 50), paint="erase")
    wanted = unhole.find_scratches(SPOILED) & ~box(GREY.shape, (0, 192), (0, 50))
    assert np.array_equal(document.mask(), wanted)
    assert not document.do("restore")["has_hole"]
    assert np.array_equal(document.pixels()[..., 0], unhole.restore(SPOILED, wanted))


def test_text_is_found_and_finding_nothing_is_said(editor):
    image = captioned(data.coffee(), place=(30, 300))[0]
    document = Opened(editor, png(image))
    assert document.do("find", what="alpha")["warnings"] == ["Nothing was found."]
    document.do("find", what="text")
    assert np.array_equal(document.mask(), unhole.find_text(image))


def test_jobs_and_fills_follow_one_another_are_undone_and_outlast_memory(editor):
    document, hole = Opened(editor, png(GREY)), box(GREY.shape, (20, 40), (30, 60))
    document.rectangle((20, 40), (30, 60), method="harmonic")
    document.rectangle((100, 110), (100, 110))
    document.do("colorize")
    state = document.do("extend", left=24, top=8)
    assert (state["width"], state["height"], state["marked"]) == (280, 200, [108, 124, 118, 134])
    assert (state["standing"], state["can_retry"]) == ("unsaved", True)
    coloured = unhole.colorize(filled := unhole.inpaint(GREY, hole, "harmonic"))
    wider = unhole.extend(coloured, 24, 8)
    assert np.array_equal(document.pixels(), wider)
    assert np.array_equal(document.mask(), np.pad(hole | box(GREY.shape, (100, 110), (100, 110)), ((8, 0), (24, 0))))
    editor.store.documents[document.id].loaded = None
    assert np.array_equal(document.pixels(), wider)
    for action, wanted in (("undo", coloured), ("undo", filled[..., None]), ("redo", coloured), ("redo", wider)):
        document.do(action)
        assert np.array_equal(document.pixels(), wanted)


def test_an_extended_jpeg_is_what_the_command_writes(editor, tmp_path):
    Image.fromarray(data.chelsea()[:100, :150]).save(tmp_path / "in.jpg")
    unhole.extend_file(tmp_path / "in.jpg", tmp_path / "out.jpg", aspect="2:1")
    document = Opened(editor, (tmp_path / "in.jpg").read_bytes(), "in.jpg")
    document.do("extend", aspect="2:1")
    assert document.file() == (tmp_path / "out.jpg").read_bytes()


@pytest.mark.parametrize(
    ("action", "body", "status"),
    [("find", {"what": "scratches:mine.onnx"}, 422), ("extend", {"left": -1}, 400), ("extend", {"top": 10**9}, 400)],
)
def test_bad_requests_change_nothing(editor, action, body, status):
    document = Opened(editor, png(GREY))
    assert document.post(action, **body).status_code == status
    assert not document.state["edited"]


def test_things_and_shadows_are_found_over_http(editor, monkeypatch):
    Models(monkeypatch)
    fields = {"find": ["bystanders", "object:car"], "shadows": "true"}
    answer = editor.post("/api/mask", files={"image": png(street := drawn())}, data=fields)
    wanted = unhole.find_mask(street, fields["find"], shadows=True)
    assert wanted[CAR].all()
    assert np.array_equal(seen(answer.content) > 0, wanted)
