"""Time each job through each interface: python benchmarks/interfaces.py PHOTO.jpg [JOB ...]

The photograph is reduced, or mirrored out, to each size. This needs the test extra, and Chromium on the PATH. The
library gets an array, and the others a JPEG. The editor is timed from the click to the new pixels. Times are medians
of three.
"""

import itertools
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import cv2
import httpx2
import numpy as np
from jobs import ruled
from PIL import Image, ImageDraw, ImageFont, ImageOps
from playwright.sync_api import sync_playwright
from server import mirrored, server, timed

import unhole

SIZES = (640, 480), (4000, 3000)


def captioned(image):
    picture, (height, width) = Image.fromarray(image), image.shape[:2]
    font, place = ImageFont.load_default(height // 20), (width / 2, 0.9 * height)
    ImageDraw.Draw(picture).text(place, "Lake Bled, 14 July", "white", font, "mm", stroke_width=2, stroke_fill="black")
    return np.asarray(picture)


def old(image):
    """Faded and grainy, with seven scratches a megapixel."""
    rng = np.random.default_rng(0)
    image = (0.6 * image + 50 + rng.normal(0, 5, (*image.shape[:2], 1))).clip(0, 255).astype(np.uint8)
    for top in range(0, len(image), 1000):
        for left in range(0, image.shape[1], 1000):
            part = image[top : top + 1000, left : left + 1000]
            part[...] = ruled(part, rng)[0]
    return image


def grey(image):
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


class Job(NamedTuple):
    prepare: Callable
    call: Callable  # of the image and the hole
    command: str
    buttons: str  # the last is timed

    def request(self):
        """The route, and the fields that say what the command's options do."""
        name, *words = self.command.split()
        return f"api/{name}", {word[2:]: value for word, value in itertools.pairwise(words) if word.startswith("--")}


def fill(method):
    def call(image, hole):
        return unhole.inpaint(image, hole, method)

    return Job(np.asarray, call, f"fill in.jpg mask.png --method {method} -o out.jpg", "#fill")


def alone(call, **options):
    return lambda image, hole: call(image, **options)


JOBS = {
    "fill": fill("auto"),
    "patchmatch": fill("patchmatch"),
    "text": Job(captioned, alone(unhole.find_text), "mask in.jpg --find text -o out.png", "#find-text"),
    "scratches": Job(old, alone(unhole.find_scratches), "mask in.jpg --find scratches -o out.png", "#find-scratches"),
    "restore": Job(old, alone(unhole.restore), "restore in.jpg -o out.jpg", "#restore,#restore-dialog .primary"),
    "colorize": Job(grey, alone(unhole.colorize), "colorize in.jpg -o out.jpg", "#colorize"),
    "extend": Job(
        np.asarray,
        alone(unhole.extend, aspect="16:9"),
        "extend in.jpg --aspect 16:9 -o out.jpg",
        "#extend,#extend-dialog .primary",
    ),
}


def median(measure):
    return statistics.median([measure() for _ in range(4)][1:])


def by_command(job, folder):
    line = [sys.executable, "-m", "unhole", *job.command.split(), "--overwrite"]
    return median(lambda: timed(lambda: subprocess.run(line, cwd=folder, check=True, capture_output=True)))


def by_http(job, folder):
    """The same job as the command's, whose file it must match."""
    route, data = job.request()
    files = {"image": (folder / "in.jpg").read_bytes()}
    files |= {"mask": (folder / "mask.png").read_bytes()} if "mask.png" in job.command else {}
    with server("serve") as (_, link), httpx2.Client(timeout=300, trust_env=False) as client:
        url = link.removesuffix("docs") + route
        assert client.post(url, files=files, data=data).content == (folder / job.command.split()[-1]).read_bytes()
        return median(lambda: timed(lambda: client.post(url, files=files, data=data).raise_for_status()))


def by_editor(job, folder, browser):
    with server("edit", folder / "in.jpg", "--no-browser", "--folder", folder) as (_, link), browser.new_page() as page:
        page.set_default_timeout(300_000)

        def answered(action, *given):
            with page.expect_response(lambda response: response.request.method == "POST") as response:
                action(*given)
            assert response.value.ok
            page.wait_for_function("() => document.querySelector('#progress').hidden")
            page.wait_for_function("() => document.querySelector('#stage').ariaBusy === 'false'")

        def once():
            *before, last = job.buttons.split(",")
            for button in before:
                page.click(button)
            if "#extend" in before:
                page.select_option("[name=aspect]", "16:9")
            seconds = timed(answered, page.press, last, "Enter")
            answered(page.click, "#undo")
            return seconds

        page.goto(link)
        page.wait_for_selector("#stage[aria-busy=false]")
        if method := job.request()[1].get("method"):
            page.select_option("#method", method)
            answered(page.set_input_files, "#mask-file", folder / "mask.png")
        return median(once)


def measure(job, photo, size, browser):
    (width, height), photo = size, ImageOps.fit(photo, size) if size[0] < photo.width else photo
    image = job.prepare(mirrored(np.asarray(photo), height, width))
    axes = width // 14, height // 7  # 3% of the picture
    hole = cv2.ellipse(np.zeros(size[::-1], np.uint8), (width // 2, 2 * height // 3), axes, 20, 0, 360, 1, -1) > 0
    with tempfile.TemporaryDirectory() as name:
        Image.fromarray(image).save((folder := Path(name)) / "in.jpg", quality=92)
        Image.fromarray(hole).save(folder / "mask.png")
        library = median(lambda: timed(job.call, image, hole))
        return library, by_command(job, folder), by_http(job, folder), by_editor(job, folder, browser)


def main():
    photo = Image.open(sys.argv[1]).convert("RGB")
    print("| Job | Pixels | Library | Command | HTTP | Editor |\n|---|---|---|---|---|---|")
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        for name in sys.argv[2:] or JOBS:
            for size in SIZES:
                cells = (f"{time:.2f}" for time in measure(JOBS[name], photo, size, browser))
                print(f"| {name} | {size[0]}×{size[1]} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
