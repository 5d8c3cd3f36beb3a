"""The Find buttons, and clicking what they find off and on. The hub's models are stand-ins."""

import numpy as np
import pytest
from playwright.sync_api import expect
from scenes import box, cracked
from server.page.tab import PHONE
from skimage import data
from street import BAG, CAR, FAR, STRANGER, SUBJECT, Models, drawn

import unhole
from unhole.detect import models
from unhole.geometry import components, dilate

STREET = drawn()
GREY = data.chelsea()[20:212, 100:356, 1] // 2 + 70


@pytest.fixture
def stand_in(monkeypatch):
    return Models(monkeypatch)


def click(tab, x, y):
    tab.page.wait_for_timeout(600)  # or it is the second of a double click
    tab.drag((x, y))


def test_each_person_is_clicked_off_and_on_and_one_who_stays_is_not_copied(visit, stand_in):
    tab = visit(STREET, method="harmonic")
    tab.click("#find-people")
    assert np.array_equal(everyone := tab.marks(), unhole.find_mask(STREET, "people"))
    click(tab, 70, 150)
    assert not tab.marks()[dilate(FAR | BAG, 8)].any()
    assert tab.shown("outlines")[..., 3].any()
    click(tab, 70, 150)
    assert np.array_equal(tab.marks(), everyone)
    click(tab, 240, 300)
    assert not tab.marks()[SUBJECT].any() and tab.marks()[STRANGER].all()
    tab.press("Enter")
    expect(tab.page.locator("#review-bar")).to_be_hidden()
    assert not tab.shown("outlines")[..., 3].any()
    filled = tab.document.pixels()
    assert np.array_equal(filled[SUBJECT], STREET[SUBJECT])
    assert filled[STRANGER][:, 1].min() > 90


def test_bystanders_after_people_give_the_subject_back_and_the_fill_is_the_librarys(visit, stand_in):
    tab = visit(STREET, method="harmonic")
    tab.click("#find-people")
    tab.click("#find-bystanders")
    assert stand_in.runs == 1
    tab.press("Enter")
    assert np.array_equal(tab.document.pixels(), unhole.inpaint(STREET, find="bystanders", method="harmonic"))
    tab.drag((240, 290), (240, 310))  # a blemish on the subject is filled from the subject
    assert tab.document.pixels()[300, 240, 1] < 20


def test_things_are_chosen_by_kind_on_a_phone(visit, stand_in):
    tab = visit(STREET, PHONE)
    tab.page.click("#settings")
    tab.page.click("#find-things")
    tab.click("#things-bar .primary")
    assert tab.marks()[CAR].all()
    tab.touch([(430, 270)])
    assert not tab.marks().any()
    assert tab.page.evaluate("document.documentElement.scrollWidth") == 320


def test_a_missing_extra_is_named(visit, monkeypatch):
    monkeypatch.setattr(models, "installed", lambda: False)
    tab = visit()
    tab.click("#find-people")
    expect(tab.alert).to_contain_text(".[select]")


def test_a_shadow_is_added_and_goes_off_with_its_thing(visit, stand_in):
    image, shadow = STREET.copy(), box(CAR.shape, (300, 312), (350, 470))
    image[200:, 330:][~CAR[200:, 330:]] = 150
    image[shadow] = 70
    tab = visit(image)
    expect(tab.page.locator("#find-shadows")).to_be_disabled()
    tab.page.click("#find-things")
    tab.click("#things-bar .primary")
    tab.click("#find-shadows")
    assert tab.marks()[shadow].all()
    click(tab, 430, 270)
    assert not tab.marks().any()


def test_wires_are_clicked_off_one_by_one_until_done(visit):
    image = np.full((300, 400, 3), (120, 170, 230), np.uint8)
    image[[60, 61, 120, 121]] = 30
    tab = visit(image, method="harmonic")
    tab.click("#find-wires")
    click(tab, 200, 122)
    assert tab.marks()[60].all() and not tab.marks()[100:].any()
    tab.press("Control+z")
    assert tab.marks()[120].all()
    tab.click("#review-done")
    click(tab, 200, 122)
    assert tab.marks()[120].all()


@pytest.mark.parametrize("keeps_all", [False, True])
def test_restore_shows_the_damage_first_and_spares_what_is_clicked_off(visit, keeps_all):
    spoiled = cracked(GREY, 3)[0]
    tab = visit(spoiled)
    tab.page.click("#restore")
    tab.page.select_option("[name=sensitivity]", "high")
    tab.click("#restore-dialog .primary")
    assert np.array_equal(tab.marks(), unhole.find_mask(spoiled, "scratches:high", grow=1))
    assert np.array_equal(tab.document.pixels()[..., 0], spoiled)
    labels, parts = components(tab.marks())
    for number in range(1, len(parts) + 1 if keeps_all else 1):
        y, x = np.argwhere(labels == number)[np.count_nonzero(labels == number) // 2]
        click(tab, x + 0.5, y + 0.5)
    marks = tab.marks()
    tab.press("Enter")
    wanted = unhole.restore(spoiled, damage=False) if keeps_all else unhole.restore(spoiled, marks)
    assert np.array_equal(tab.document.pixels()[..., 0], wanted)


def test_dabs_colour_their_surfaces_in_one_step(visit):
    image = np.where(box((192, 256), (0, 192), (0, 128)), 90, 160).astype(np.uint8)
    tab = visit(image)
    tab.click("#colorize")
    tab.click("#paint")
    for colour, x in (("#c02020", 60), ("#60a0ff", 190)):
        tab.page.fill("#paint-bar input", colour)
        tab.stroke((x, 80), (x, 110))
    tab.settle()
    (red, _, blue), (other_red, _, other_blue) = tab.document.pixels()[20, [60, 190]].astype(int)
    assert red > blue + 50 and other_blue > other_red + 50
    assert (tab.steps(), tab.news.count()) == (1, 0)
