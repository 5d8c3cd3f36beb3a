import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scenes import box, captioned, error
from skimage import data

import unhole
from unhole.detect import lines
from unhole.geometry import dilate

PHOTO, BAR = data.coffee()[240:], (90, 60, 510, 110)
UNDER = box(PHOTO.shape[:2], BAR[1::2], BAR[::2])


def subtitled(fill, radius=0, corners=BAR):
    pen = ImageDraw.Draw(frame := Image.fromarray(PHOTO), "RGBA")
    pen.rounded_rectangle(np.subtract(corners, (0, 0, 1, 1)).tolist(), radius, fill)
    pen.text((300, 85), "We should be home by dark.", "white" if fill[0] < 128 else "black", font_size=28, anchor="mm")
    return np.asarray(frame)


@pytest.mark.parametrize(
    "style",
    [((0, 0, 0, 140),), ((0, 0, 0, 110), 14), ((255, 255, 255, 130),), ((10, 20, 90, 150), 0, (0, 60, 600, 160))],
)
def test_a_see_through_bar_is_undone_with_its_text(style):
    frame = subtitled(*style)
    filled, hole = unhole.inpaint(frame, find="text"), unhole.find_text(frame)
    shaded = (frame != PHOTO).any(2)
    assert hole[shaded].mean() > 0.99
    assert np.array_equal(filled[~hole], frame[~hole])
    assert error(filled, PHOTO)[shaded].mean() < 0.5 * error(unhole.inpaint(frame, hole), PHOTO)[shaded].mean()


def test_a_bar_keeps_to_what_is_protected_and_searched():
    frame, kept = subtitled((0, 0, 0, 140)), box(UNDER.shape, (0, 160), (0, 120))
    filled = unhole.inpaint(frame, find="text", avoid=kept, within=(0, 0, 480, 160))
    assert np.array_equal(filled[kept], frame[kept])
    assert np.array_equal(filled[:, 480:], frame[:, 480:])
    assert abs(filled[60:110, 120:480].mean() / PHOTO[60:110, 120:480].mean() - 1) < 0.08


@pytest.mark.parametrize("fill", [(30, 30, 30, 255), (240, 235, 220, 255)])
def test_an_opaque_sign_stays(fill):
    assert unhole.find_text(subtitled(fill))[UNDER].mean() < 0.6


def test_a_bubble_loses_all_its_ink_and_keeps_its_outline():
    y, x = np.mgrid[:360, :480]
    clean = Image.fromarray(np.where(np.hypot(x % 6 - 2.5, y % 6 - 2.5) < 1.6, 40, 255).astype(np.uint8))
    ImageDraw.Draw(clean).ellipse((70, 70, 410, 290), 255, 0, 3)
    pen = ImageDraw.Draw(page := clean.copy())
    pen.text((240, 150), "WAIT FOR ME AT THE", 0, font_size=29, anchor="mm")
    pen.text((110, 190), "STATION  .  .  .", 0, font_size=29, anchor="lm")
    pen.line((310, 192, 375, 192), 0, 2)
    pen.ellipse((236, 246, 242, 252), 0)
    assert np.array_equal(unhole.inpaint(page, find="text"), clean)


def test_a_panel_border_beside_the_letters_stays():
    ImageDraw.Draw(clean := Image.new("L", (420, 200), 255)).rectangle((30, 40, 390, 170), None, 0, 3)
    ImageDraw.Draw(page := clean.copy()).text((36, 46), "MEANWHILE, AT HOME", 0, font_size=26, anchor="lt")
    assert np.array_equal(unhole.inpaint(page, find="text"), clean)


@pytest.mark.parametrize("angle", [25, -40])
def test_a_slanted_half_transparent_line_is_found(angle):
    ImageDraw.Draw(sheet := Image.new("L", (451, 300))).text(
        (225, 150), "Lake Bled, Slovenia", 110, ImageFont.load_default(20), "mm"
    )
    sheet = sheet.rotate(angle, Image.BICUBIC)
    (picture := Image.fromarray(data.chelsea())).paste("white", mask=sheet)
    found, strokes = unhole.find_text(picture), np.asarray(sheet) > 28
    assert found[strokes].mean() > 0.95
    assert found[~dilate(strokes, 8)].sum() < 0.1 * strokes.sum()


def test_a_tall_strip_loses_no_line(monkeypatch):
    monkeypatch.setattr(lines, "SIDES", (320, 160))  # a quarter of the sizes, for a quarter of the strip's
    strip, marks = np.full((4000, 200, 3), 235, np.uint8), []
    for top in range(20, 3980, 310):
        strip, strokes = captioned(strip, "Where are you?", (40, top), 14, ink=(0, 0, 0))
        marks.append(strokes)
    found = unhole.find_text(strip)
    assert min(found[strokes].mean() for strokes in marks) > 0.99
