import json

import pytest

from unhole.evaluation.run import evaluate

ODD = "<i>black"


@pytest.fixture(scope="module")
def report(photos, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    methods = {"telea": "telea", ODD: lambda image, hole: image}
    evaluate(photos, methods, folder, masks="10-20,30-40", size=64, count=12, show=8, pixels_only=True)
    return folder / "index.html"


@pytest.fixture
def page(browser, report):
    """It may raise no error, and load no other file."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url == report.as_uri() or faults.append(request.url))
    page.goto(report.as_uri())
    yield page
    page.close()
    assert not faults


def test_tables_plots_and_pictures_are_shown(page):
    assert page.locator("#whole table").first.locator("tr:has(.marked) th").first.inner_text() == "telea"
    assert page.locator("#whole .plot").evaluate("image => image.naturalWidth") > 500
    page.click('a[href="#pictures"]')
    assert not page.locator("#whole").is_visible()
    assert page.locator(".case img:visible").count() == 8 * 4
    assert [text > "hole 25%" for text in page.locator("#pictures h2 small").all_inner_texts()] == [0] * 4 + [1] * 4


def test_the_blind_test_hides_the_methods_and_tallies_the_choices(page):
    teleas = page.locator('[data-method="telea"]').evaluate_all("images => images.map(image => image.src)")
    page.click('a[href="#choose"]')
    for trial in range(8):
        assert "telea" not in page.locator("#trial").inner_html() + page.locator("body").inner_text()
        on_left = page.locator("#left img").get_attribute("src") in teleas
        page.keyboard.press("ArrowLeft" if on_left == (trial < 6) else "ArrowRight")
        if trial == 3:
            page.reload()
    rows = [row.split("\t") for row in page.locator("#tally tr").all_inner_texts()[1:]]
    assert rows == [
        [ODD, "all others", "2 of 8", "25%", "7% to 59%"],
        ["telea", "all others", "6 of 8", "75%", "41% to 93%"],
    ]
    with page.expect_download() as download:
        page.click("#save")
    assert [choice["chosen"] for choice in json.loads(download.value.path().read_text())] == ["telea"] * 6 + [ODD] * 2
