"""No tool or job changes a protected pixel."""

import numpy as np
from playwright.sync_api import expect
from scenes import cracked
from server.page.tab import PHOTO, PROTECTION
from skimage import data

import unhole


def protect(tab, *points):
    tab.press("p", *"]]]]]")
    tab.drag(*points)
    return tab.marks(PROTECTION)


def test_no_tool_changes_or_unprotects_what_is_protected(visit):
    tab = visit(method="telea")
    kept = protect(tab, (200, 60), (200, 240))
    for tool, points, key in [
        ("b", [(150, 70), (250, 70)], None),
        ("l", [(150, 120), (260, 120), (200, 150)], None),
        ("r", [(150, 200), (260, 230)], "Shift"),
        ("r", [(150, 190), (260, 210)], "Alt"),
        ("e", [(150, 230), (260, 230)], None),
    ]:
        tab.press(tool)
        tab.drag(*points, holding=key)
    tab.press("x", "Enter")
    tab.page.select_option("#method", "harmonic")
    tab.press("t")
    tab.press("ArrowDown", "Delete")
    changed = (tab.document.pixels() != PHOTO).any(2)
    assert changed.sum() > 3000 and not changed[kept].any()
    assert np.array_equal(tab.marks(PROTECTION), kept)
    tab.press("b", *"[[[[[[")
    tab.drag((200, 170))
    expect(tab.news).to_contain_text("All of that is protected")
    tab.click("#unprotect")
    assert not tab.marks(PROTECTION).any()


def test_protecting_part_of_the_last_fill_gives_it_back_and_trying_again_leaves_it(visit):
    tab = visit()
    tab.press("r")
    tab.drag((140, 100), (200, 190))
    tab.drag((195, 100), (260, 190))
    tab.press("t")
    tab.press("ArrowDown", "Enter")
    filled, hole = tab.document.pixels(), tab.document.mask()
    kept = protect(tab, (198, 90), (198, 160))
    assert (filled != PHOTO)[kept].any()
    assert np.array_equal(tab.document.pixels(), np.where(kept[..., None], PHOTO, filled))
    assert np.array_equal(tab.document.mask(), hole & ~kept)
    tab.press("t")
    tab.press("ArrowDown")
    assert tab.steps() == 5 and np.array_equal(tab.document.pixels()[kept], PHOTO[kept])
    tab.press("Control+z", "Control+z")
    assert np.array_equal(tab.document.pixels(), filled)


def test_restore_colourise_and_extend_spare_what_is_protected(visit):
    spoiled, crack = cracked(data.chelsea()[20:212, 100:356, 1] // 2 + 70, 3)
    tab = visit(spoiled, method="harmonic")
    kept = protect(tab, (250, 20), (250, 180))
    assert (kept & crack).any()
    tab.page.click("#restore")
    tab.click("#restore-dialog .primary")
    tab.page.click("#review-restore")
    tab.click("#colorize")
    coloured = tab.document.pixels()
    assert (coloured[kept] == spoiled[kept][:, None]).all() and (coloured[..., 0] != spoiled)[~kept].mean() > 0.5
    tab.page.click("#extend")
    tab.page.fill("[name=right]", "20")
    tab.click("#extend-dialog .primary")
    assert np.array_equal(tab.document.pixels(), unhole.extend(coloured, right=20, method="harmonic", avoid=kept))
