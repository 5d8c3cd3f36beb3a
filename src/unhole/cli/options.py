"""The arguments that several commands take."""

import ast
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

Image = Annotated[
    str, Argument(metavar="IMAGE", help="JPEG, PNG, TIFF, WebP, AVIF, BMP or HEIC; or a folder of them, or its URL.")
]
Output = Annotated[str, Option("--output", "-o", help="The result, whose suffix chooses the format; or a folder.")]
Method = Annotated[str, Option(help="A name from 'unhole methods', lama, migan, or an .onnx file.")]
Seed = Annotated[int, Option(help="Another seed gives another fill.")]
Grow = Annotated[int, Option(help="Widen the hole by this many pixels.")]
InvertMask = Annotated[bool, Option("--invert-mask", help="Black marks what to remove.")]
Avoid = Annotated[Path | None, Option(help="A mask of what must stay but never be copied from.")]
Library = Annotated[Path | None, Option(help="A folder of photographs, for scene-completion.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the output if it exists.")]
Megapixels = Annotated[int, Option(min=1, help="Refuse larger pictures.")]

Find = Annotated[
    list[str] | None, Option(metavar="WHAT", help="text, scratches, alpha, infrared or color:#RRGGBB; may be repeated.")
]
Boxes = Annotated[list[str] | None, Option("--box", metavar="X,Y,W,H", help="A rectangle to remove; may be repeated.")]
Within = Annotated[str | None, Option(metavar="X,Y,W,H", help="Find nothing outside this rectangle.")]

Workers = Annotated[int | None, Option(min=1, help="For a folder: pictures at once.  [default: one a core]")]
Ray = Annotated[str | None, Option(metavar="ADDRESS", help="For a folder: a Ray cluster to run on, or local.")]
MemoryMB = Annotated[int | None, Option(min=1, help="For a folder: the workers' memory.  [default: most that is free]")]
Report = Annotated[Path | None, Option(help="For a folder: the JSON Lines report.  [default: beside the results]")]


def search(find: list[str] | None, boxes: list[str] | None, within: str | None) -> dict[str, Any]:
    """As the library takes them."""
    rectangles = [_rectangle(box, "--box") for box in boxes or ()]
    return {"find": find or (), "boxes": rectangles, "within": within and _rectangle(within, "--within")}


def settings(changes: list[str] | None) -> dict[str, Any]:
    """What `--set` gives."""
    found = {}
    for change in changes or ():
        name, _, value = change.partition("=")
        try:
            found[name.replace("-", "_")] = ast.literal_eval(value.strip().capitalize())
        except (ValueError, SyntaxError) as error:
            problem = f"{change!r} is not NAME=VALUE, with a number, true or false."
            raise BadParameter(problem, param_hint="--set") from error
    return found


def _rectangle(text: str, option: str) -> tuple[int, ...]:
    try:
        x, y, width, height = map(int, text.split(","))
    except ValueError as error:
        raise BadParameter(f"{text!r} is not X,Y,WIDTH,HEIGHT in whole pixels.", param_hint=option) from error
    return x, y, width, height
