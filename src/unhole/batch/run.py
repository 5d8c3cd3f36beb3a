"""Run a job over a folder."""

import contextlib
from pathlib import Path
from typing import Any, NamedTuple

from unhole.batch import originals
from unhole.batch.cluster import Cluster
from unhole.batch.listing import REPORT, Layout
from unhole.batch.local import Local
from unhole.batch.places import Place, explained
from unhole.batch.report import Report
from unhole.batch.resuming import Claim
from unhole.batch.schedule import worked
from unhole.batch.worker import Order, Outcome, read_mask
from unhole.errors import UnholeError
from unhole.images.formats import SUFFIXES
from unhole.jobs import Job
from unhole.jobs.marks import PathLike


class Summary(NamedTuple):
    """How many files ended in each way, and where the report on each is."""

    done: int
    skipped: int  # made by an earlier run
    failed: int
    ignored: int  # not pictures
    report: Path


class Means(NamedTuple):
    """How a job is run. None of it affects a result."""

    workers: int | None
    ray: str | None
    memory: int | None
    max_pixels: int
    overwrite: bool
    report: PathLike | None
    show: bool


def run(job: Job, layout: Layout, means: Means) -> Summary:
    items = list(layout.items())
    if all(not item.output and item.verdict and item.verdict[0] == "ignored" for item in items):
        raise UnholeError(f"There are no pictures in {layout.source.path}.")
    path = Path(means.report or Path(layout.destination.path if layout.destination.is_local else "", REPORT))
    claim = Claim(layout, job, means.overwrite)
    originals.check_files(layout, items, claim.files.values(), path)
    items, report = claim.take(items), None
    shared = claim.checksums.get("mask", "")
    orders = [Order(job, layout, item, 0, means.overwrite, shared=shared) for item in items if not item.verdict]
    try:
        with contextlib.closing(report := Report(path, len(orders), means.show)):
            for item in items:
                if item.verdict:
                    report.add(item, Outcome(*item.verdict))
            if orders:
                _work(orders, means, claim, report)
    except UnholeError:
        (claim.pause if report and report.is_fruitful else claim.release)()
        raise
    except KeyboardInterrupt:
        claim.pause()
        raise
    (claim.finish if report.is_fruitful else claim.release)()
    done, skipped, failed, ignored = (report.counts[status] for status in Summary._fields[:4])
    return Summary(done, skipped, failed, ignored, path)


def _work(orders: list[Order], means: Means, claim: Claim, report: Report) -> None:
    count, memory = means.workers, means.memory
    workers = (
        Cluster(means.ray, count, memory) if means.ray else Local(count, memory, len(orders), orders[0].job.model_bytes)
    )
    with contextlib.closing(workers):
        for order, outcome in worked(orders, workers, means.max_pixels):
            claim.note(order.item, outcome)
            if outcome.fatal:
                with contextlib.suppress(UnholeError):
                    report.add(order.item, outcome)
                raise UnholeError(f"The run has stopped. {outcome.message} The same command resumes it.")
            report.add(order.item, outcome)


def layout_of(source: PathLike, masks: PathLike | None, destination: PathLike, limit: int, **choices: Any) -> Layout:
    """Checked as far as it can be without a listing. `choices` are the layout's other fields."""
    pictures, results, marks = Place.of(source), Place.of(destination), None if masks is None else Place.of(masks)
    for place in filter(None, (pictures, marks)):
        with explained(f"Cannot read {place.path}"):
            place.system.info(place.path)
    if marks and not marks.system.isdir(marks.path):  # or else every picture would fail in turn
        read_mask(marks, marks.path, limit)
    only = None if pictures.system.isdir(pictures.path) else pictures.name
    pictures = pictures.parent if only else pictures
    if results.name.lower().endswith(SUFFIXES) and not results.system.isdir(results.path):
        raise UnholeError(f"The results go into a folder, but {results.name} is the name of a picture.")
    layout = Layout(pictures, marks, results, only, **choices)
    originals.check_folders(layout)
    return layout
