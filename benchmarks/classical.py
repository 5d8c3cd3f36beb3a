"""The classical methods beside their peers: python benchmarks/classical.py SMALL LARGE [PART ...]

SMALL and LARGE are folders of cases, as for quality.py. By default a few cases of each are used, which takes under five
minutes. The part `mrf` needs OpenCV's contrib wheel first on the path, and peak memory is read as Linux gives it.
"""

import argparse
import multiprocessing
import os
import re
import time
from pathlib import Path

import cv2
import numpy as np
from peers import PEERS
from quality import OPTIONS, cases, compare, run, warm_up

import unhole
from unhole.methods.classical import CLASSICAL

METHODS = [traits.name for traits, _ in CLASSICAL if traits.needs is None]


def cpu_time():
    """Of this process and its finished children: fair on a busy machine, but blind to what threads gain."""
    return time.process_time() + sum(os.times()[2:4])


def beside(args, methods, small):
    for folder, most in ((args.small, small), (args.large, args.large_cases)):
        print(f"\nOn up to {most} cases of {folder}:\n")
        compare(cases(folder, most), methods, args.clock)


def patchmatch(args):
    beside(args, ["patchmatch", "pypatchmatch", "gmic"], args.small_cases)


def mrf(args):
    if hasattr(cv2, "xphoto"):
        beside(args, ["mrf", "opencv-shift-map"], max(1, args.small_cases // 4))  # shift-map takes seconds on each
    else:
        print("Skipped: this OpenCV has no xphoto module.")


def biharmonic(args):
    _, picture, _ = next(cases(args.large))
    image, hole = picture[:600, :600], np.pad(np.ones((300, 300), bool), 150)
    methods = "biharmonic", "skimage-biharmonic"
    for method in methods:
        warm_up(method)
    (ours, seconds), (theirs, their_seconds) = (run(method, image, hole, args.clock) for method in methods)
    unclipped = (theirs > image[~hole].min(0)) & (theirs < image[~hole].max(0))
    difference = np.abs(ours.astype(int) - theirs)[unclipped].max()
    print(f"A 300 px hole: {seconds:.2f} s, scikit-image {their_seconds:.2f} s; at most {difference} level apart.")
    for side in (375, 750, 1500):
        case = cv2.resize(picture, (2000, 2000)), np.pad(np.ones((side, side), bool), (250, 1750 - side))
        seconds, peak = alone("biharmonic", *case, args.clock)
        print(f"A {side} px hole: {seconds:.2f} s, {seconds / side**2 * 1e6:.1f} µs a pixel, {peak:.0f} MB at peak.")


def opencv(args):
    """Both are given the whole picture. Each time is the best of three."""
    _, picture, _ = next(cases(args.large))
    holes = np.zeros((4000, 6000), np.uint8)
    for centre in ((500, 400), (5200, 900), (3000, 2000), (900, 3500), (5500, 3600)):
        cv2.circle(holes, centre, 20, 1, -1)
    sets = {
        "Small cases, median": [case[1:] for case in cases(args.small)],
        "Five 40 px holes in 24 MP": [(cv2.resize(picture, (6000, 4000)), holes > 0)],
    }

    def seconds(fill, *arguments):
        start = args.clock()
        fill(*arguments)
        return args.clock() - start

    print("| Method | Case | Ours, ms | OpenCV, ms |\n|---|---|---|---|")
    for method, peer in (("telea", PEERS["opencv-telea"]), ("navier-stokes", PEERS["opencv-ns"])):
        for name, chosen in sets.items():
            times = [[(seconds(unhole.inpaint, *c, method), seconds(peer, *c)) for _ in range(3)] for c in chosen]
            ours, theirs = 1000 * np.median(np.min(times, 1), 0)
            print(f"| {method} | {name} | {ours:.1f} | {theirs:.1f} |")


def small(args):
    compare(cases(args.small, max(1, args.small_cases // 2)), [*METHODS, "auto"], args.clock)


def large(args):
    print("| Method | Slowest, seconds | Peak MB |\n|---|---|---|")
    chosen = list(cases(args.large, args.large_cases))
    for method in METHODS:
        seconds, peak = np.max([alone(method, image, hole, args.clock) for _, image, hole in chosen], 0)
        print(f"| {method} | {seconds:.1f} | {peak:.0f} |", flush=True)


def scenes(args):
    """The library is the set's own pictures, and the best match, which is the picture itself, is passed over."""
    for folder, most in ((args.small, max(1, args.small_cases // 2)), (args.large, args.large_cases)):
        OPTIONS["scene-completion"] = {"library": folder / "pictures", "rank": 2}
        compare(cases(folder, most), ["scene-completion"], args.clock)


def alone(*arguments):
    """The seconds of one fill in a process of its own, and that process's peak megabytes."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(measure, arguments)


def measure(method, image, hole, clock):
    warm_up(method)
    seconds = run(method, image, hole, clock)[1]
    return seconds, int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


PARTS = {part.__name__: part for part in (patchmatch, mrf, biharmonic, opencv, small, large, scenes)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("small", type=Path)
    parser.add_argument("large", type=Path)
    parser.add_argument("parts", nargs="*", default=list(PARTS), metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--small-cases", type=int, default=16, help="`small` uses half as many, and `mrf` a quarter")
    parser.add_argument("--large-cases", type=int, default=1)
    parser.add_argument(
        "--cpu", dest="clock", action="store_const", const=cpu_time, default=time.perf_counter, help=cpu_time.__doc__
    )
    args = parser.parse_args()
    if unknown := set(args.parts) - PARTS.keys():
        parser.error(f"there is no part {min(unknown)!r}")
    for name in args.parts:
        print(f"\n## {name}\n", flush=True)
        PARTS[name](args)


if __name__ == "__main__":
    main()
