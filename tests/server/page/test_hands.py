"""Keys, mice, fingers and pens, and small screens."""

import numpy as np
import pytest
from playwright.sync_api import expect
from server.kit import IMAGE, png
from server.page.tab import DESKTOP, PHONE, PHOTO


def zoom(tab):
    return int(tab.page.locator("#actual").text_content().rstrip("%"))


def test_space_during_a_stroke_moves_the_picture(visit):
    tab = visit(method="telea")
    mouse, ((x, y),) = tab.page.mouse, tab.places((100, 150))
    mouse.move(x, y)
    mouse.down()
    tab.page.keyboard.down("Space")
    mouse.move(x + 60, y, steps=3)
    tab.page.keyboard.up("Space")
    mouse.move(x + 60, y + 50)
    mouse.up()
    tab.settle()
    rows, columns = np.nonzero(tab.document.mask())
    assert np.ptp(columns) < 20 < np.ptp(rows)
    assert tab.places((0, 0))[0][0] > 60 + 73


def test_shortcuts_work_on_a_cyrillic_layout(visit):
    tab = visit(method="telea")
    tab.drag((100, 100))

    def key(letter, code, kind="keyDown", control=False):
        tab.device.send("Input.dispatchKeyEvent", {"type": kind, "key": letter, "code": code, "modifiers": 2 * control})

    size = tab.page.locator("#size-value").text_content()
    key("\u044a", "BracketRight")
    expect(tab.page.locator("#size-value")).not_to_have_text(size)
    key("\u0434", "KeyL")
    expect(tab.page.locator("#tool-name")).to_have_text("Lasso")
    key("\u0441", "KeyC")
    expect(tab.page.locator("#original-badge")).to_be_visible()
    key("\u0441", "KeyC", "keyUp")
    expect(tab.page.locator("#original-badge")).to_be_hidden()
    key("\u044f", "KeyZ", control=True)
    tab.expect_standing("No edits")


def test_enter_removes_after_a_choice_and_undo_and_redo_miss_no_key(visit):
    tab = visit()
    keyboard = tab.page.keyboard
    for x in (50, 150, 250):
        tab.drag((x, 100), holding="Shift")
    tab.page.focus("#method")
    tab.page.select_option("#method", "telea")
    tab.press("Enter")
    assert (tab.steps(), tab.marks().any()) == (4, False)
    with tab.holding_up("**/undo"):
        keyboard.press("Control+z")
        keyboard.press("Control+y")
    assert tab.steps() == 4
    keyboard.down("Control")
    for _ in range(3):
        keyboard.down("z")
    tab.settle()
    assert tab.steps() == 1


def test_a_double_click_does_a_thing_once(visit):
    tab, downloads = visit(IMAGE[..., 0], method="harmonic"), []
    tab.page.on("download", lambda download: downloads.append(download))
    tab.page.dblclick("#colorize")
    tab.settle()
    tab.page.mouse.dblclick(*tab.places((60, 40))[0])
    tab.settle()
    tab.page.click("#extend")
    tab.page.fill("[name=left]", "8")
    tab.page.dblclick("#extend-dialog .primary")  # the second click falls on the picture
    tab.settle()
    assert (tab.steps(), tab.alert.count()) == (3, 0)
    tab.page.dblclick("#save")
    tab.press("Control+s")
    assert len(downloads) == 1


def test_one_finger_paints_two_zoom_and_neither_a_double_tap_nor_a_palm_does_harm(visit):
    tab = visit(device=PHONE, method="telea")
    before = zoom(tab)
    tab.touch([(160, 150), (240, 150)], [(140, 150), (260, 150)], [(120, 150), (280, 150)])
    assert abs(zoom(tab) - 2 * before) <= 2 and tab.steps() == 0
    tab.page.tap("#fit")
    tab.settle()
    (spot,) = tab.places((50, 50))
    for moment, kind in enumerate(2 * ["touchStart", "touchEnd"]):
        points = [{"x": spot[0] + moment, "y": spot[1]}] * (kind == "touchStart")
        event = {"type": kind, "touchPoints": points, "timestamp": 1e9 + moment / 20}
        tab.device.send("Input.dispatchTouchEvent", event)
    tab.settle()
    assert tab.steps() == 1
    tab.touch([(100, 150)], [(200, 150)], [(200, 150), (350, 270)], [(300, 150), (350, 270)])
    assert tab.document.mask()[150, 100:300].all() and not tab.document.mask()[250:].any()
    assert (tab.steps(), zoom(tab)) == (2, before)
    tab.touch([(100, 220)], [(200, 220)], ending="touchCancel")
    assert tab.marks()[220, 100:200].all()


