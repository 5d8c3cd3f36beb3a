"""Time the editor and load the API: python benchmarks/server.py PHOTO.jpg [strokes] [tiff] [load]

Give a photograph of about 10 megapixels; larger pictures are made by mirroring it. This needs the test extra, and
Chromium on the PATH. Strokes are timed in the page, from the release of the pointer to the frame that shows the fill.
"""

import base64
import contextlib
import io
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import httpx2
import numpy as np
import psutil
import tifffile
from PIL import Image
from playwright.sync_api import sync_playwright

import unhole

SPOTS = [(0, 0), (-250, -120), (240, 130), (-120, 160), (300, -150), (110, -60), (-330, 60), (-20, -200)]
# The progress label is hidden once the new pixels are drawn. They are on the screen a frame later.
STOPWATCH = """() => {
    const progress = document.querySelector("#progress");
    window.timed = new Promise((resolve) => addEventListener("pointerup", ({timeStamp}) => {
        const done = () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
        new MutationObserver(() => progress.hidden && done()).observe(progress, {attributes: true});
    }, {once: true, capture: true}));
}"""
BRUSH = """(width) => {
    const [size, margin, shown] = ["size", "margin", "size-value"].map((id) => document.getElementById(id));
    for (let share = 1; share === 1 || parseInt(shown.value) + 2 * margin.value > width; share -= 0.0005) {
        size.value = share;
        size.oninput();
    }
}"""


def mirrored(photo, height, width):
    photo = photo[:height, :width]
    return cv2.copyMakeBorder(photo, 0, height - photo.shape[0], 0, width - photo.shape[1], cv2.BORDER_REFLECT)


def timed(action, *given):
    start = time.perf_counter()
    action(*given)
    return time.perf_counter() - start


@contextlib.contextmanager
def server(*arguments):
    line = [sys.executable, "-m", "unhole", *map(str, arguments), "--port", "0"]
    with tempfile.TemporaryFile("w+") as log, subprocess.Popen(line, stdout=log, stderr=log) as process:
        try:
            while not (link := re.search(r"http://\S+(?=\n)", log.seek(0) or log.read())):
                assert process.poll() is None, "the server did not start"
                time.sleep(0.1)
            yield psutil.Process(process.pid), link[0]
        finally:
            process.terminate()


def megabytes(process):
    return process.memory_info().rss / 1e6


def edit(name, pixels, path):
    """Each stroke's hole is exported, and filled by the library too, turn about."""
    with server("edit", path, "--no-browser", "--folder", path.parent) as (process, link), sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(300_000)

        def settle():
            page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
            page.wait_for_selector("body:has(#progress[hidden]) #stage[aria-busy=false]")

        def press(key):
            page.keyboard.press(key)
            settle()

        def download(button):
            with page.expect_download() as started:
                page.click(button)
            return started.value.path()

        page.goto(link)
        settle()
        page.evaluate(BRUSH, 300)
        for zoom, key in (("fitted", "0"), ("at 100%", "1")):
            zooming, pairs = timed(press, key), []
            for x, y in SPOTS:
                page.evaluate(STOPWATCH)
                page.mouse.click(620 + x, 450 + y)
                shown = page.evaluate("window.timed") / 1000
                hole = np.asarray(Image.open(download("#export")))
                page.get_by_label("Dismiss").click()
                press("Control+z")
                pairs.append((shown, timed(unhole.inpaint, pixels, hole)))
            shown, library = (statistics.median(times) for times in zip(*pairs[1:], strict=True))
            beside = f"library {library:.2f} s, so {shown / library:.2f} times that"
            print(f"| A 300 px stroke on {name}, {zoom} | {shown:.2f} s; {beside} |", flush=True)
        press("Control+y")
        saving = timed(download, "#save")
        figures = f"{zooming:.2f} s, {saving:.1f} s, {megabytes(process):.0f} MB"
        print(f"| The same: zooming to 100%, saving, the server's memory | {figures} |")


