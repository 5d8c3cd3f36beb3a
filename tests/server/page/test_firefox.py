"""The page in Firefox, driven through geckodriver's WebDriver protocol."""

import contextlib
import re
import shutil
import subprocess
import time

import numpy as np
import pytest
from server.kit import TOKEN, Opened, client_of, png, seen
from server.page.tab import PHOTO

import unhole

pytestmark = pytest.mark.skipif(not shutil.which("geckodriver"), reason="geckodriver and Firefox are not on the PATH")
OFFLINE = {"network.proxy.type": 0, "network.dns.disabled": True}  # or it asks its makers' servers for updates


@contextlib.contextmanager
def firefox(downloads):
    """A function that sends a command of the protocol, and gives its answer."""
    preferences = OFFLINE | {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
    options = {"args": ["-headless"], "prefs": preferences | {"browser.download.alwaysOpenPanel": False}}
    line = ["geckodriver", "--port", "0", "--websocket-port", "0"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as driver:
        try:
            with client_of("http://" + re.search(r"127\S+", driver.stdout.readline())[0]) as client:

                def send(path, **body):
                    answer = client.post(path, json=body)
                    assert answer.is_success, answer.text
                    return answer.json()["value"]

                session = send("/session", capabilities={"alwaysMatch": {"moz:firefoxOptions": options}})["sessionId"]
                try:
                    yield lambda path, **body: send(f"/session/{session}/{path}", **body)
                finally:
                    client.delete(f"/session/{session}")
        finally:
            driver.terminate()


def test_opening_stroking_and_saving(editor, tmp_path):
    (tmp_path / "in.png").write_bytes(png(PHOTO))
    with firefox(tmp_path) as send:

        def found(selector):
            return send("element", using="css selector", value=selector)

        def act_on(selector, action, **body):
            send(f"element/{next(iter(found(selector).values()))}/{action}", **body)

        send("timeouts", implicit=60_000)
        send("url", url=f"{editor.base_url}#key={TOKEN}")
        found("[data-screen=welcome]")
        act_on("#picture-file", "value", text=str(tmp_path / "in.png"))
        stage = found("body:has(#progress[hidden]) #stage[aria-busy=false]")
        start, end = ({"type": "pointerMove", "origin": stage, "x": x, "y": -20} for x in (-60, 60))
        moves = [start, {"type": "pointerDown", "button": 0}, end, {"type": "pointerUp", "button": 0}]
        send("actions", actions=[{"type": "pointer", "id": "mouse", "actions": moves}])
        found("body:has(#progress[hidden]) #standing[data-standing=unsaved]")
        assert not send("execute/sync", script="return document.querySelector('[role=alert]')", args=[])
        act_on("#save", "click")
        found("#standing[data-standing=sent]")
        saved, deadline = tmp_path / "in-filled.png", time.monotonic() + 60
        while not (saved.exists() and saved.stat().st_size) and time.monotonic() < deadline:
            time.sleep(0.05)
    hole = Opened(editor, key=next(iter(editor.store.documents))).mask()
    assert hole.any() and np.array_equal(seen(saved.read_bytes()), unhole.inpaint(PHOTO, hole))
