"""The options of the commands that take a video."""

from typing import Annotated

from typer import Option

Start = Annotated[str | None, Option("--from", metavar="TIME", help="For a video: change nothing before, as 1:02.5.")]
End = Annotated[str | None, Option("--to", metavar="TIME", help="For a video: change nothing from then on.")]
Crf = Annotated[
    int | None, Option(min=0, max=51, help="For a video: lower is finer and larger.  [default: to suit the source]")
]
Lossless = Annotated[bool, Option("--lossless", help="For a video: encode it without loss.")]