def test_a_pen_paints_and_its_eraser_rubs_out(visit):
    tab = visit()
    tab.page.get_by_label("Remove as I let go").uncheck()
    for kind, point in zip(
        ("mousePressed", "mouseMoved", "mouseReleased"), [(100, 150), *2 * [(300, 150)]], strict=True
    ):
        place = dict(zip("xy", tab.places(point)[0], strict=True))
        tab.device.send("Input.dispatchMouseEvent", {"type": kind, "button": "left", "pointerType": "pen", **place})
    tab.settle()
    assert tab.marks()[150, 100:300].all()
    tab.press("l")
    # The protocol has no eraser, so these are the events that the Pointer Events standard gives for one.
    for kind, point, buttons in (("down", (200, 100), 32), ("move", (200, 200), 32), ("up", (200, 200), 0)):
        place = dict(zip(("clientX", "clientY"), tab.places(point)[0], strict=True))
        event = {"pointerId": 1, "pointerType": "pen", "button": 5, "buttons": buttons, **place}
        tab.page.dispatch_event("#stage", f"pointer{kind}", event)
    tab.settle()
    assert tab.marks()[150, [150, 200, 250]].tolist() == [True, False, True]


def test_the_settings_panel_leaves_the_picture_in_view_and_closes_without_a_fill(visit):
    tab = visit(device=PHONE)
    page = tab.page
    expect(page.locator("#zoom-in")).to_be_visible()
    page.tap("#settings")
    tab.settle()
    stage, panel = (page.locator(name).bounding_box() for name in ("#stage", "#panel"))
    assert stage["height"] > 200 and stage["y"] + stage["height"] <= panel["y"] + 1
    assert "Shift" not in page.locator("#panel").inner_text()
    tab.touch([(200, 150)])
    expect(page.locator("#panel")).to_be_hidden()
    page.tap("#settings")
    page.get_by_label("Close the settings").tap()
    expect(page.locator("#panel")).to_be_hidden()
    page.get_by_label("More ways to save").tap()
    tab.touch([(5, 290)])
    assert tab.steps() == 0


@pytest.mark.parametrize("size", [(320, 568), (390, 800), (740, 360), (900, 600)])
def test_every_control_can_be_seen_and_hit_with_a_finger(visit, size):
    tab = visit(None, PHONE | {"viewport": {"width": size[0], "height": size[1]}})
    tab.give({"a rather long name for a picture.png": png(PHOTO), "b.png": png(IMAGE)})
    expect(tab.page.locator("#save-all")).to_be_visible()
    tab.settle()
    controls = tab.page.locator(":is(header, #dock, #tools, #strip) :is(button, input):visible, #name, #standing")
    boxes = controls.evaluate_all("(all) => all.map((one) => [one.localName, one.getBoundingClientRect().toJSON()])")
    assert len(boxes) > 24
    for kind, box in boxes:
        assert 0 <= box["left"] < box["right"] <= size[0] and 0 <= box["top"] < box["bottom"] <= size[1]
        assert min(box["width"], box["height"]) >= (44 if kind in ("button", "input") else 12)


def test_the_theme_follows_the_system_until_it_is_chosen(visit):
    page = visit(None, DESKTOP | {"color_scheme": "dark"}).page
    expect(page.locator("header")).to_have_css("background-color", "rgb(27, 28, 34)")
    page.get_by_label("Light or dark").click()
    page.reload()
    expect(page.locator("header")).to_have_css("background-color", "rgb(255, 255, 255)")
