"""`unhole unblend`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from unhole.cli import options as o
from unhole.cli.target import Target, targeted
from unhole.parameters import Unblending
from unhole.runtime import devices

Overlay = Annotated[
    Path | None, Option(help="The mark, with alpha: a saved overlay or a logo.  [default: estimate it]")
]
SaveOverlay = Annotated[Path | None, Option(help="Keep the estimate in this PNG or TIFF file.")]


@targeted
@o.taking(Unblending)
def unblend(target: Target, overlay: Overlay = None, save_overlay: SaveOverlay = None, **arguments: Any) -> None:
    """Undo a see-through logo that pictures share, or that is tiled across one. Only for pictures you may change."""
    arguments |= {"overlay": overlay, "save_overlay": save_overlay}
    devices.use(target.device)
    if target.is_folder():
        target.run_folder("unblend", None, **arguments)
    else:
        from unhole.api.unblending import unblend_one

        unblend_one(target.image, target.output, **target.on_files(), **arguments)
