"""Select, with a stand-in for its model. tests/detect/test_objects.py has the real one."""

import threading

import numpy as np
import pytest
from playwright.sync_api import expect
from scenes import disc
from server.page.tab import PHOTO, PROTECTION

from unhole.detect import models
from unhole.errors import UnholeError
from unhole.geometry import Box
from unhole.server.editor import selecting

BALL = disc(PHOTO.shape, 30)
IMAGE = np.where(BALL[..., None], np.uint8([255, 0, 0]), PHOTO)


class ByColour:
    """Selects all that has the colour under the click. Like a network, it draws the outline a little differently."""

    def __init__(self):
        self.clicks = 0

    def embed(self, rgb):
        return rgb

    def select(self, rgb, shape, point):
        assert rgb.shape[:2] == shape
        self.clicks += 1
        same = (rgb == rgb[int(point[1]), int(point[0])]).all(2)
        return Box(0, 0, *shape), np.roll(same, 2 * (self.clicks > 1), 1)


@pytest.fixture(autouse=True)
def model(monkeypatch):
    monkeypatch.setattr(models, "installed", lambda: True)
    monkeypatch.setattr(selecting, "load", lambda name: ByColour())


def test_select_reads_the_picture_as_it_is_now(visit):
    tab = visit(IMAGE, method="telea")
    tab.press("s")
    tab.drag((200, 150))
    assert tab.marks()[BALL].all()
    tab.press("Enter")
    tab.drag((205, 150))
    assert tab.marks()[BALL].mean() < 0.2
    tab.press("Delete")
    tab.page.click("#extend")
    tab.page.fill("[name=left]", "60")
    tab.click("#extend-dialog .primary")
    tab.drag((30, 150))
    assert 0 < tab.marks()[:, :60].mean() < 0.5


def test_alt_click_leaves_no_ring_and_a_click_outside_or_on_protection_marks_nothing(visit):
    tab = visit(IMAGE)
    tab.page.fill("#margin", "9")
    tab.press("s")
    tab.drag((200, 150))
    tab.drag((200, 150), holding="Alt")
    assert tab.steps() == 2 and not tab.marks().any()
    tab.drag((-8, 150))
    expect(tab.alert).to_contain_text("outside the picture")
    assert not tab.marks().any()
    tab.press("p")
    tab.drag((180, 100), (180, 200))
    kept = tab.marks(PROTECTION)
    tab.press("s")
    tab.drag((210, 150))
    assert tab.marks().any() and not tab.marks()[kept].any()


def test_a_download_that_stalls_and_fails_blocks_nothing_and_can_be_tried_again(visit, monkeypatch):
    broken = threading.Event()

    def load(name):
        if not broken.is_set() and broken.wait(120):
            raise UnholeError("The connection was lost.")
        return ByColour()

    monkeypatch.setattr(selecting, "load", load)
    tab = visit(IMAGE)
    page = tab.page
    page.keyboard.press("s")
    tab.stroke((200, 150))
    with page.expect_download():
        page.keyboard.press("Control+s")
    tab.expect_standing("Sent to downloads")
    page.reload()
    tab.settle()
    page.keyboard.press("s")
    expect(page.locator("#progress")).to_contain_text("Loading the model")
    broken.set()
    expect(tab.alert).to_contain_text("The connection was lost.")
    tab.drag((200, 150))
    assert tab.marks()[BALL].all() and tab.alert.count() == 0
