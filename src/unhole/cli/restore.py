"""`unhole restore`."""

from typing import Annotated

from typer import Option

from unhole.cli import options as o
from unhole.cli.target import Target


def restore(
    image: o.Image,
    output: o.Output,
    damage: Annotated[bool, Option(help="Fill scratches, cracks and dust.")] = True,
    denoise: Annotated[bool, Option(help="Reduce grain and noise.")] = True,
    fading: Annotated[bool, Option(help="Bring back black and white, and take out a colour cast.")] = True,
    mask: Annotated[str | None, Option(help="The damage, in place of what is found; or a folder of masks.")] = None,
    find: Annotated[str, Option(metavar="WHAT", help="What finds the damage; infrared suits film.")] = "scratches",
    avoid: o.Avoid = None,
    seed: o.Seed = 0,
    overwrite: o.Overwrite = False,
    max_megapixels: o.Megapixels = 500,
    workers: o.Workers = None,
    ray: o.Ray = None,
    memory_mb: o.MemoryMB = None,
    report: o.Report = None,
) -> None:
    """Repair an old photograph: damage, noise and fading."""
    target = Target(image, output, overwrite, max_megapixels, workers, ray, memory_mb, report)
    target.run("restore", mask, damage=damage, denoise=denoise, fading=fading, find=find, avoid=avoid, seed=seed)
