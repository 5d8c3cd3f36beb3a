"""The calls that fill a hole."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from unhole import images
from unhole.api.running import AnyImage, on_file, on_image, picture_of
from unhole.detect.finders import Rectangle
from unhole.jobs.find import Find
from unhole.jobs.marks import PathLike, Source
from unhole.jobs.remove import Remove
from unhole.methods import registry


def inpaint(
    image: AnyImage,
    mask: Source | None = None,
    method: PathLike = "auto",
    *,
    find: str | Sequence[str] = (),
    boxes: Sequence[Rectangle] = (),
    within: Rectangle | None = None,
    grow: int = 0,
    sketch: Source | None = None,
    edges: Source | None = None,
    avoid: Source | None = None,
    seed: int = 0,
    invert_mask: bool = False,
    **options: Any,
) -> AnyImage:
    """Fill the part of an image that a mask marks, and change nothing else.

    Args:
        image: An H×W or H×W×C array of any numeric type, or a Pillow image. It is not changed.
        mask: True or white marks the hole. An array, a Pillow image or a path, as are `sketch` and `avoid`.
        method: A name from `list_methods()`, or the path of an exported `.onnx` file.
        find: What to add to the hole: `text`, `scratches`, `alpha`, `infrared` or `color:#ff00ff`, or several.
        boxes: Rectangles to add to the hole, each as x, y, width and height.
        within: A rectangle outside which nothing is found.
        grow: Widen the hole by this many pixels.
        sketch: Lines for edges inside the hole to follow.
        edges: An edited map from `repair_edges`, to paint from in place of the method's own.
        avoid: What must stay, but never be copied from.
        seed: Another seed gives another fill.
        invert_mask: Black marks the hole.
        **options: The method's own.

    Returns:
        A new image of the same kind, shape and type.

    Raises:
        UnholeError: For any bad input.
    """
    job = Remove(Find(find, boxes, within, grow, invert_mask, avoid), sketch, edges, method, seed, options)
    return on_image("inpaint", image, job, mask)


def inpaint_file(
    source: PathLike,
    mask: Source | None,
    destination: PathLike,
    method: PathLike = "auto",
    *,
    overwrite: bool = False,
    max_pixels: int = images.MAX_PIXELS,
    **options: Any,
) -> None:
    """`inpaint` from file to file, keeping depth, profile and metadata. Masks match the picture as displayed.

    The destination's suffix chooses its format. It is written atomically, and replaced only with `overwrite`.
    Files of more than `max_pixels` are refused before they are decoded.
    """
    on_file(source, mask, destination, lambda: Remove.of(method=method, **options), overwrite, max_pixels)


def repair_edges(
    image: Source, mask: Source, method: PathLike = "edge-fsm", *, grow: int = 0, invert_mask: bool = False
) -> np.ndarray:
    """The H×W boolean edge map that a method paints from: found round each hole, and repaired inside it.

    `image` may also be a path. Edit the map, and give it to `inpaint` as `edges`, with the same mask and method.
    """
    return Remove(Find(grow=grow, invert_mask=invert_mask), method=method).edge_map(picture_of(image), mask)


def list_methods() -> list[str]:
    """The names of the methods that can run now."""
    return list(registry.runnable())
