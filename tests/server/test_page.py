"""The pages, in headless Chromium."""

import base64

import numpy as np
import pytest
from playwright.sync_api import expect
from scenes import cracked, photo
from server.kit import HOLE, IMAGE, TOKEN, Opened, png, seen
from skimage import data

import unhole

PHOTO = photo((400, 600))
DESKTOP = {"viewport": {"width": 1200, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
expect.set_options(timeout=60_000)


@pytest.fixture
def visit(browser, editor):
    """Open a picture, or the welcome page. No page may raise an error, or ask any other server for anything."""
    contexts, faults = [], []

    def visit(image=PHOTO, device=DESKTOP):
        contexts.append(browser.new_context(**device))
        tab = Tab(contexts[-1].new_page(), None if image is None else Opened(editor, png(image)))
        tab.page.on("pageerror", lambda error: faults.append(error))
        tab.page.on("request", lambda request: editor.base_url.host in request.url or faults.append(request.url))
        tab.page.goto(f"{editor.base_url}#key={TOKEN}" + (f"&document={tab.document.id}" if tab.document else ""))
        if tab.document:
            tab.settle()
        else:
            expect(tab.page.locator("#welcome")).to_be_visible()
        return tab

    yield visit
    for context in contexts:
        context.close()
    assert not faults


class Tab:
    def __init__(self, page, document):
        self.page, self.document = page, document

    def settle(self):
        """Wait until all that was asked for is on the screen."""
        self.page.wait_for_selector("#progress[hidden]", state="attached")
        self.page.wait_for_selector("#stage[aria-busy]")
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        self.page.wait_for_selector("#stage[aria-busy=false]")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def drag(self, *points):
        """Through points that are given from the middle of the stage."""
        first, *rest = (self.place(*point) for point in points)
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for point in rest:
            self.page.mouse.move(*point, steps=2)
        self.page.mouse.up()
        self.settle()

    def place(self, x, y):
        stage = self.page.locator("#stage").bounding_box()
        return stage["x"] + stage["width"] / 2 + x, stage["y"] + stage["height"] / 2 + y

    def shown(self, canvas="picture"):
        url = self.page.locator(f"#{canvas}").evaluate("(canvas) => canvas.toDataURL()")
        return seen(base64.b64decode(url.partition(",")[2]))

    def picture(self):
        """The part of the stage that the picture covers."""
        shown = self.shown()
        rows, cols = np.nonzero(shown[..., 3])
        return shown[rows.min() : rows.max() + 1, cols.min() : cols.max() + 1, :3]

    def download(self, action):
        with self.page.expect_download() as started:
            action()
        self.settle()
        return started.value.suggested_filename, started.value.path().read_bytes()


def test_paint_compare_undo_reload_and_save(visit):
    tab = visit()
    page, asked = tab.page, []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    assert TOKEN not in page.url
    tab.press("1")
    assert np.array_equal(tab.picture(), PHOTO)

    tab.drag((-100, 0), (0, 40))
    filled = unhole.inpaint(PHOTO, tab.document.mask())
    assert np.array_equal(tab.picture(), filled)
    assert not tab.shown("marks").any()
    page.keyboard.down("c")
    tab.settle()
    assert np.array_equal(tab.picture(), PHOTO)
    page.keyboard.up("c")
    tab.press("Control+z")
    assert np.array_equal(tab.picture(), PHOTO)
    tab.press("Control+Shift+Z", "t")
    assert np.array_equal(tab.picture(), unhole.inpaint(PHOTO, tab.document.mask(), seed=1))

    page.reload()
    tab.settle()
    tab.press("1", "Control+z")
    assert (asked, np.array_equal(tab.picture(), filled)) == (["beforeunload"], True)
    name, data = tab.download(lambda: page.keyboard.press("Control+s"))
    assert (name, np.array_equal(seen(data), filled)) == ("in-filled.png", True)
    page.get_by_label("More ways to save").click()
    _, layer = tab.download(page.get_by_role("button", name="Edits only").click)
    assert np.array_equal(seen(layer)[..., 3] > 0, tab.document.mask())
    page.reload()
    assert asked == ["beforeunload"]


def test_marks_lie_under_the_pointer_and_survive_export_and_import(visit, tmp_path):
    tab = visit()
    page = tab.page
    page.get_by_label("Remove as I let go").uncheck()
    page.get_by_label("Method").select_option("telea")
    tab.press("+", "r")
    tab.drag((-200, -100), (-100, -20))
    tab.press("l")
    tab.drag((100, 0), (200, 0), (150, 100))
    tab.press("e", "]", "]")
    tab.drag((-150, -120), (-150, 0))
    marks = tab.shown("marks")[..., 3] > 0
    spots = [(-195, -95), (-105, -25), (150, 40), (-150, -60), (-210, -60), (110, 80)]
    assert [marks[len(marks) // 2 + y, marks.shape[1] // 2 + x] for x, y in spots] == [True] * 3 + [False] * 3

    (tmp_path / "mask.png").write_bytes(tab.download(page.get_by_role("button", name="Export").click)[1])
    tab.press("Delete")
    assert not tab.shown("marks").any()
    page.set_input_files("#mask-file", tmp_path / "mask.png")
    tab.settle()
    assert np.array_equal(tab.shown("marks")[..., 3] > 0, marks)
    tab.press("Enter")
    assert np.array_equal(tab.document.pixels(), unhole.inpaint(PHOTO, tmp_path / "mask.png", "telea"))


def test_a_stroke_fetches_only_what_changed_and_no_zoom_shows_the_old_pixels(visit):
    tab, fetched = visit(np.tile(PHOTO, (6, 6, 1))), []
    tab.press("1", "0")
    tab.page.on("request", lambda request: "/views/" in request.url and fetched.append(request.url))
    tab.drag((0, -29))
    sides = [dict(part.split("=") for part in url.split("?")[1].split("&")) for url in fetched]
    assert 0 < sum(int(side["width"]) * int(side["height"]) for side in sides) < 70**2
    tab.press("1")
    zoomed = tab.shown()
    tab.page.on("dialog", lambda dialog: dialog.accept())
    tab.page.reload()
    tab.settle()
    tab.press("1")
    assert np.array_equal(tab.shown(), zoomed)
    tab.press("Control+z")
    assert not np.array_equal(tab.shown(), zoomed)


def test_a_finger_or_pen_paints_and_two_fingers_only_zoom(visit):
    tab = visit(device=PHONE)
    page, device = tab.page, tab.page.context.new_cdp_session(tab.page)

    def touch(*moments):
        for number, fingers in enumerate([*moments, []]):
            points = [dict(zip("xy", tab.place(*finger), strict=True), id=n) for n, finger in enumerate(fingers)]
            kind = "touchEnd" if not fingers else "touchMove" if number else "touchStart"
            device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        tab.settle()

    zoom = int(page.locator("#actual").text_content().rstrip("%"))
    touch([(-40, 0), (40, 0)], [(-60, 0), (60, 0)], [(-80, 0), (80, 0)])
    assert abs(int(page.locator("#actual").text_content().rstrip("%")) - 2 * zoom) <= 2
    assert not tab.document.state["edited"]
    touch([(-50, 0)], [(0, 0)], [(50, 0)])
    by_finger = tab.document.mask().sum()
    for kind, y in (("mousePressed", 60), ("mouseMoved", 90), ("mouseReleased", 90)):
        place = dict(zip("xy", tab.place(0, y), strict=True))
        device.send("Input.dispatchMouseEvent", {"type": kind, "button": "left", "pointerType": "pen", **place})
    tab.settle()
    assert 0 < by_finger < tab.document.mask().sum()
    for width, height in ((390, 800), (900, 600)):
        page.set_viewport_size({"width": width, "height": height})
        for control in page.locator("header button:visible, #dock button:visible, #tools button").all():
            expect(control).to_be_in_viewport(ratio=0.99)


def test_files_come_by_picker_drop_or_paste_and_their_names_stay_text(visit):
    tab, name = visit(None), "<img src=x onerror=alert(1)>.png"
    page = tab.page
    expect(page.locator("#workspace")).to_be_hidden()
    with page.expect_file_chooser() as chooser:
        page.get_by_text("Choose a picture").click()
    chooser.value.set_files({"name": name, "mimeType": "image/png", "buffer": b"not a picture"})
    expect(page.get_by_role("alert")).to_contain_text(f"Cannot read {name}: it is not a picture")
    send = """([type, name, bytes]) => {
        const data = new DataTransfer();
        data.items.add(new File([new Uint8Array(bytes)], name));
        const Kind = type === "drop" ? DragEvent : ClipboardEvent;
        dispatchEvent(new Kind(type, {dataTransfer: data, clipboardData: data}));
    }"""
    for way, called in (("paste", "pasted.png"), ("drop", name)):
        page.evaluate(send, [way, called, list(png(IMAGE))])
        expect(page.locator("#name")).to_have_text(called)
    tab.settle()
    tab.drag((0, 0))
    page.get_by_title("Your pictures").click()
    expect(page.locator("#recent bdi")).to_have_text([name])
    assert page.locator("img[src=x]").count() == 0
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_title("Discard").click()
    expect(page.locator("#recent")).to_be_hidden()


def test_a_failed_fill_shows_its_error_and_keeps_the_marks(visit):
    tab = visit(IMAGE)
    tab.press("1", "r")
    tab.drag((-150, -150), (150, 150))
    expect(tab.page.get_by_role("alert")).to_contain_text("covers the whole picture")
    assert tab.shown("marks")[..., 3].astype(bool).sum() == HOLE.size


def test_the_theme_follows_the_system_until_it_is_chosen(visit):
    page = visit(None, DESKTOP | {"color_scheme": "dark"}).page
    expect(page.locator("header")).to_have_css("background-color", "rgb(27, 28, 34)")
    page.get_by_label("Light or dark").click()
    page.reload()
    expect(page.locator("header")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_a_wrong_link_opens_nothing_and_spoils_nothing(visit, editor):
    page = visit(None).page
    page.goto(f"{editor.base_url}#key=wrong")
    expect(page.get_by_text("This page needs its link")).to_be_visible()
    page.goto(str(editor.base_url))
    expect(page.locator("#welcome")).to_be_visible()


def test_the_buttons_find_restore_colourise_and_extend(visit):
    spoiled = cracked(data.chelsea()[20:212, 100:356, 1] // 2 + 70, 3)[0]
    tab = visit(spoiled)
    tab.page.click("#find-scratches")
    expect(tab.page.locator("#fill")).to_be_enabled()
    tab.page.click("#restore")
    tab.page.uncheck("[name=denoise]")
    tab.page.click("#restore-dialog .primary")
    tab.page.click("#colorize")
    tab.page.click("#extend")
    tab.page.fill("[name=right]", "40")
    tab.page.keyboard.press("Enter")
    expect(tab.page.locator("#facts")).to_contain_text("296 × 192")
    restored = unhole.restore(spoiled, unhole.find_scratches(spoiled), denoise=False)
    assert np.array_equal(tab.document.pixels(), unhole.extend(unhole.colorize(restored), right=40))
    tab.settle()
    tab.page.click("#undo")
    expect(tab.page.locator("#facts")).to_contain_text("256 × 192")
