"""`unhole extend`."""

from typing import Annotated

from typer import Option

from unhole.cli import options as o
from unhole.cli.target import Target
from unhole.errors import UnholeError

Margin = Annotated[int, Option(min=0, help="Pixels to add on this side.")]


def extend(
    image: o.Image,
    output: o.Output,
    left: Margin = 0,
    top: Margin = 0,
    right: Margin = 0,
    bottom: Margin = 0,
    aspect: Annotated[
        str | None, Option(metavar="W:H", help="Add to both sides, or above and below, to reach it.")
    ] = None,
    method: o.Method = "auto",
    avoid: o.Avoid = None,
    seed: o.Seed = 0,
    overwrite: o.Overwrite = False,
    max_megapixels: o.Megapixels = 500,
    workers: o.Workers = None,
    ray: o.Ray = None,
    memory_mb: o.MemoryMB = None,
    report: o.Report = None,
) -> None:
    """Continue a picture past its borders."""
    if not any((left, top, right, bottom, aspect)):
        raise UnholeError("Say how far: give --left, --top, --right, --bottom or --aspect.")
    target = Target(image, output, overwrite, max_megapixels, workers, ray, memory_mb, report)
    target.run(
        "extend", left=left, top=top, right=right, bottom=bottom, aspect=aspect, method=method, avoid=avoid, seed=seed
    )
