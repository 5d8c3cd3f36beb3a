"""Does each network learn? python benchmarks/networks.py --train A --test B --out FOLDER [NETWORK ...]

Trains a small version of each for a few CPU minutes with its own losses, and scores it bare on other pictures against
its untrained self and a fill of the picture's mean colour. Budgets are in steps, so a busy machine gives the same
result. A network that has its result in the folder is not run again.
"""

import argparse
import json
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from paper import examples, sheet

from unhole.data.masks import Masks
from unhole.data.sources import find_pictures
from unhole.evaluation.cases import Cases
from unhole.evaluation.contestants import contestants
from unhole.evaluation.learned import Judge
from unhole.evaluation.metrics import pixel_scores
from unhole.evaluation.statistics import means
from unhole.methods import neural
from unhole.methods.base import Method, Request
from unhole.pipeline.structure import paint_bare
from unhole.training.run import MODEL, train
from unhole.training.settings import Design


class Run(NamedTuple):
    size: int  # 32 where VGG would leave too few steps at 64
    steps: int
    rate: float  # times the paper's, which suit runs a thousand times as long
    batch: int = 4


RUNS = {
    "context-encoder": Run(64, 900, 1, batch=16),
    "gmcnn": Run(64, 450, 5),
    "dmfn": Run(32, 800, 5),
    "old-photo": Run(64, 1200, 2.5),
    "rfr-net": Run(32, 450, 10),
    "gap-net": Run(64, 250, 10, batch=2),
    "contextual-attention": Run(64, 550, 5),
    "gated-conv": Run(64, 700, 5),
    "pepsi": Run(64, 1500, 5),
    "cra": Run(64, 500, 5),
    "coherent-attention": Run(64, 550, 5),
    "mprnet": Run(32, 800, 10),
    "foreground-aware": Run(64, 900, 2.5),
    "edge-connect": Run(64, 1000, 5),
}
SMALL = {"width": 0.25, "critic_steps": 1}  # for those that have such an option


def small(name):
    options = {key: value for key, value in SMALL.items() if hasattr(Design(name).recipe.options, key)}
    return Design(name, options, RUNS[name].size)


def untrained(design):
    """The network as its run starts it, as a method."""
    torch.manual_seed(0)
    net = design.build().eval()

    @torch.no_grad()
    def fill(request):
        outputs = net.infer(*map(torch.from_numpy, neural.inputs(request, net.inputs).values()))
        return neural.result({name: value.numpy() for name, value in outputs.items()})

    return Method(net.traits(design.network, design.size), fill), sum(p.numel() for p in net.parameters())


def mean_colour(image, hole):
    return np.where(hole[..., None], image[~hole].mean(0).round().astype(np.uint8), image)


def trained(name, out):
    (filler,) = contestants([out / name / MODEL], bare=True, seed=0).values()
    return filler


def measure(name, args):
    """Train, then score. The time includes loading the pictures and the export."""
    design, began = small(name), time.process_time()
    train(name, args.train, args.out / name, masks="bands", whole=True, options=design.options, **RUNS[name]._asdict())
    seconds, (start, _) = time.process_time() - began, untrained(design)
    fillers = [
        lambda image, hole: paint_bare(start, Request.of(image, hole)).over(image, hole),
        mean_colour,
        trained(name, args.out),
        *contestants(["telea"], bare=True, seed=0).values(),
    ]
    judge, scores = Judge(), []
    for _, truth, hole in Cases(find_pictures(args.test), Masks("bands"), design.size, args.count, 0):
        fills = [filler(truth * ~hole[..., None], hole) for filler in fillers]
        psnr = [pixel_scores(fill, truth, hole)["psnr"] for fill in fills]
        scores.append([psnr, [score["lpips"] for score in judge.lpips(fills, truth, hole)]])
    scores = np.array(scores)  # picture, metric, filler
    return {"seconds": seconds, "means": scores.mean(0).tolist(), "gains": means(scores[..., 2] - scores[..., 1])}


def print_row(name, found):
    run, cells = RUNS[name], []
    for digits, scores, (gain, low, high) in zip((1, 3), found["means"], found["gains"], strict=True):
        cells += [*(f"{score:.{digits}f}" for score in scores), f"{gain:+.{digits}f} ± {(high - low) / 2:.{digits}f}"]
    budget = f"{run.size} | {run.steps:,} × {run.batch} | {run.rate} | {found['seconds'] / 60:.1f}"
    print(f"| `{name}` | {budget} | {' | '.join(cells)} |", flush=True)


def figure(names, out):
    """Two sheets, one above the other, each with half of the networks."""

    def row(part, number):
        cases = {size: list(examples(size))[number] for size in (32, 64)}
        truth, hole = cases[64]
        fills = {name: trained(name, out)(*cases[RUNS[name].size]) for name in part}
        return {
            "input": np.where(hole[..., None], np.uint8(255), truth),
            "mean colour": mean_colour(truth, hole),
        } | fills

    return [sheet([row(part, number) for number in (1, 2, 4)]) for part in (names[:7], names[7:]) if part]


def print_costs(names):
    """Of each network at full width: its parameters, and the least CPU time of two fills in PyTorch."""
    for name in names:
        size = getattr(Design(name).recipe.options, "published", 256)
        method, parameters = untrained(Design(name, size=size))
        request, times = Request.of(*next(examples(max(size, 256)))), []
        for _ in range(2):
            began = time.process_time()
            method.fill(request)
            times.append(time.process_time() - began)
        print(f"| `{name}` | {parameters / 1e6:.1f} M | {min(times):.2f} s |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NETWORK", default=list(RUNS), help="by default, all")
    parser.add_argument("--train", action="append", required=True, help="pictures to learn from; may be repeated")
    parser.add_argument("--test", required=True, help="other pictures")
    parser.add_argument("--count", type=int, default=200, help="pictures to score")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--costs", action="store_true", help="also time each network at full width")
    args = parser.parse_args()
    if unknown := set(args.names) - set(RUNS):
        parser.error(f"there is no run for {', '.join(unknown)}")
    for name in args.names:
        if not (result := args.out / name / "result.json").exists():
            result.write_text(json.dumps(measure(name, args)))
    print("Pixels, steps, rate, CPU minutes; then PSNR and LPIPS: untrained, mean colour, trained, telea, gain")
    for name in args.names:
        print_row(name, json.loads((args.out / name / "result.json").read_text()))
    for number, image in enumerate(figure(args.names, args.out)):
        image.save(args.out / f"figure{number}.png")
    if args.costs:
        print_costs(args.names)


if __name__ == "__main__":
    main()
