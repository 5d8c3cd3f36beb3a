"""`unhole edit` as a process, with a browser on it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect
from scenes import photo
from server.kit import command, png, seen
from server.page.tab import PHONE, PHOTO, TABLET

OTHER = photo(PHOTO.shape[:2], 1)


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / "pictures" / "more").mkdir(parents=True)
    (tmp_path / "pictures" / "a.png").write_bytes(png(PHOTO))
    (tmp_path / "pictures" / "more" / "a.png").write_bytes(png(OTHER))
    (tmp_path / "browser").write_text('#!/bin/sh\necho "$1"\n')  # tells the test what a browser would be given
    (tmp_path / "browser").chmod(0o700)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache"))
    for name, value in {"XDG_STATE_HOME": tmp_path, "HOME": tmp_path, "BROWSER": tmp_path / "browser"}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.delenv("UNHOLE_TOKEN", raising=False)
    return tmp_path


def paint(tab, *points):
    tab.settle()
    tab.page.select_option("#method", "harmonic", force=True)
    tab.drag(*points)


def test_a_folder_is_launched_joined_by_a_second_command_resumed_after_a_crash_and_saved(home, new_tab):
    with command("edit", "pictures", "-o", "out", "--port", 0) as (process, address):
        tab = new_tab(process.stdout.readline().strip())
        paint(tab, (100, 100), (200, 150))
        tab.press("ArrowRight")
        paint(tab, (300, 200))
        line = [sys.executable, "-m", "unhole", "edit"]
        said = subprocess.run(line, capture_output=True, text=True, timeout=120, check=True).stdout
        assert address in said and "running already" in said and "key=" not in said
        second = new_tab(said.splitlines()[-1])
        expect(second.page.locator("#recent bdi")).to_have_text(["a.png", "a.png"])
    with command("edit", "pictures", "-o", "out", "--port", 0, "--no-browser") as (process, link):
        tab = new_tab(link)
        expect(tab.news.first).to_contain_text("Your earlier edits are here")
        expect(tab.page.locator("#pictures small")).to_have_text(["Not saved"] * 2)
        tab.click("#save-all")
        expect(tab.page.locator("#pictures small")).to_have_text(["Saved"] * 2)
        tab.page.go_back()
        expect(tab.page.locator("#recent [data-state=shown]")).to_have_count(2)
    for name, image in (("a.png", PHOTO), ("more/a.png", OTHER)):
        assert (home / "pictures" / name).read_bytes() == png(image)
        assert 0 < (seen((home / "out" / name).read_bytes()) != image).mean() < 0.05


def test_a_tablet_opens_strokes_and_saves_through_host(home, new_tab):
    with command("edit", "--host", "0.0.0.0", "--port", 0, "--no-browser") as (_, link):
        link = re.sub(r"//[^/]*:", f"//{TABLET}:", link)
        expect(new_tab(link.partition("#")[0]).page.get_by_text("This page needs its link")).to_be_visible()
        tab = new_tab(link, PHONE)
        expect(tab.page.locator("#welcome")).to_be_visible()
        assert not tab.page.evaluate("isSecureContext")
        tab.page.set_input_files("#picture-file", "pictures/a.png")
        paint(tab, (100, 100), (200, 150))
        changed = (seen(tab.download(lambda: tab.page.tap("#save"))[1]) != PHOTO).any(2)
        tab.expect_standing("Sent to downloads")
    assert changed[120:130, 145:155].any() and not np.any(changed[200:])
