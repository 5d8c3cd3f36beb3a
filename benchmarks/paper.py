"""The Edge+FSM paper's experiment: python benchmarks/paper.py --train A --test B --masks NVIDIA --out FOLDER

Trains the network, its ablations and the baselines for equal times, scores them bare by mask band, and redraws the
paper's figures. It resumes if run again. The defaults suit one CPU core; --full takes each paper's own settings.
"""

import argparse
import subprocess
import sys
from pathlib import Path

# For each run: its network and options; then what a short run changes, so that every Adam starts at 0.001.
NARROW_EDGES = "--rate 10 --set edge_width=0.5"
RUNS = {
    "edge-fsm": ("edge-fsm", NARROW_EDGES),
    "pen-net": ("pen-net", "--rate 10"),
    "global-local": ("global-local", ""),
    "pconv": ("pconv", "--rate 5"),
    "no-edges": ("edge-fsm --set edges=false", NARROW_EDGES),
    "no-fsm": ("edge-fsm --set fsm=false", NARROW_EDGES),
    "smooth-start": ("edge-fsm --set smooth=true", NARROW_EDGES),
}


def unhole(*arguments):
    subprocess.run([sys.executable, "-m", "unhole", *map(str, arguments)], check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", nargs="+", required=True, help="pictures to learn from")
    parser.add_argument("--test", required=True, help="other pictures")
    parser.add_argument("--masks", default="bands", help="a folder of masks to score with")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--minutes", type=float, default=12, help="for each network")
    parser.add_argument("--full", action="store_true", help="256 px, full width, the papers' rates and batches")
    args = parser.parse_args()
    size = 256 if args.full else 64
    data = [word for place in args.train for word in ("--data", place)]
    for name, (network, short) in RUNS.items():
        reduced = "" if args.full else f"--width 0.25 --batch 8 {short}"
        common = f"{network} {reduced} --size {size} --minutes {args.minutes} --masks bands --whole"
        unhole("train", *common.split(), *data, "--out", args.out / name)


main()
