"""The call that works through a folder."""

from typing import TYPE_CHECKING, Any

from unhole.checks import whole
from unhole.errors import UnholeError
from unhole.images import MAX_PIXELS
from unhole.jobs.catalogue import JOBS
from unhole.jobs.marks import PathLike

if TYPE_CHECKING:
    from unhole.batch.run import Summary


def process_folder(
    job: str,
    source: PathLike,
    destination: PathLike,
    masks: PathLike | None = None,
    *,
    workers: int | None = None,
    ray: str | None = None,
    memory_mb: int | None = None,
    overwrite: bool = False,
    max_pixels: int = MAX_PIXELS,
    report: PathLike | None = None,
    progress: bool = False,
    **options: Any,
) -> "Summary":
    """Do one job to every picture below a folder, keeping names and formats. The same call again does what is left.

    Workers are new processes, so a script must make this call under `if __name__ == "__main__":`.

    Args:
        job: `fill`, `mask`, `restore`, `colorize` or `extend`.
        source: A folder, or an fsspec URL; as are `destination` and `masks`.
        masks: For `fill` and `restore`: one mask for all, or a folder of masks named after their pictures.
        workers: Pictures worked on at once; by default, one a core.
        ray: The address of a Ray cluster, or `local`.
        memory_mb: For the workers of one machine; by default, most of what is free.
        overwrite: Replace results that exist.
        max_pixels: Larger pictures fail.
        report: The JSON Lines file; by default `unhole-report.jsonl`, beside the results.
        progress: Show a bar, and name each failure, on standard error.
        **options: As for the job's own call.

    Returns:
        How many files were `done`, `skipped`, `failed` and `ignored`, and the path of the `report`.

    Raises:
        UnholeError: If the job cannot start, or the disk is full. A bad file only counts as `failed`.
    """
    from unhole.batch.run import Means, run

    if job not in JOBS:
        raise UnholeError(f"There is no job {job!r}. Give one of {', '.join(JOBS)}.")
    made = JOBS[job].of(**options | ({"on_blocks": True} if job == "extend" else {}))
    made.check(masked=masks is not None)
    count, memory = whole("workers", workers or 0), whole("memory_mb", memory_mb or 0) << 20
    means = Means(count or None, ray, memory or None, max_pixels, overwrite, report, progress)
    return run(made, source, masks, destination, means)
