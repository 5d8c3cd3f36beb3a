"""What the tools mark and fill."""

import numpy as np
import pytest
from playwright.sync_api import expect
from scenes import box, cracked, disc
from server.kit import IMAGE, TOKEN, seen
from server.page.tab import GUIDE, PHOTO
from skimage import data

import unhole

MAGENTA = 255, 0, 255


def test_paint_compare_undo_reload_and_save(visit):
    tab, asked = visit(), []
    page = tab.page
    page.on("dialog", lambda dialog: asked.append(dialog.type))
    assert TOKEN not in page.url
    tab.press("1")
    assert np.array_equal(tab.picture(), PHOTO)

    tab.drag((100, 150), (200, 190))
    filled = unhole.inpaint(PHOTO, tab.document.mask())
    assert np.array_equal(tab.picture(), filled)
    assert not tab.shown("marks").any()
    page.keyboard.down("c")
    tab.settle()
    assert np.array_equal(tab.picture(), PHOTO)
    page.keyboard.up("c")
    tab.press("Control+z")
    assert np.array_equal(tab.picture(), PHOTO)
    tab.press("Control+Shift+Z")

    page.reload()
    tab.settle()
    tab.press("1")
    assert (asked, np.array_equal(tab.picture(), filled)) == (["beforeunload"], True)
    name, file = tab.download(lambda: page.keyboard.press("Control+s"))
    assert (name, np.array_equal(seen(file), filled)) == ("in-filled.png", True)
    assert np.array_equal(seen(tab.save_as("Edits only")[1])[..., 3] > 0, tab.document.mask())
    page.reload()
    assert asked == ["beforeunload"]


def test_marks_lie_under_the_pointer_and_survive_export_and_import(visit, tmp_path):
    tab = visit(method="telea")
    tab.page.get_by_label("Remove as I let go").uncheck()
    tab.press("r")
    tab.drag((20, 20), (140, 100))
    tab.press("l")
    tab.drag((250, 150), (350, 150), (300, 250))
    tab.press("e", "]", "]")
    tab.drag((80, 10), (80, 120))
    marks, spots = tab.marks(), [(25, 25), (135, 95), (300, 190), (80, 60), (10, 60), (260, 230)]
    assert [marks[y, x] for x, y in spots] == [True] * 3 + [False] * 3
    shown = tab.shown("marks")

    (tmp_path / "mask.png").write_bytes(tab.download(tab.page.get_by_role("button", name="Export").click)[1])
    tab.press("Delete")
    assert not tab.shown("marks").any()
    tab.page.set_input_files("#mask-file", tmp_path / "mask.png")
    tab.settle()
    assert np.array_equal(tab.shown("marks"), shown)
    tab.press("Enter")
    assert np.array_equal(tab.document.pixels(), unhole.inpaint(PHOTO, tmp_path / "mask.png", "telea"))


def test_a_stroke_fetches_only_what_changed_and_no_zoom_shows_the_old_pixels(visit):
    tab, fetched = visit(np.tile(PHOTO, (8, 8, 1)), method="telea"), []
    tab.press("1")
    tab.press("0")
    tab.page.on("request", lambda request: "/views/" in request.url and fetched.append(request.url))
    tab.drag((1600, 1200))
    sides = [dict(part.split("=") for part in url.split("?")[1].split("&")) for url in fetched]
    assert 0 < sum(int(side["width"]) * int(side["height"]) for side in sides) < 70**2
    tab.press("1")
    zoomed = tab.shown()
    tab.page.reload()
    tab.settle()
    tab.press("1")
    assert np.array_equal(tab.shown(), zoomed)
    tab.press("Control+z")
    assert not np.array_equal(tab.shown(), zoomed)


def test_a_person_painted_in_three_strokes_leaves_no_ghost(visit):
    image = PHOTO.copy()
    image[70:230, 198:202] = MAGENTA
    tab = visit(image)
    for top, bottom in ((68, 120), (180, 232), (120, 180)):
        tab.drag((200, top), (200, bottom))
    assert np.array_equal(tab.document.pixels(), unhole.inpaint(PHOTO, tab.document.mask()))
    assert tab.steps() == 3


@pytest.mark.parametrize(("tool", "laps"), [("l", 2), ("b", 1)])
def test_a_loop_takes_all_that_it_encloses(visit, tool, laps):
    tab = visit(method="harmonic")
    tab.press(tool)
    tab.drag(*laps * [(150, 100), (250, 100), (250, 200), (150, 200)], (150, 100))
    assert tab.document.mask()[102:198, 152:248].all()
    assert not tab.document.mask()[:, :135].any()


