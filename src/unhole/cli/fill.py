"""`unhole fill`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from unhole.cli import options as o
from unhole.cli.target import Target


def fill(
    image: o.Image,
    output: o.Output,
    mask: Annotated[
        str | None,
        Argument(
            metavar="MASK", help="White, or any paint on transparent, marks what to remove; or a folder of masks."
        ),
    ] = None,
    find: o.Find = None,
    boxes: o.Boxes = None,
    within: o.Within = None,
    method: o.Method = "auto",
    changes: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="One of the method's options, such as radius=5.")
    ] = None,
    library: o.Library = None,
    grow: o.Grow = 0,
    invert_mask: o.InvertMask = False,
    sketch: Annotated[Path | None, Option(help="Lines for edges inside the hole to follow.")] = None,
    edges: Annotated[Path | None, Option(help="An edited map from 'unhole edges', for edge-fsm to paint from.")] = None,
    avoid: o.Avoid = None,
    seed: o.Seed = 0,
    overwrite: o.Overwrite = False,
    max_megapixels: o.Megapixels = 500,
    workers: o.Workers = None,
    ray: o.Ray = None,
    memory_mb: o.MemoryMB = None,
    report: o.Report = None,
) -> None:
    """Remove what a mask marks, or what is found."""
    target = Target(image, output, overwrite, max_megapixels, workers, ray, memory_mb, report)
    own = o.settings(changes) | ({"library": library} if library else {})
    if changes:  # so that none is taken for an option of the command's
        from unhole.methods import registry

        registry.find(method, **own)
    marks = {"grow": grow, "invert_mask": invert_mask, "sketch": sketch, "edges": edges, "avoid": avoid}
    target.run("fill", mask, **marks | o.search(find, boxes, within) | {"method": method, "seed": seed} | own)
