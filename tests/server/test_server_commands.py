"""`unhole serve` and `unhole edit`, as processes."""

import base64
import os
import re
import signal
import subprocess
import sys
from urllib.parse import parse_qsl

import numpy as np
import pytest
from server.kit import BEARER, HOLE, IMAGE, TOKEN, Opened, client_of, command, fill, png, seen

import unhole
from unhole.server import running


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / "in.png").write_bytes(png(IMAGE))
    (tmp_path / "mask.png").write_bytes(png(HOLE))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("XDG_STATE_HOME", "UNHOLE_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


def run(*arguments):
    return subprocess.run([sys.executable, "-m", "unhole", *arguments], capture_output=True, text=True, timeout=120)


def follow(link):
    address, _, fragment = link.partition("#")
    given = dict(parse_qsl(fragment))
    return client_of(address, headers={"Authorization": f"Bearer {given['key']}"}), given.get("document")


def test_every_interface_gives_the_same_pixels_and_no_token_is_logged(home, editor):
    assert run("fill", "in.png", "mask.png", "-o", "out.png").returncode == 0
    document = Opened(editor)
    document.load_mask(png(HOLE))
    document.do("fill")
    body = {"image": base64.b64encode(png(IMAGE)).decode(), "mask": base64.b64encode(png(HOLE)).decode(), "sd_seed": 0}
    with command("serve", "--port", 0, env=os.environ | {"UNHOLE_TOKEN": TOKEN}) as (process, link):
        with client_of(link.removesuffix("docs"), headers=BEARER) as client:
            answers = [fill(client).content, client.post("/api/v1/inpaint", json=body).content]
        process.terminate()
        log = process.communicate()[0]
    assert (process.returncode, "POST /api/fill" in log, TOKEN in log + link) == (0, True, False)
    for data in (*answers, document.file(), (home / "out.png").read_bytes()):
        assert np.array_equal(seen(data), unhole.inpaint(IMAGE, HOLE))


def test_edits_outlive_the_editor_however_it_ends(home):
    with command("edit", "in.png", "--no-browser", "--port", 0) as (process, link):
        client, key = follow(link)
        with client:
            document = Opened(client, key=key)
            document.stroke((40, 40), method="telea")
            wanted = document.file()
    with command("edit", "--no-browser", "--port", 0) as (process, link), follow(link)[0] as client:
        assert [summary["id"] for summary in client.get("/api/documents").json()["documents"]] == [key]
        assert Opened(client, key=key).file() == wanted
        process.send_signal(signal.SIGINT)
        assert "Unsaved edits to in.png are kept" in process.communicate()[0]
    assert (process.returncode, (home / "in.png").read_bytes()) == (0, png(IMAGE))


def test_the_token_reaches_the_browser_through_a_private_file_alone(home):
    browser = home / "browser"
    browser.write_text('#!/bin/sh\necho "$1"\n')
    browser.chmod(0o700)
    with command("edit", "--port", 0, env=os.environ | {"BROWSER": str(browser)}) as (process, address):
        while not (argument := process.stdout.readline().strip()).startswith("file:"):
            assert process.poll() is None
        (page,) = home.glob("unhole-*.html")
        assert (argument, page.stat().st_mode & 0o077, "#" in address) == (page.as_uri(), 0, False)
        with follow(re.search(r'url=([^"]+)', page.read_text())[1])[0] as client:
            assert client.get("/api/documents").status_code == 200
        process.terminate()
        assert "key=" not in process.communicate()[0]
    assert not page.exists()


def test_what_cannot_start_says_why_in_one_line(home):
    with running.listen("127.0.0.1", 0) as taken:
        for arguments, cause in [
            (("serve", "--host", "0.0.0.0"), "needs a token"),
            (("serve", "--port", str(taken.getsockname()[1])), "in use"),
            (("edit", "missing.png", "--port", "0"), "missing.png"),
        ]:
            done = run(*arguments)
            assert (done.returncode, done.stderr.count("\n"), cause in done.stderr) == (1, 1, True), done.stderr
