"""Time a folder against a loop over its files, and watch the memory of a short run, a long one and a tight one.

python benchmarks/folders.py PHOTO... [--count 200] [--long 2000] [--ray]
"""

import argparse
import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import psutil
from PIL import Image

LOOP = """
import pathlib, unhole
pathlib.Path("loop").mkdir()
for path in sorted(pathlib.Path("in").iterdir()):
    unhole.inpaint_file(path, f"masks/{path.stem}.png", f"loop/{path.name}")
"""


def make(root, photos, count, size, radius=0.1):
    """JPEGs cut from the photographs, each with one round hole. The usual radius, a share of the height, covers 2%."""
    rng, (width, height) = np.random.default_rng(0), size
    sources = [np.asarray(Image.open(path).convert("RGB").resize((width + 64, height + 64))) for path in photos]
    for folder in ("in", "masks"):
        (root / folder).mkdir(parents=True)
    for number in range(count):
        (top, left), centre = rng.integers(64, size=2), (rng.uniform(0.2, 0.8, 2) * size).astype(int).tolist()
        part = sources[number % len(sources)][top : top + height, left : left + width]
        Image.fromarray(part).save(root / f"in/{number}.jpg", quality=90)
        hole = cv2.circle(np.zeros((height, width), np.uint8), centre, int(radius * height), 1, -1)
        Image.fromarray(hole > 0).save(root / f"masks/{number}.png")


def watch(name, root, *arguments):
    """Print a command's time a picture, how busy the machine was, and the peak memory of all its processes."""
    count, peak, began = len(list((root / "in").iterdir())), 0, time.perf_counter()
    psutil.cpu_percent()
    with psutil.Popen([sys.executable, *arguments], cwd=root, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, sum(part.memory_info().rss for part in (process, *process.children(recursive=True))))
            time.sleep(0.05)
    assert process.returncode == 0
    each = (time.perf_counter() - began) / count
    print(
        f"{name:36}{count:5} files  {each:.3f} s each  {psutil.cpu_percent():3.0f}% busy  {peak >> 20} MB", flush=True
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", nargs="+")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--long", type=int, default=2000)
    parser.add_argument("--ray", action="store_true")
    options, fill = parser.parse_args(), ("-m", "unhole", "fill", "in", "masks", "-o")
    with tempfile.TemporaryDirectory() as folder:
        make(root := Path(folder, "timed"), options.photos, options.count, (2048, 1536))
        watch("3 MP, a loop over inpaint_file", root, "-c", LOOP)
        watch("3 MP, the folder", root, *fill, "out")
        assert all(path.read_bytes() == (root / "out" / path.name).read_bytes() for path in (root / "loop").iterdir())
        watch("3 MP, the folder again", root, *fill, "out")
        for path in (root / "in").iterdir():
            path.touch()
        watch("3 MP, again with each one touched", root, *fill, "out")
        if options.ray:
            watch("3 MP, on a local Ray", root, *fill, "ray", "--ray", "local")
        for count in (options.long // 10, options.long):
            make(root := Path(folder, str(count)), options.photos, count, (320, 240))
            watch("320×240, the folder", root, *fill, "out")
        make(root := Path(folder, "tight"), options.photos, 6, (4000, 3000), 0.35)
        watch("12 MP, large holes, --memory-mb 1700", root, *fill, "out", "--memory-mb", "1700")
