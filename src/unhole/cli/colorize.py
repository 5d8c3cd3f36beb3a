"""`unhole colorize`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from unhole.cli import options as o
from unhole.cli.target import Target


def colorize(
    image: o.Image,
    output: o.Output,
    model: Annotated[Path | None, Option(help="An exported colour-net of your own.")] = None,
    avoid: o.Avoid = None,
    overwrite: o.Overwrite = False,
    max_megapixels: o.Megapixels = 500,
    workers: o.Workers = None,
    ray: o.Ray = None,
    memory_mb: o.MemoryMB = None,
    report: o.Report = None,
) -> None:
    """Give a grey or toned photograph plausible colours."""
    target = Target(image, output, overwrite, max_megapixels, workers, ray, memory_mb, report)
    target.run("colorize", model=model, avoid=avoid)
