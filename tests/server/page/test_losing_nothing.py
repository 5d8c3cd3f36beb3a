"""Other tabs, slow answers and failures cost no work, and make no edit that is not seen."""

import numpy as np
from playwright.sync_api import expect
from scenes import photo
from server.kit import HOLE, IMAGE, Opened, png
from server.page.tab import PHOTO


def edited(editor, name, seed=0):
    document = Opened(editor, png(photo((96, 128), seed)), name)
    document.stroke((40, 40), method="telea")
    return document


def test_an_old_list_cannot_discard_newer_edits(visit, editor):
    document = edited(editor, "a.png")
    page = visit(None).page
    document.stroke((90, 60), method="telea")
    page.get_by_title("Discard").click()
    expect(page.get_by_role("alert")).to_contain_text("edited in another tab")
    assert not document.state["discarded"]


def test_a_double_click_discards_one_picture_and_that_can_be_undone(visit, editor):
    older, newer = edited(editor, "a.png"), edited(editor, "b.png", 1)
    wanted, page = newer.file(), visit(None).page
    expect(page.locator("#recent [data-state=shown]")).to_have_count(2)
    page.get_by_title("Discard").first.dblclick(delay=120)
    expect(page.get_by_label("Bring back b.png")).to_be_visible()
    assert (editor.get(older.path).status_code, editor.get(newer.path).status_code) == (200, 404)
    page.reload()
    expect(page.locator("#recent bdi")).to_have_text(["a.png"])
    page.get_by_text("Discarded", exact=True).click()
    page.get_by_label("Bring back b.png").click()
    expect(page.get_by_label("Discard b.png")).to_be_visible()
    assert newer.file() == wanted


def test_leaving_an_unedited_picture_leaves_it_to_another_tab(visit):
    first = visit(method="telea")
    second = visit(first.document)
    second.page.click("#home")
    expect(second.page.locator("#welcome")).to_be_visible()
    first.drag((100, 100))
    assert (first.steps(), first.alert.count()) == (1, 0)


def test_no_stroke_lands_on_a_picture_that_is_leaving_hidden_or_changing_size(visit):
    tab = visit(method="harmonic")
    tab.page.keyboard.down("c")
    tab.drag((100, 100), (200, 150))
    expect(tab.news).to_contain_text("This is the original")
    tab.page.keyboard.up("c")
    with tab.holding_up("**/extend"):
        tab.page.click("#extend")
        tab.page.fill("[name=left]", "50")
        tab.page.click("#extend-dialog .primary")
        tab.stroke((100, 100), (200, 150))
    expect(tab.alert).to_contain_text("changed its size")
    with tab.holding_up("**/documents?*"):
        tab.give({"next.png": png(IMAGE)})
        tab.stroke((100, 100), (200, 150))
    expect(tab.page.locator("#name")).to_have_text("next.png")
    tab.expect_standing("No edits")
    assert tab.steps() == 1


def test_a_file_that_is_opened_again_comes_with_its_edits_or_afresh(visit, editor):
    document, tab = edited(editor, "a.png"), visit(None)
    tab.give({"a.png": png(photo((96, 128), 5))})
    tab.expect_standing("No edits")
    tab.give({"renamed.png": png(IMAGE)})
    tab.expect_standing("Not saved")
    assert document.id in tab.page.url
    tab.news.get_by_role("button", name="Start afresh").click()
    tab.expect_standing("No edits")
    assert document.id not in tab.page.url and document.state["standing"] == "unsaved"


def test_a_tile_that_fails_leaves_a_gap_and_an_error_until_it_comes(visit):
    tab = visit(method="telea")
    tab.press("1")
    tab.page.route("**/views/picture?*", lambda route: route.abort())
    tab.drag((100, 100), (200, 150))
    expect(tab.alert).to_contain_text("Part of the picture cannot be shown")
    assert (tab.shown()[..., 3] == 255).sum() <= PHOTO[..., 0].size - tab.document.mask().sum()
    tab.page.unroute("**/views/picture?*")
    expect(tab.alert).to_have_count(0)
    tab.settle()
    assert np.array_equal(tab.picture(), tab.document.pixels())


def test_a_failed_fill_keeps_the_marks_and_errors_neither_pile_up_nor_linger(visit):
    tab = visit(IMAGE)
    tab.press("1", "r")
    tab.drag((-30, -30), (160, 130))
    expect(tab.alert).to_contain_text("What is marked covers the whole picture")
    assert tab.shown("marks")[..., 3].astype(bool).sum() == HOLE.size
    tab.give({"notes.png": b"words"})
    expect(tab.alert).to_contain_text("Cannot read notes.png")
    tab.page.route("**/clear", lambda route: route.fulfill(status=422, json={"detail": "x: Input should be valid"}))
    tab.press("Delete")
    expect(tab.alert).to_have_text(["The editor cannot use that value. Nothing was changed.×"])
    tab.press("Control+z")
    expect(tab.alert).to_have_count(0)


def test_a_wrong_link_opens_nothing_and_spoils_nothing(visit, editor):
    page = visit(None).page
    page.goto(f"{editor.base_url}#key=wrong")
    expect(page.get_by_text("This page needs its link")).to_be_visible()
    page.goto(str(editor.base_url))
    expect(page.locator("#welcome")).to_be_visible()
