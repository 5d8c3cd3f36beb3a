"""The API as a browser meets it: its reference page, and the pages of other sites."""

import numpy as np
import pytest
from playwright.sync_api import expect
from server.kit import HOLE, IMAGE, TOKEN, png, seen, serving

import unhole
from unhole.server.settings import Settings


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


def test_swagger_ui_works_offline_and_its_result_can_be_downloaded(page, serve):
    client, faults = serve(token=TOKEN), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on(
        "request", lambda sent: sent.url.startswith((str(client.base_url), "data:", "blob:")) or faults.append(sent)
    )
    page.goto(f"{client.base_url}docs")
    paths = client.get("/openapi.json").json()["paths"]
    listed = [path for path, methods in paths.items() for _ in methods]
    expect(page.locator(".opblock-summary-path")).to_have_text(listed, timeout=60_000)
    page.get_by_role("button", name="Authorize").click()
    page.locator(".auth-container input").fill(TOKEN)
    page.get_by_role("button", name="Apply credentials").click()
    page.locator(".btn-done").click()

    page.locator(".opblock-summary-control").first.click()
    for field, array in (("image", IMAGE), ("mask", HOLE)):
        file = {"name": "beach.png", "mimeType": "image/png", "buffer": png(array)}
        page.set_input_files(f"[data-property-name={field}] [type=file]", file)
    page.select_option("[data-property-name=format] select", "tiff")
    for field, values in {"boxes": ["1,2,9,9", "100,5,6,7"], "find": ["color:magenta", "color:lime"]}.items():
        for value in values:
            page.locator(f"[data-property-name={field}] .json-schema-form-item-add").click()
            page.locator(f"[data-property-name={field}] .json-schema-form-item input").last.fill(value)
            page.wait_for_timeout(500)  # Swagger UI takes in what is typed after a pause
    page.get_by_role("button", name="Execute").click()
    with page.expect_download(timeout=60_000) as download:
        page.get_by_role("link", name="Download file").click(timeout=60_000)
    assert download.value.suggested_filename == "beach-filled.tif"
    wanted = unhole.inpaint(IMAGE, HOLE, boxes=[(1, 2, 9, 9), (100, 5, 6, 7)], find=["color:magenta", "color:lime"])
    assert np.array_equal(seen(download.value.path().read_bytes()), wanted)
    assert not faults


def test_another_sites_page_cannot_change_the_model(browser, client):
    with serving(Settings()) as other, browser.new_context(bypass_csp=True) as context:
        page = context.new_page()
        attempt = """(url) => fetch(url, {method: "POST", mode: "no-cors", body: new Blob(['{"name": "cv2"}'])})
            .then(() => {}, () => {})"""
        for site, model in ((other, "auto"), (client.base_url, "cv2")):
            page.goto(f"{site}docs")
            page.evaluate(attempt, f"{client.base_url}api/v1/model")
            assert client.get("/api/v1/model").json()["name"] == model


def test_only_an_allowed_sites_page_reads_answers_and_errors(browser, serve):
    attempt = """([url, token]) => fetch(url, {
        method: "POST", body: '{"name": "cv2"}', headers: {"Content-Type": "application/json", Authorization: token},
    }).then((answer) => answer.status, () => "blocked")"""
    with serving(Settings()) as invited, serving(Settings()) as other, browser.new_context(bypass_csp=True) as context:
        page, url = context.new_page(), f"{serve(origins=(invited,), token=TOKEN).base_url}api/v1/model"
        for site, token, status in ((other, TOKEN, "blocked"), (invited, "wrong", 401), (invited, TOKEN, 200)):
            page.goto(f"{site}api/health")
            assert page.evaluate(attempt, [url, f"Bearer {token}"]) == status
