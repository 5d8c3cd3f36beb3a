"""`unhole unblend`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from unhole.cli import options as o
from unhole.cli import video_options as v
from unhole.cli.target import Target, targeted
from unhole.parameters import Unblending
from unhole.runtime import devices

Overlay = Annotated[
    Path | None, Option(help="The mark, with alpha: a saved overlay or a logo.  [default: estimate it]")
]
SaveOverlay = Annotated[Path | None, Option(help="Keep the estimate in this PNG or TIFF file.")]


@targeted
@o.taking(Unblending)
def unblend(
    target: Target,
    overlay: Overlay = None,
    save_overlay: SaveOverlay = None,
    start: v.Start = None,
    end: v.End = None,
    crf: v.Crf = None,
    lossless: v.Lossless = False,
    **arguments: Any,
) -> None:
    """Undo a see-through logo in pictures or a video that you have the right to change."""
    from unhole.api.unblending import unblend_one, unblend_video

    arguments |= {"overlay": overlay, "save_overlay": save_overlay}
    devices.use(target.device)
    if settings := target.for_video(start, end, crf, lossless):
        unblend_video(target.image, target.output, settings, **arguments)
    elif target.is_folder() or target.save_masks:  # which is refused there
        target.run_folder("unblend", None, **arguments)
    else:
        unblend_one(target.image, target.output, **target.on_files(), **arguments)