def test_a_colour_is_picked_and_found_with_the_margin_and_a_dab_only_adds_to_it(visit):
    image, spots = PHOTO.copy(), disc((300, 400), 12, (80, 100)) | disc((300, 400), 12, (200, 300))
    image[spots] = 10, 250, 20
    tab = visit(image, method="telea")
    tab.page.fill("#margin", "7")
    tab.click("#find-colour")
    assert tab.page.locator("dialog:modal").count() == 0
    tab.drag((100, 80))
    expect(tab.page.locator("#colour-bar input")).to_have_value("#0afa14")
    assert tab.steps() == 0
    tab.click("#colour-bar .primary")
    found = tab.marks()
    assert np.array_equal(found, unhole.find_mask(image, find="color:#0afa14", grow=7))
    tab.drag((200, 40))
    expect(tab.news).to_contain_text("press Remove")
    assert (tab.marks() >= found).all() and tab.marks()[40, 200]
    assert np.array_equal(tab.document.pixels(), image)


def test_a_guide_steers_for_just_as_long_as_it_is_seen(visit):
    tab = visit()
    tab.press("g")
    tab.drag((120, 120), (280, 180))
    guide = tab.marks(GUIDE)
    tab.press("r")
    tab.drag((160, 110), (240, 190))
    hole = tab.document.mask()
    assert np.array_equal(tab.document.pixels(), unhole.inpaint(PHOTO, hole, sketch=guide))
    assert np.array_equal(tab.marks(GUIDE), guide) and tab.shown("marks").any()
    tab.page.select_option("#method", "telea")
    tab.press("t")
    expect(tab.news).to_contain_text("telea cannot follow a Guide line")
    tab.page.select_option("#method", "auto")
    tab.press("Delete")
    tab.drag((235, 140), (260, 160))
    assert np.array_equal(tab.document.pixels(), unhole.inpaint(PHOTO, tab.document.mask()))


def test_every_option_of_every_method_has_a_control_that_reaches_the_fill(visit, editor):
    tab = visit(IMAGE)
    for method in editor.get("/api/methods").json():
        tab.page.select_option("#method", method["name"])
        assert tab.page.locator("#method-options input").count() == len(method["options"])
    tab.page.select_option("#method", "telea")
    tab.page.get_by_label("Radius").fill("9")
    tab.drag((50, 40), (70, 50))
    wanted = unhole.inpaint(IMAGE, tab.document.mask(), "telea", radius=9)
    assert np.array_equal(tab.document.pixels(), wanted)
    assert not np.array_equal(wanted, unhole.inpaint(IMAGE, tab.document.mask(), "telea"))
    tab.page.get_by_label("Radius").fill("-4.5")
    tab.drag((100, 20))
    expect(tab.page.get_by_label("Radius")).to_have_value("1")
    assert (tab.steps(), tab.alert.count()) == (2, 0)


def test_the_buttons_find_restore_colourise_and_extend(visit):
    spoiled = cracked(data.chelsea()[20:212, 100:356, 1] // 2 + 70, 3)[0]
    tab = visit(spoiled, method="harmonic")
    tab.click("#find-scratches")
    found = tab.marks()
    assert found.any()
    tab.page.click("#restore")
    tab.page.uncheck("[name=denoise]")
    tab.page.click("#restore-dialog .primary")
    tab.page.click("#colorize")
    tab.page.click("#extend")
    tab.page.fill("[name=right]", "4e1")
    tab.page.keyboard.press("Enter")
    expect(tab.page.locator("#facts")).to_contain_text("296 × 192")
    coloured = unhole.colorize(unhole.restore(spoiled, found, denoise=False))
    assert np.array_equal(tab.document.pixels(), unhole.extend(coloured, right=40, method="harmonic"))
    tab.settle()
    tab.page.click("#undo")
    expect(tab.page.locator("#facts")).to_contain_text("256 × 192")


def test_alt_takes_away_a_whole_mark_with_its_margin(visit):
    tab = visit()
    tab.press("r")
    for corners in (((50, 50), (120, 120)), ((250, 150), (300, 200))):
        tab.drag(*corners, holding="Shift")
    tab.drag((50, 50), (120, 120), holding="Alt")
    assert tab.marks().any() and not (tab.marks() & ~box(PHOTO.shape, (145, 205), (245, 305))).any()
