"""Score unhole beside its peers: python benchmarks/quality.py CASES [METHOD ...]

CASES holds `pictures/` and `masks/` with matching stems. Methods take turns on each case, so that a busy moment of the
machine slows them all. Scores are means; detail and time are medians. The method `published` scores the fills in
`theirs/`, which someone else made.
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
from unhole.geometry import Box

OPTIONS = {}  # by method
LARGE = 512**2
PEER_MARGIN, SCORE_MARGIN = 320, 64  # round the hole of a large picture: what a peer is given, and what is scored


def around(hole, margin):
    return Box.around(hole).grown(margin, hole.shape).slices if hole.size > LARGE else np.s_[:, :]


def detail(result, original, hole):
    """The finest texture in the hole, over the original's: under 1 is soft."""
    greys = [image.mean(2, dtype=np.float32) for image in (result, original)]
    ours, theirs = (np.abs(grey - cv2.GaussianBlur(grey, (0, 0), 1.5))[hole].mean() + 0.05 for grey in greys)
    return float(ours / theirs)


def cases(folder, most=None):
    """Each picture's name, pixels and hole; with `most`, only so many, evenly spread."""
    paths = sorted((folder / "pictures").iterdir())
    for path in paths[:: max(1, len(paths) // (most or len(paths)))][:most]:
        hole = np.array(Image.open(folder / "masks" / f"{path.stem}.png").convert("L")) > 127
        yield path.stem, np.array(Image.open(path).convert("RGB")), hole


def run(method, original, hole, clock=time.perf_counter):
    """The result and its seconds. unhole is given the whole picture; a peer's cropping is not timed."""
    image = original * ~hole[..., None]
    fill = PEERS.get(method) or functools.partial(unhole.inpaint, method=method, **OPTIONS.get(method, {}))
    area = around(hole, PEER_MARGIN) if method in PEERS else np.s_[:, :]
    crop, mask = image[area].copy(), hole[area].copy()
    start = clock()
    filled = fill(crop, mask)
    seconds = clock() - start
    image[area][mask] = filled[mask]
    return image, seconds


def warm_up(method):
    """Load libraries, networks and compiled loops."""
    run(method, np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8), np.pad(np.ones((16, 16), bool), 24))


def published(folder, name, original, hole):
    fill = np.array(Image.open(next(folder.glob(f"{name}.*"))).convert("RGB"))
    return np.where(hole[..., None], fill, original), np.nan


def compare(chosen, methods, clock=time.perf_counter, save=None, theirs=None):
    """Print a table of the methods' scores on these cases."""
    from unhole.evaluation.learned import Judge

    rows, judge = {method: [] for method in methods}, Judge()
    for method in set(methods) - {"published"}:
        warm_up(method)
    for name, original, hole in chosen:
        area = around(hole, SCORE_MARGIN)
        runs = [
            published(theirs, name, original, hole) if method == "published" else run(method, original, hole, clock)
            for method in methods
        ]
        results, times = zip(*runs, strict=True)
        results, truth = [result[area].copy() for result in results], original[area].copy()
        scores = judge.lpips(results, truth, hole[area])
        for method, result, score, seconds in zip(methods, results, scores, times, strict=True):
            rows[method].append([cv2.PSNR(result, truth), score["lpips"], detail(result, truth, hole[area]), seconds])
            if save:
                save.mkdir(exist_ok=True)
                Image.fromarray(result).save(save / f"{name}-{Path(method).stem}.png")
    print("| Method | PSNR | LPIPS | Detail | Seconds | Slowest |\n|---|---|---|---|---|---|")
    for method, table in rows.items():
        (psnr, lpips), (texture, seconds) = np.mean(table, 0)[:2], np.median(table, 0)[2:]
        print(f"| {method} | {psnr:.2f} | {lpips:.3f} | {texture:.2f} | {seconds:.3f} | {np.max(table, 0)[3]:.3f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("methods", nargs="*", default=["auto", "pypatchmatch", "gmic", "opencv-telea"])
    parser.add_argument("--save", type=Path, help="a folder for the results, to look at")
    args = parser.parse_args()
    compare(cases(args.cases), args.methods, save=args.save, theirs=args.cases / "theirs")


if __name__ == "__main__":
    main()
