"""Fill every case with every method, and score the results."""

import platform
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from tqdm import tqdm

import unhole
from unhole import checks, threads
from unhole.data.masks import Masks, band_of
from unhole.data.sources import find_pictures
from unhole.errors import UnholeError
from unhole.evaluation import learned, metrics, report
from unhole.evaluation.cases import Case, Cases
from unhole.evaluation.contestants import Filler, Named, contestants
from unhole.evaluation.page import Gallery
from unhole.evaluation.summary import summarise
from unhole.jobs.marks import PathLike
from unhole.warming import warm_up

LARGE_SIDE = 600  # pixels: a warm-up of this size takes the steps that only large holes get


def evaluate(
    pictures: PathLike | Sequence[PathLike],
    methods: Named,
    out: PathLike,
    *,
    masks: PathLike = "bands",
    size: int | None = None,
    count: int | None = None,
    seed: int = 0,
    bare: bool = False,
    pixels_only: bool = False,
    device: str | None = None,
    show: int = 24,
    keep_fills: bool = False,
    overwrite: bool = False,
) -> dict[str, Any]:
    """`unhole eval`. Writes the report to the folder `out`, and returns what its JSON file holds.

    `methods` are names and exported files, or a mapping of labels to those or to functions of your own.
    `device` is where LPIPS and FID are computed.
    """
    size = size if size is None else checks.whole("size", size)
    count = count if count is None else checks.whole("count", count, 1)
    folder, seed, show = Path(out), checks.whole("seed", seed), checks.whole("show", show)
    report.check_folder(folder, overwrite=overwrite)
    cases = Cases(find_pictures(pictures, but=folder), Masks(str(masks)), size, count, seed)
    fillers, judge = contestants(methods, bare=bare, seed=seed), None if pixels_only else learned.Judge(device)
    rows: list[dict[str, Any]] = []
    features: dict[str | None, list[np.ndarray]] = defaultdict(list)  # by method; None for the originals
    gallery = Gallery(show)
    for stale in folder.glob(f"fills/*/{'[0-9]' * 6}.png"):  # of the report that this one replaces
        stale.unlink()
    for number, case in enumerate(tqdm(cases, unit="picture", disable=None)):
        if number == 0:  # so that no time includes loading or compiling
            _warm(fillers, methods, case)
        results, times = zip(*(_fill(label, filler, case) for label, filler in fillers.items()), strict=True)
        distances = judge.lpips(list(results), case.truth, case.hole) if judge else [{}] * len(results)
        facts = {"picture": case.name, "band": band_of(case.hole), "hole": float(case.hole.mean())}
        for label, result, seconds, lpips in zip(fillers, results, times, distances, strict=True):
            scores = metrics.pixel_scores(result, case.truth, case.hole) | lpips
            rows.append({"method": label, **facts, **scores, "seconds": seconds})
        if judge:
            for owner, image in zip([None, *fillers], [case.truth, *results], strict=True):
                features[owner].append(judge.features(image, case.hole))
        gallery.offer(case, results, rows[-len(results) :])
        if keep_fills:
            _keep(folder / "fills", number, case, dict(zip(fillers, results, strict=True)))
    if not rows:
        raise UnholeError("None of the pictures could be scored.")
    protocol = {
        "unhole": unhole.__version__,
        "pictures": len(rows) // len(fillers),
        "skipped": len(cases) - len(rows) // len(fillers),
        "size": cases.size or "each picture's own",
        "masks": f"one for each picture, from {Path(masks).name}" if cases.own else Path(masks).name,
        "seed": seed,
        "machine": f"{platform.machine()}, {threads.count()} threads",
        "metrics": metrics.METHODS | (learned.METHODS if judge else {}),
    }
    found = {"format": 1, "protocol": protocol, "summary": summarise(rows, features), "cases": rows}
    report.write(folder, found, gallery)
    return found


def _warm(fillers: dict[str, Filler], methods: Named, case: Case) -> None:
    for label, filler in fillers.items():
        if isinstance(methods, Mapping) and filler is methods.get(label):  # the caller's own may take no other picture
            _fill(label, filler, case)
        else:
            warm_up(filler, min(max(case.hole.shape), LARGE_SIDE))


def _fill(label: str, filler: Filler, case: Case) -> tuple[np.ndarray, float]:
    """The composite and its seconds. The method never sees the hole's pixels, nor is it judged on any others."""
    blanked, hole = case.truth * ~case.hole[..., None], case.hole.copy()
    began = time.perf_counter()
    filled = np.asarray(filler(blanked, hole))
    seconds = time.perf_counter() - began
    if (filled.shape, filled.dtype) != (case.truth.shape, np.uint8):
        raise UnholeError(f"{label} returned {filled.dtype} {filled.shape}, not uint8 {case.truth.shape}.")
    return np.where(case.hole[..., None], filled, case.truth), seconds


def _keep(folder: Path, number: int, case: Case, results: dict[str, np.ndarray]) -> None:
    """One folder a method, as other tools for FID expect. Labels and names may be paths, so both are numbered."""
    named = {f"{index}-{Path(label).name}": image for index, (label, image) in enumerate(results.items(), 1)}
    for name, image in (named | {"original": case.truth, "mask": case.hole}).items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / name / f"{number:06}.png", compress_level=1)
