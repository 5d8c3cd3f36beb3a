"""`unhole edges`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from unhole.cli import options as o
from unhole.parameters import Finding


@o.taking(Finding, only=("grow", "invert_mask", "label"))
def edges(
    image: Annotated[Path, Argument(metavar="IMAGE", help="As for fill.")],
    mask: Annotated[Path, Argument(metavar="MASK", help="As for fill.")],
    output: Annotated[Path, Option("--output", "-o", help="The edge map: white lines on black.")],
    method: Annotated[str, Option(help="edge-fsm, or an exported network that repairs edges.")] = "edge-fsm",
    overwrite: o.Overwrite = False,
    **arguments: Any,
) -> None:
    """Write the repaired edge map, to edit and give to fill --edges."""
    import unhole
    from unhole import images

    images.check_destination(None, output, overwrite=overwrite)
    lines = unhole.repair_edges(image, mask, method, **arguments)
    picture = images.from_array(lines.astype("uint8") * 255)
    images.write_picture(picture, picture.pixels, lines, output, overwrite=overwrite)
