"""Time the library and the command: python benchmarks/speed.py PHOTO.jpg

Give a JPEG of about 10 megapixels. Larger pictures are made by mirroring it. Each library case runs in a process of
its own, whose peak memory is reported (on Linux); times are medians of five.
"""

import multiprocessing
import os
import re
import statistics
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import unhole


def blob(mask):
    cv2.ellipse(mask, (1800, 1200), (280, 400), 20, 0, 360, 1, -1)  # 0.35 megapixels


def small_blob(mask):
    cv2.circle(mask, (1800, 1200), 50, 1, -1)


def scratch(mask):
    cv2.line(mask, (0, 0), mask.shape[::-1], 1, 6)


def dust(mask):
    for y, x, radius in np.random.default_rng(0).integers([0, 0, 2], [*mask.shape, 10], (1000, 3)).tolist():
        cv2.circle(mask, (x, y), radius, 1, -1)


def spots(mask):
    for y, x in np.ndindex(20, 20):
        cv2.circle(mask, (150 + 300 * x, 100 + 200 * y), 38, 1, -1)


def half(mask):
    mask[586:3414, 879:5121] = 1


CASES = {
    "A 100 px hole in 10 MP": ((2560, 3840), small_blob),
    "A 0.35 MP hole in 10 MP": ((2560, 3840), blob),
    "The same hole in 100 MP": ((8100, 12150), blob),
    "A corner-to-corner scratch in 24 MP": ((4000, 6000), scratch),
    "1,000 dust specks in 24 MP": ((4000, 6000), dust),
    "400 holes of 76 px in 24 MP": ((4000, 6000), spots),
    "Half of 24 MP": ((4000, 6000), half),
}


def median(action):
    action()
    return statistics.median(timeit.repeat(action, number=1, repeat=5))


def marked(shape, draw):
    mask = np.zeros(shape, np.uint8)
    draw(mask)
    return mask.view(bool)


def library(photo, shape, draw):
    image = np.array(Image.open(photo).convert("RGB"))[: shape[0], : shape[1]]
    image = cv2.copyMakeBorder(image, 0, shape[0] - image.shape[0], 0, shape[1] - image.shape[1], cv2.BORDER_REFLECT)
    hole = marked(shape, draw)
    seconds = median(lambda: unhole.inpaint(image, hole))
    return seconds, int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def main():
    photo = Path(sys.argv[1]).resolve()
    print("| Case | Seconds | Peak MB |\n|---|---|---|")
    for name, case in CASES.items():
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            print("| {} | {:.2f} | {:.0f} |".format(name, *pool.apply(library, (photo, *case))), flush=True)
    with tempfile.TemporaryDirectory() as folder:

        def python(*arguments, **environment):
            command = [sys.executable, *map(str, arguments)]
            return lambda: subprocess.run(
                command, cwd=folder, env=os.environ | environment, check=True, capture_output=True
            )

        Image.fromarray(marked(Image.open(photo).size[::-1], blob)).save(Path(folder, "mask.png"))
        fill = ("-m", "unhole", "fill", photo, "mask.png", "-o", "out.jpg", "--overwrite")
        for name, seconds in {
            "`import unhole`, with Python's start": median(python("-c", "import unhole")),
            "`unhole --help`": median(python("-m", "unhole", "--help")),
            "`unhole fill`, the 0.35 MP hole, JPEG to JPEG": median(python(*fill)),
            "The same on a first run, which compiles": timeit.timeit(python(*fill, NUMBA_CACHE_DIR=folder), number=1),
        }.items():
            print(f"| {name} | {seconds:.2f} | |")


if __name__ == "__main__":
    main()
