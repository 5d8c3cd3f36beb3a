"""The call that works through a folder."""

from typing import TYPE_CHECKING, Any

from unhole import checks
from unhole.api.running import public
from unhole.api.unblending import prepared, sampled
from unhole.errors import UnholeError
from unhole.images import MAX_PIXELS
from unhole.jobs import Job
from unhole.jobs.catalogue import JOBS
from unhole.jobs.marks import PathLike
from unhole.jobs.unblend import Unblend

if TYPE_CHECKING:
    from unhole.batch.run import Summary


@public
def process_folder(
    job: str,
    source: PathLike,
    destination: PathLike,
    masks: PathLike | None = None,
    *,
    page: int | None = None,
    ignore_unmasked: bool = False,
    save_masks: bool = False,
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

    Workers are new processes, so a script must make this call under ``if __name__ == "__main__":``.

    Parameters
    ----------
    job : {"fill", "mask", "restore", "colorize", "extend", "unblend"}
        What to do to each picture.
    source, destination : str or path-like
        The folders of the pictures and of the results. Each may be an fsspec URL.
    masks : str or path-like, optional
        For "fill" and "restore": one mask or COCO file for all, or a folder of masks named after their pictures. It
        may be a URL too.
    page : int, optional
        Work on this page of each file, counted from 1, and keep the others. By default, on every page.
    ignore_unmasked : bool, default False
        Count a picture that has no mask in `masks` as ignored, not as failed.
    save_masks : bool, default False
        For "fill" and "restore": keep each hole that is filled, as a PNG in ``unhole-masks`` beside the results.
    workers : int, optional
        Pictures worked on at once. By default, one a core; or one, if a GPU has been asked for.
    ray : str, optional
        The address of a Ray cluster, or "local".
    memory_mb : int, optional
        For the workers of one machine together. By default, most of what is free.
    overwrite : bool, default False
        Replace results that exist. Pictures and masks are never replaced.
    max_pixels : int, default 500 million
        Larger pictures fail.
    report : str or path-like, optional
        The JSON Lines file that tells of each picture. By default ``unhole-report.jsonl``, beside the results.
    progress : bool, default False
        Show a bar, and name each failure, on standard error.
    **options
        The keywords of the job's own call.

    Returns
    -------
    summary : named tuple
        How many files were ``done``, ``skipped`` as made by an earlier run, ``failed`` and ``ignored``, and the path
        of the ``report``.

    Raises
    ------
    UnholeError
        If the job cannot start, or the disk is full. A bad file only counts as failed.

    See Also
    --------
    inpaint_file, mask_file, restore_file, colorize_file, extend_file : The same jobs on one file.

    Examples
    --------
    >>> import pathlib, tempfile, unhole
    >>> from PIL import Image
    >>> with tempfile.TemporaryDirectory() as root:
    ...     scans, filled = pathlib.Path(root, "scans"), pathlib.Path(root, "filled")
    ...     scans.mkdir()
    ...     Image.linear_gradient("L").save(scans / "a.png")
    ...     for _ in range(2):
    ...         summary = unhole.process_folder("fill", scans, filled, boxes=[(40, 40, 20, 20)], method="telea")
    ...         print(summary.done, summary.skipped)
    1 0
    0 1
    """
    from unhole.batch.run import Means, layout_of, run

    jobs: dict[str, type[Job]] = JOBS | {"unblend": Unblend}
    if job not in jobs:
        raise UnholeError(f"There is no job {job!r}. Give one of {', '.join(jobs)}.{checks.nearest(str(job), jobs)}")
    files = [options.pop(name, None) for name in ("overlay", "save_overlay") if job == "unblend"]
    made = jobs[job].of(**options).saved_as(".jpg")  # what that changes, it changes only for a JPEG
    made.check(masked=masks is not None)
    checks.flag("save_masks", save_masks)
    if save_masks and job not in ("fill", "restore"):
        raise UnholeError(f"Only fill and restore have masks to save; {job} has none.")
    count, memory = checks.whole("workers", workers or 0), checks.whole("memory_mb", memory_mb or 0) << 20
    page = None if page is None else checks.whole("page", page, 1)
    choices = {"makes_masks": made.makes_mask, "page": page, "ignores_unmasked": ignore_unmasked}
    layout = layout_of(source, masks, destination, max_pixels, saves_masks=save_masks, **choices)
    if isinstance(made, Unblend):
        made = prepared(made, sampled(layout, max_pixels), *files, overwrite=overwrite)
    return run(made, layout, Means(count or None, ray, memory or None, max_pixels, overwrite, report, progress))
