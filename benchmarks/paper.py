"""The Edge+FSM paper's experiment: python benchmarks/paper.py --train A --test B --masks NVIDIA --out FOLDER

Trains the network, its ablations and the baselines for equal times, scores them bare by mask band, and redraws the
paper's figures. It resumes if run again. The defaults suit one CPU core; --full takes each paper's own settings.
UNHOLE_DEVICE=gpu trains and scores on a GPU, for which ONNX Runtime needs its GPU build.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from skimage import data

from unhole.data.masks import Masks
from unhole.data.pictures import centre_square, resized
from unhole.evaluation.page import METRICS
from unhole.evaluation.run import evaluate
from unhole.methods import registry
from unhole.methods.base import Request
from unhole.methods.canny import canny

# Each run's network and options; then what a short run changes, so that every Adam starts at a rate of 0.001.
NARROW_EDGES = "--rate 10 --set edge_width=0.5"
RUNS = {
    "edge-fsm": ("edge-fsm", NARROW_EDGES),
    "no-edges": ("edge-fsm --set edges=false", NARROW_EDGES),
    "no-fsm": ("edge-fsm --set fsm=false", NARROW_EDGES),
    "global-local": ("global-local", ""),
    "pconv": ("pconv", "--rate 5"),
    "pen-net": ("pen-net", "--rate 10"),
    "smooth-start": ("edge-fsm --set smooth=true", NARROW_EDGES),
}
TILE = 128  # pixels, at least, to a side of a picture in the figure


def train(args, size):
    places = [word for place in args.train for word in ("--data", place)]
    for name, (network, short) in RUNS.items():
        reduced = "" if args.full else f"--width 0.25 --batch 8 {short}"
        words = f"{network} {reduced} --size {size} --minutes {args.minutes} --masks bands --whole".split()
        subprocess.run([sys.executable, "-m", "unhole", "train", *words, *places, "-o", args.out / name], check=True)


def print_tables(summary):
    bands = list(dict.fromkeys(entry["band"] for entry in summary))
    for name in ("l1", "psnr", "ssim", "lpips"):
        print(f"\n| {METRICS[name].title} | {' | '.join(bands)} |\n|{'---|' * (len(bands) + 1)}")
        for method in dict.fromkeys(entry["method"] for entry in summary):
            values = [entry["scores"][name]["value"] for entry in summary if entry["method"] == method]
            cells = " | ".join(f"{value:.{METRICS[name].digits}f}" for value in values)
            print(f"| {method.removesuffix(' (bare)')} | {cells} |")


def examples(size):
    """Five of scikit-image's photographs, each with a hole."""
    photos = [
        data.astronaut()[20:260, 100:340],
        data.coffee(),
        data.chelsea(),
        data.stereo_motorcycle()[0],
        data.rocket(),
    ]
    for number, photo in enumerate(photos):
        hole = Masks("10-20-inner,20-30-inner,30-40-inner").make(number, (size, size), np.random.default_rng(number))
        yield resized(photo[centre_square(photo.shape).slices], size), hole


def sheet(rows):
    """From rows of square tiles by their titles. Small tiles are enlarged, and keep their pixels."""
    side = max(TILE, *(len(tile) for tile in rows[0].values()))
    grid = [
        np.hstack([tile.repeat(side // len(tile), 0).repeat(side // len(tile), 1) for tile in row.values()])
        for row in rows
    ]
    image = Image.fromarray(np.pad(np.vstack(grid).astype(np.uint8), ((24, 0), (0, 0), (0, 0)), constant_values=255))
    for column, name in enumerate(rows[0]):
        ImageDraw.Draw(image).text(((column + 0.5) * side, 12), name, "black", ImageFont.load_default(13), "mm")
    return image


def figure(models, size):
    """The paper's figures 3 to 8 in one."""
    methods, rows = {name: registry.find(path) for name, path in models.items()}, []
    for truth, hole in examples(size):
        request = Request.of(truth, hole)
        results = {name: method.fill(request) for name, method in methods.items()}
        tiles = {"input": np.where(hole[..., None], np.uint8(255), truth)}
        for name, edges in (("broken edges", canny(request.image, hole)), ("repaired", results["edge-fsm"].edges)):
            tiles[name] = np.where(edges[..., None], np.uint8(0), np.where(hole[..., None], (255, 205, 150), 255))
        rows.append(tiles | {name: result.over(truth, hole) for name, result in results.items()} | {"original": truth})
    return sheet(rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", nargs="+", required=True, help="pictures to learn from")
    parser.add_argument("--test", required=True, help="other pictures")
    parser.add_argument("--masks", default="bands", help="a folder of masks to score with")
    parser.add_argument("--count", type=int, default=600, help="pictures to score")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--minutes", type=float, default=12, help="for each network")
    parser.add_argument("--full", action="store_true", help="256 px, full width, the papers' rates and batches")
    args = parser.parse_args()
    size, models = 256 if args.full else 64, {name: args.out / name / "model.onnx" for name in RUNS}
    train(args, size)
    figure(models, size).save(args.out / "figure.png")
    protocol = {"masks": args.masks, "size": size, "count": args.count, "bare": True, "overwrite": True}
    print_tables(evaluate(args.test, models | {"telea": "telea"}, args.out / "report", **protocol)["summary"])


if __name__ == "__main__":
    main()
