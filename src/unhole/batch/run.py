"""Run a job over a folder."""

import contextlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from unhole.batch.cluster import Cluster
from unhole.batch.listing import REPORT, Layout
from unhole.batch.local import Local
from unhole.batch.places import Place, explained
from unhole.batch.report import Report
from unhole.batch.resuming import Claim
from unhole.batch.schedule import worked
from unhole.batch.worker import Order, Outcome
from unhole.errors import UnholeError
from unhole.images import decode_picture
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


def run(job: Job, source: PathLike, masks: PathLike | None, destination: PathLike, means: Means) -> Summary:
    layout = _layout(source, masks, destination, job.makes_mask, means.max_pixels)
    items = list(layout.items())
    if all(item.verdict and item.verdict[0] == "ignored" for item in items):
        raise UnholeError(f"There are no pictures in {layout.source.path}.")
    claim = Claim(layout, job, means.overwrite)
    items = list(claim.judged(items))
    left = sum(item.verdict is None for item in items)
    path = Path(means.report or Path(layout.destination.path if layout.destination.is_local else "", REPORT))
    with contextlib.closing(Report(path, left, means.show)) as report:
        try:
            for item in items:
                if item.verdict:
                    report.add(item, Outcome(*item.verdict))
            if left:
                _work((Order(job, layout, i, 0, means.overwrite) for i in items if not i.verdict), left, means, report)
        except UnholeError:
            if not report.is_fruitful:
                claim.release()
            raise
    if report.is_fruitful:
        claim.finish()
    else:
        claim.release()
    done, skipped, failed, ignored = (report.counts[status] for status in Summary._fields[:4])
    return Summary(done, skipped, failed, ignored, path)


def _work(orders: Iterable[Order], count: int, means: Means, report: Report) -> None:
    workers = (
        Cluster(means.ray, means.workers, means.memory) if means.ray else Local(means.workers, means.memory, count)
    )
    with contextlib.closing(workers):
        for order, outcome in worked(orders, workers, means.max_pixels):
            if outcome.fatal:
                with contextlib.suppress(UnholeError):
                    report.add(order.item, outcome)
                raise UnholeError(f"The run has stopped. {outcome.message} The same command resumes it.")
            report.add(order.item, outcome)


def _layout(source: PathLike, masks: PathLike | None, destination: PathLike, makes_masks: bool, limit: int) -> Layout:
    pictures, results, marks = Place.of(source), Place.of(destination), None if masks is None else Place.of(masks)
    for place in filter(None, (pictures, marks)):
        with explained(f"Cannot read {place.path}"):
            place.system.info(place.path)
    if marks and not marks.system.isdir(marks.path):  # or else every picture would fail in turn
        with explained(f"Cannot read {marks.path}"), marks.system.open(marks.path) as file:
            decode_picture(file, marks.path, max_pixels=limit)
    only = None if pictures.system.isdir(pictures.path) else pictures.name
    pictures = pictures.parent if only else pictures
    if results.name.lower().endswith(SUFFIXES) and not results.system.isdir(results.path):
        raise UnholeError(f"The results go into a folder, but {results.name} is the name of a picture.")
    for given, what in ((pictures, "pictures"), (marks, "masks")):
        if given and given.identity == results.identity:
            raise UnholeError(f"The results would take the place of the {what}. Give another folder for them.")
    if not only and pictures.identity.startswith(results.identity.rstrip("/") + "/"):
        inner = pictures / pictures.identity[len(results.identity.rstrip("/")) + 1 :].partition("/")[0]
        if inner.system.exists(inner.path):
            raise UnholeError(f"The results from {inner.path} would lie among the pictures. Give another folder.")
    return Layout(pictures, marks, results, only, makes_masks)