def strokes(photo, folder):
    Image.fromarray(mirrored(photo, 4000, 6000)).save(folder / "24.jpg", quality=92)
    edit("a 24 MP JPEG", np.asarray(Image.open(folder / "24.jpg")), folder / "24.jpg")


def tiff(photo, folder):
    pixels = mirrored(photo, 5792, 8688) * np.uint16(257)
    tifffile.imwrite(folder / "50.tif", pixels, rowsperstrip=32)
    edit("a 50 MP 16-bit TIFF", pixels, folder / "50.tif")


def encoded(array, kind):
    out = io.BytesIO()
    Image.fromarray(array).save(out, kind, compress_level=1)
    return out.getvalue()


def ask(client, photo, number):
    """Whether request `number` gets its own answer. Every one has another size, and a hole in another place."""
    chance = random.Random(number)
    kind = chance.choice(["fill", "fill", "fill", "iopaint", "iopaint", "jpeg", "mask", "extend", "bad", "health"])
    if kind == "health":
        return client.get("/api/health").json()["status"] == "ok"
    top, left, height, width = (chance.randrange(200, 1000) for _ in range(4))
    image, hole = photo[top : top + height, left : left + width], np.zeros((height, width), bool)
    hole[top % 150 : top % 150 + 40, left % 150 : left % 150 + 40] = True
    data, mask = encoded(image, "JPEG" if kind == "jpeg" else "PNG"), encoded(hole, "PNG")
    if kind == "bad":
        return client.post("/api/fill", files={"image": data[:-500], "mask": mask}).status_code == 400
    if kind == "mask":
        answer = client.post("/api/mask", files={"image": data}, data={"boxes": f"{left % 150},{top % 150},40,40"})
        return np.array_equal(Image.open(io.BytesIO(answer.raise_for_status().content)), hole)
    if kind == "extend":
        answer = client.post("/api/extend", files={"image": data}, data={"left": 16, "method": "telea"})
        return np.array_equal(np.asarray(Image.open(io.BytesIO(answer.raise_for_status().content)))[:, 16:], image)
    if kind == "iopaint":
        texts = {"image": base64.b64encode(data).decode(), "mask": base64.b64encode(mask).decode()}
        answer = client.post("/api/v1/inpaint", json=texts)
    else:
        options = {"method": chance.choice(["auto", "telea", "harmonic"])}
        answer = client.post("/api/fill", files={"image": data, "mask": mask}, data=options)
    sent, got = (np.asarray(Image.open(io.BytesIO(file))) for file in (data, answer.raise_for_status().content))
    near = cv2.dilate(hole.view(np.uint8), np.ones((41, 41), np.uint8)) > 0 if kind == "jpeg" else hole
    return np.array_equal(sent[~near], got[~near]) and not np.array_equal(sent, got)


def load(photo, folder):
    with (
        server("serve") as (process, link),
        httpx2.Client(base_url=link.removesuffix("docs"), timeout=300, trust_env=False) as client,
        ThreadPoolExecutor(16) as pool,
    ):
        right, levels, start = 0, [], time.perf_counter()
        for first in range(0, 500, 100):
            right += sum(pool.map(lambda number: ask(client, photo, number), range(first, first + 100)))
            levels.append(f"{megabytes(process):.0f}")
        print(f"| 500 mixed requests from 16 clients | {right} right, in {time.perf_counter() - start:.0f} s |")
        print(f"| The same: memory after each 100 | {', '.join(levels)} MB |")


def main():
    photo = np.asarray(Image.open(sys.argv[1]).convert("RGB"))
    print("| Case | Result |\n|---|---|")
    for case in (strokes, tiff, load):
        if case.__name__ in sys.argv[2:] or not sys.argv[2:]:
            with tempfile.TemporaryDirectory() as folder:
                case(photo, Path(folder))


if __name__ == "__main__":
    main()
