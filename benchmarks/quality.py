"""Score unhole beside its peers: python benchmarks/quality.py CASES [METHOD ...]

CASES holds `pictures/` and `masks/` with matching stems. Methods take turns on each case, so that a busy moment of the
machine slows them all. Scores are means; detail and time are medians.
"""

import argparse
import functools
import time
from pathlib import Path

import cv2
import numpy as np
from peers import PEERS
from PIL import Image

import unhole
from unhole.evaluation.learned import Judge
from unhole.geometry import Box

LARGE = 512**2
PEER_MARGIN, SCORE_MARGIN = 320, 64  # round the hole of a large picture: what a peer is given, and what is scored


def around(hole, margin):
    return Box.around(hole).grown(margin, hole.shape).slices if hole.size > LARGE else np.s_[:, :]


def detail(result, original, hole):
    """The finest texture in the hole, over the original's: under 1 is soft."""
    greys = [image.mean(2, dtype=np.float32) for image in (result, original)]
    ours, theirs = (np.abs(grey - cv2.GaussianBlur(grey, (0, 0), 1.5))[hole].mean() + 0.05 for grey in greys)
    return float(ours / theirs)


def run(method, original, hole):
    """The result and its seconds. unhole is given the whole picture; a peer's cropping is not timed."""
    image = original * ~hole[..., None]
    fill = PEERS.get(method) or functools.partial(unhole.inpaint, method=method)
    area = around(hole, PEER_MARGIN) if method in PEERS else np.s_[:, :]
    crop, mask = image[area].copy(), hole[area].copy()
    start = time.perf_counter()
    filled = fill(crop, mask)
    seconds = time.perf_counter() - start
    image[area][mask] = filled[mask]
    return image, seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("methods", nargs="*", default=["auto", *PEERS])
    parser.add_argument("--save", type=Path, help="a folder for the results, to look at")
    args = parser.parse_args()
    rows, judge = {method: [] for method in args.methods}, Judge()
    for index, path in enumerate(sorted((args.cases / "pictures").iterdir())):
        original = np.array(Image.open(path).convert("RGB"))
        hole = np.array(Image.open(args.cases / "masks" / f"{path.stem}.png").convert("L")) > 127
        if index == 0:  # load libraries and networks
            for method in args.methods:
                run(method, original, hole)
        area = around(hole, SCORE_MARGIN)
        for method, (result, seconds) in [(method, run(method, original, hole)) for method in args.methods]:
            pair = result[area].copy(), original[area].copy()
            lpips = judge.lpips([pair[0]], pair[1], hole[area])[0]["lpips"]
            rows[method].append([cv2.PSNR(*pair), lpips, detail(*pair, hole[area]), seconds])
            if args.save:
                args.save.mkdir(exist_ok=True)
                Image.fromarray(pair[0]).save(args.save / f"{path.stem}-{Path(method).stem}.png")
    print("| Method | PSNR | LPIPS | Detail | Seconds |\n|---|---|---|---|---|")
    for method, table in rows.items():
        (psnr, lpips), (texture, seconds) = np.mean(table, 0)[:2], np.median(table, 0)[2:]
        print(f"| {method} | {psnr:.2f} | {lpips:.3f} | {texture:.2f} | {seconds:.3f} |")


if __name__ == "__main__":
    main()
