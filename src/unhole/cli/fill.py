"""`unhole fill`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import unhole


def fill(
    image: Annotated[Path, Argument(metavar="IMAGE", help="JPEG, PNG, TIFF, WebP, AVIF, BMP or HEIC.")],
    mask: Annotated[Path, Argument(metavar="MASK", help="White, or any paint on transparent, marks what to remove.")],
    output: Annotated[Path, Option("--output", "-o", help="The result; its suffix chooses the format.")],
    method: Annotated[str, Option(help="A name from 'unhole methods', or an exported .onnx file.")] = "auto",
    grow: Annotated[int, Option(help="Widen the hole by this many pixels.")] = 0,
    invert_mask: Annotated[bool, Option("--invert-mask", help="Black marks what to remove.")] = False,
    sketch: Annotated[Path | None, Option(help="Lines for edges inside the hole to follow.")] = None,
    edges: Annotated[Path | None, Option(help="An edited map from 'unhole edges', for edge-fsm to paint from.")] = None,
    avoid: Annotated[Path | None, Option(help="A mask of what must stay but never be copied from.")] = None,
    seed: Annotated[int, Option(help="Another seed gives another fill.")] = 0,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the output if it exists.")] = False,
    max_megapixels: Annotated[int, Option(min=1, help="Refuse larger files.")] = 500,
) -> None:
    """Fill the part of a picture that a mask marks."""
    unhole.inpaint_file(
        image,
        mask,
        output,
        method,
        grow=grow,
        sketch=sketch,
        edges=edges,
        avoid=avoid,
        seed=seed,
        invert_mask=invert_mask,
        overwrite=overwrite,
        max_pixels=max_megapixels * 10**6,
    )
