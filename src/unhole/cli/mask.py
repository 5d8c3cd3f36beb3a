"""`unhole mask`."""

from unhole.cli import options as o
from unhole.cli.target import Target


def mask(
    image: o.Image,
    output: o.Output,
    find: o.Find = None,
    boxes: o.Boxes = None,
    within: o.Within = None,
    grow: o.Grow = 0,
    overwrite: o.Overwrite = False,
    max_megapixels: o.Megapixels = 500,
    workers: o.Workers = None,
    ray: o.Ray = None,
    memory_mb: o.MemoryMB = None,
    report: o.Report = None,
) -> None:
    """Write the mask that fill would use, to check and correct."""
    target = Target(image, output, overwrite, max_megapixels, workers, ray, memory_mb, report)
    target.run("mask", grow=grow, **o.search(find, boxes, within))
