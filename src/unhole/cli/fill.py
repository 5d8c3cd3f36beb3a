"""`unhole fill`."""

from typing import Annotated, Any

from typer import Option

from unhole.cli import options as o
from unhole.cli import video_options as v
from unhole.cli.target import Target, targeted
from unhole.parameters import Finding, Removing

Track = Annotated[bool, Option("--track", help="For a video: follow what is marked in the first frame.")]


@targeted
@o.taking(Finding, Removing)
def fill(
    target: Target,
    mask: o.MaskPath = None,
    changes: o.Changes = None,
    library: o.Library = None,
    track: Track = False,
    start: v.Start = None,
    end: v.End = None,
    crf: v.Crf = None,
    lossless: v.Lossless = False,
    **arguments: Any,
) -> None:
    """Remove what a mask marks, or what is found, from a picture or a video."""
    arguments["options"] = o.settings(changes) | ({"library": library} if library else {})
    if settings := target.for_video(start, end, crf, lossless, track=track):
        from unhole.api.video import on_video
        from unhole.jobs.remove import Remove

        on_video(Remove.of(**arguments), target.image, mask, target.output, settings, track=track)
    else:
        target.run("fill", mask, **arguments)
