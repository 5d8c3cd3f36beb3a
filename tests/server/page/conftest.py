import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from server.kit import TOKEN, Opened, png
from server.page.tab import DESKTOP, PHOTO, TABLET, Tab

expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on the PATH")
    arguments = [
        "--disable-gpu",
        "--disable-quic",
        "--no-proxy-server",
        f"--host-resolver-rules=MAP {TABLET} 127.0.0.1",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=arguments)


@pytest.fixture
def new_tab(browser):
    """Follow a link. No page may raise an error, or ask any other server for anything."""
    contexts, faults = [], []

    def new_tab(link, device=DESKTOP, document=None):
        contexts.append(browser.new_context(**device))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: _is_ours(request.url) or faults.append(request.url))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(link)
        return Tab(page, document)

    yield new_tab
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def visit(editor, new_tab):
    """Open a picture, a file or a document; or with None the welcome page. Strokes use `method`."""

    def visit(image=PHOTO, device=DESKTOP, *, name="in.png", method=None):
        if image is None:
            tab = new_tab(f"{editor.base_url}#key={TOKEN}", device)
            expect(tab.page.locator("#welcome")).to_be_visible()
            return tab
        document = image if isinstance(image, Opened) else Opened(editor, _file(image), name)
        tab = new_tab(f"{editor.base_url}#key={TOKEN}&document={document.id}", device, document)
        tab.settle()
        if method:
            tab.page.select_option("#method", method, force=True)
        return tab

    return visit


def _file(image):
    return image if isinstance(image, bytes) else png(image)


def _is_ours(url):
    return url.startswith("file:") or "//127.0.0.1:" in url or f"//{TABLET}:" in url
