"""Try again offers other fills, and makes a step only of the one that is chosen."""

import itertools

import numpy as np
from playwright.sync_api import expect
from scenes import error
from skimage import data


def test_three_clearly_different_fills_stand_beside_the_present_one(visit):
    tab = visit(data.astronaut()[200:500, :400])
    tab.press("r")
    tab.drag((120, 90), (260, 210))
    hole, fills = tab.document.mask(), [tab.document.pixels()]
    tab.press("t")
    cards = tab.page.locator("#fills button")
    expect(cards).to_have_text(["Present", "Try 1", "Try 2", "Try 3"])
    expect(tab.page.locator("#fills [data-state=shown]")).to_have_count(4)
    assert tab.steps() == 1 and np.array_equal(tab.document.pixels(), fills[0])
    for index in (1, 2, 3):
        cards.nth(index).click()
        tab.settle()
        fills.append(tab.document.pixels())
    assert min(error(*pair)[hole].mean() for pair in itertools.combinations(fills, 2)) > 4
    tab.press("Enter", "1")
    expect(tab.page.locator("#chooser")).to_be_hidden()
    assert tab.steps() == 2 and np.array_equal(tab.picture(), fills[3])

    tab.press("t")
    tab.press("ArrowDown", "ArrowUp")
    assert tab.steps() == 2 and np.array_equal(tab.document.pixels(), fills[3])


def test_a_method_without_a_seed_says_so_and_adds_no_step(visit):
    tab = visit(method="telea")
    tab.drag((100, 100), (200, 150))
    tab.press("t")
    expect(tab.news).to_contain_text("telea has no seed")
    expect(tab.page.locator("#chooser")).to_be_hidden()
    assert tab.steps() == 1


def test_a_hole_that_has_only_one_fill_says_so(visit):
    tab = visit(np.full((300, 400, 3), 90, np.uint8))
    tab.drag((100, 100), (200, 150))
    tab.press("t")
    expect(tab.news).to_contain_text("Every try gave the same fill")
    assert tab.steps() == 1


def test_an_extension_can_be_tried_again(visit):
    image = data.chelsea()[50:178, 150:310]
    tab = visit(image)
    tab.page.click("#extend")
    tab.page.fill("[name=left]", "40")
    tab.click("#extend-dialog .primary")
    first = tab.document.pixels()
    tab.click("#retry")
    tab.press("ArrowDown")
    second = tab.document.pixels()
    assert np.array_equal(second[:, 40:], image) and error(first, second)[:, :40].mean() > 1
    assert not tab.document.mask().any()
    tab.press("Control+z")
    assert np.array_equal(tab.document.pixels(), first)
