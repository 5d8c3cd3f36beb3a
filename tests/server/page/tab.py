"""A page of the editor, used as a person would use it."""

import base64
import contextlib

import numpy as np
from playwright.sync_api import expect
from scenes import photo
from server.kit import seen

PHOTO = photo((300, 400))
DESKTOP = {"viewport": {"width": 1100, "height": 700}}
PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True}
TABLET = "tablet.test"  # the browser's name for this machine when it plays another
HOLE, GUIDE, PROTECTION = 1, 2, 4
SETTLED = """async () => {
    const frame = () => new Promise(requestAnimationFrame);
    const isDone = () => document.querySelector("body:has(#progress[hidden]) #stage[aria-busy=false]");
    for (let calm = 0; calm < 3; await frame()) calm = isDone() ? calm + 1 : 0;
}"""
# The page's x of the picture's left and right, and its y of the top, from the row and column through the middle.
EDGES = """(canvas) => {
    const [context, { left, top }] = [canvas.getContext("2d"), canvas.getBoundingClientRect()];
    const opaque = (...line) => [...context.getImageData(...line).data.filter((_, i) => i % 4 === 3)].map(Boolean);
    const { width, height } = canvas;
    const [row, column] = [opaque(0, height / 2, width, 1), opaque(width / 2, 0, 1, height)];
    return [left + row.indexOf(true), left + row.lastIndexOf(true) + 1, top + column.indexOf(true)];
}"""
GIVE = """([type, files]) => {
    const data = new DataTransfer();
    const bytes = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt());
    for (const [name, text] of files) data.items.add(new File([bytes(text)], name));
    const Kind = type === "drop" ? DragEvent : ClipboardEvent;
    dispatchEvent(new Kind(type, {dataTransfer: data, clipboardData: data}));
}"""


class Tab:
    """Points are x and y in the picture."""

    def __init__(self, page, document):
        self.page, self.document = page, document
        self.alert, self.news = page.get_by_role("alert"), page.locator(".notice[role=status]")
        self.device = page.context.new_cdp_session(page)

    def settle(self):
        """Wait until all that was asked for is on the screen."""
        self.page.wait_for_selector("body:has(#progress[hidden]) #stage[aria-busy=false]")
        self.page.evaluate(SETTLED)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def click(self, selector):
        self.page.click(selector)
        self.settle()

    def places(self, *points, width=None):
        left, right, top = self.page.locator("#picture").evaluate(EDGES)
        scale = (right - left) / (width or (self.document.state["width"] if self.document else PHOTO.shape[1]))
        return [(left + scale * x, top + scale * y) for x, y in points]

    def stroke(self, *points):
        """Without waiting for the result."""
        first, *rest = self.places(*points)
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for point in rest:
            self.page.mouse.move(*point)
        self.page.mouse.up()

    def drag(self, *points, holding=None):
        if holding:
            self.page.keyboard.down(holding)
        self.stroke(*points)
        if holding:
            self.page.keyboard.up(holding)
        self.settle()

    def touch(self, *moments, ending="touchEnd"):
        """Each moment lists where the fingers are."""
        down, known = 0, {point for fingers in moments for point in fingers}
        place = dict(zip(known, self.places(*known), strict=True))
        for fingers in [*moments, []]:
            points = [dict(zip("xy", place[finger], strict=True), id=n) for n, finger in enumerate(fingers)]
            kind = ending if not fingers else "touchStart" if len(fingers) > down else "touchMove"
            self.device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
            down = len(fingers)
        self.settle()

    def give(self, files, way="drop"):
        self.page.evaluate(GIVE, [way, [(name, base64.b64encode(data).decode()) for name, data in files.items()]])

    def shown(self, canvas="picture"):
        url = self.page.locator(f"#{canvas}").evaluate("(canvas) => canvas.toDataURL()")
        return seen(base64.b64decode(url.partition(",")[2]))

    def picture(self):
        """The part of the stage that the picture covers."""
        shown = self.shown()
        rows, cols = np.nonzero(shown[..., 3])
        return shown[rows.min() : rows.max() + 1, cols.min() : cols.max() + 1, :3]

    def marks(self, bit=HOLE):
        state = self.document.state
        return seen(self.document.view("marks", width=state["width"], height=state["height"]).content) & bit > 0

    def steps(self):
        return len(self.document.client.store.documents[self.document.id].history.done)

    def download(self, action):
        with self.page.expect_download() as started:
            action()
        self.settle()
        return started.value.suggested_filename, started.value.path().read_bytes()

    def save_as(self, choice):
        self.page.get_by_label("More ways to save").click()
        return self.download(self.page.locator("#save-menu").get_by_role("button", name=choice).click)

    def expect_standing(self, words):
        expect(self.page.locator("#standing")).to_have_text(words)

    @contextlib.contextmanager
    def holding_up(self, pattern):
        """Requests that match wait until the end of the block."""
        held = []
        self.page.route(pattern, lambda route: held.append(route))
        yield
        while not held:
            self.page.wait_for_timeout(10)
        self.page.route(pattern, lambda route: route.continue_())
        for route in held:
            route.continue_()
        self.settle()
