"""What is saved, and what the page says of it."""

import base64

import numpy as np
import pytest
from images.kit import encoded
from PIL import Image
from playwright.sync_api import expect
from server.kit import IMAGE, png, seen
from server.page.tab import DESKTOP, PHOTO

from unhole.server.routes import saving

AS_SHOWN = """async (text) => {
    const image = new Image();
    image.src = URL.createObjectURL(new Blob([Uint8Array.from(atob(text), (c) => c.charCodeAt())]));
    await image.decode();
    return [image.naturalHeight, image.naturalWidth];
}"""


@pytest.fixture(autouse=True)
def no_pause(monkeypatch):
    monkeypatch.setattr(saving, "SECOND_THOUGHTS", 0)


def rows(tab):
    tab.page.click("#home")
    expect(tab.page.locator("#welcome")).to_be_visible()
    return [text.partition(" · ")[0] for text in tab.page.locator("#recent small").all_text_contents()]


def test_nothing_but_the_download_of_the_whole_picture_counts_as_saving(visit):
    tab = visit(method="telea")
    tab.drag((100, 100), (200, 150))
    tab.save_as("Edits only")
    tab.download(tab.page.locator("#export").click)
    tab.expect_standing("Not saved")
    tab.press("Control+z")
    tab.expect_standing("No edits")
    assert rows(tab) == ["No edits"]
    tab.click("#return")
    tab.press("Control+y")
    tab.drag((300, 250), holding="Shift")
    tab.download(tab.page.locator("#save").click)
    expect(tab.alert).to_contain_text("still marked")
    tab.expect_standing("Not saved")
    tab.press("Enter")
    tab.download(tab.page.locator("#save").click)
    tab.expect_standing("Sent to downloads")
    tab.press("Control+z")
    tab.expect_standing("Not saved")


def test_a_download_that_the_browser_refuses_is_not_saved(visit, monkeypatch):
    monkeypatch.setattr(saving, "SECOND_THOUGHTS", 30)  # the refusal ends the wait, however busy the machine is
    tab = visit(device=DESKTOP | {"accept_downloads": False}, method="telea")
    tab.drag((100, 100), (200, 150))
    tab.page.click("#save")
    expect(tab.alert).to_contain_text("The browser did not take the download")
    tab.expect_standing("Not saved")


def test_a_picture_saved_without_edits_has_a_row_and_keeps_its_dotted_name(visit):
    tab = visit(name="2026.07.14 beach")
    assert tab.download(tab.page.locator("#save").click) == ("2026.07.14 beach-filled.png", png(PHOTO))
    assert rows(tab) == ["Sent to downloads"]


def test_a_turned_jpeg_is_upright_in_every_format_that_the_browser_shows(visit):
    exif = Image.Exif()
    exif[274] = 6
    tab = visit(encoded(np.rot90(IMAGE), "JPEG", exif=exif), name="phone.jpg", method="telea")
    tab.drag((60, 40))
    for choice in ("WebP", "PNG", "AVIF", "BMP", "JPEG As"):
        file = tab.save_as(choice)[1]
        assert tab.page.evaluate(AS_SHOWN, base64.b64encode(file).decode()) == list(IMAGE.shape[:2]), choice


def test_edits_only_hides_what_was_removed_from_a_transparent_picture(visit):
    image = np.full((*PHOTO.shape[:2], 4), [40, 90, 200, 77], np.uint8)
    image[147:153, 197:203, :3] = 255, 0, 0
    tab = visit(image, method="harmonic")
    tab.page.mouse.click(*_middle(tab))
    tab.settle()
    layer = seen(tab.save_as("Edits only")[1])
    together = np.asarray(Image.alpha_composite(Image.fromarray(image), Image.fromarray(layer)))
    assert np.abs(together[..., :3].astype(int) - (40, 90, 200)).max() <= 1
    expect(tab.alert).to_contain_text("Save the picture itself to keep the transparency")


def _middle(tab):
    """The chequers behind a transparent picture hide its edges from `places`."""
    shown, stage = tab.shown()[..., 3] > 60, tab.page.locator("#stage").bounding_box()
    return np.add(np.argwhere(shown).mean(0)[::-1], (stage["x"], stage["y"]))


@pytest.mark.parametrize("job", ["restore", "extend"])
def test_the_menu_says_when_all_of_a_jpeg_is_encoded_again(visit, job):
    tab = visit(encoded(IMAGE // 3 + 120, "JPEG"), name="old.jpg", method="harmonic")
    note = tab.page.locator("#save-menu small").first
    expect(note).to_contain_text("only the edits are new")
    tab.page.click(f"#{job}")
    if job == "extend":
        tab.page.fill("[name=left]", "5")
    else:
        tab.page.uncheck("[name=damage]")
    tab.click(f"#{job}-dialog .primary")
    expect(note).to_contain_text("All is encoded again")
    tab.press("Control+z")
    expect(note).to_contain_text("only the edits are new")
