"""The public calls."""

import os
import warnings
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from PIL import Image

from unhole import images
from unhole.errors import UnholeError, UnholeWarning
from unhole.geometry import grow_round
from unhole.methods import registry
from unhole.methods.base import Method
from unhole.pipeline.fill import Marks, fill

PathLike = str | os.PathLike[str]
Mask = np.ndarray | Image.Image | PathLike
AnyImage = TypeVar("AnyImage", np.ndarray, Image.Image)
NEARLY_FULL = 0.9


def inpaint(
    image: AnyImage,
    mask: Mask,
    method: PathLike = "auto",
    *,
    grow: int = 0,
    sketch: Mask | None = None,
    edges: Mask | None = None,
    avoid: Mask | None = None,
    seed: int = 0,
    invert_mask: bool = False,
    **options: Any,
) -> AnyImage:
    """Fill the part of an image that a mask marks, and change nothing else.

    Args:
        image: An H×W or H×W×C array of any numeric type, or a Pillow image. It is not changed.
        mask: True or white marks the hole. An array, a Pillow image or a path, as are `sketch` and `avoid`.
        method: A name from `list_methods()`, or the path of an exported `.onnx` file.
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
    if isinstance(image, str | os.PathLike):
        raise UnholeError("inpaint takes an array or a Pillow image; for a file, call inpaint_file.")
    picture = _picture(image)
    marks = read_marks(picture, mask, sketch, avoid, grow, invert_mask, images.MAX_PIXELS, edges)
    filled = fill_picture(picture, marks, registry.find(method, **options), seed)
    if isinstance(image, Image.Image):
        return images.to_pillow(image, filled, marks.hole)
    return filled.reshape(np.shape(image)).astype(np.asarray(image).dtype, copy=False)


def inpaint_file(
    source: PathLike,
    mask: Mask,
    destination: PathLike,
    method: PathLike = "auto",
    *,
    grow: int = 0,
    sketch: Mask | None = None,
    edges: Mask | None = None,
    avoid: Mask | None = None,
    seed: int = 0,
    invert_mask: bool = False,
    overwrite: bool = False,
    max_pixels: int = images.MAX_PIXELS,
    **options: Any,
) -> None:
    """`inpaint` from file to file, keeping depth, profile and metadata. Masks match the picture as displayed.

    The destination's suffix chooses its format. It is written atomically, and replaced only with `overwrite`.
    Files of more than `max_pixels` are refused before they are decoded.
    """
    images.check_destination(None, destination, overwrite=overwrite)
    with ThreadPoolExecutor(1) as pool:
        chosen = pool.submit(registry.find, method, **options)  # a network loads while the files are decoded
        picture = images.read_picture(source, max_pixels=max_pixels)
        images.check_destination(picture, destination, overwrite=overwrite)
        marks = read_marks(picture, mask, sketch, avoid, grow, invert_mask, max_pixels, edges)
    filled = fill_picture(picture, marks, chosen.result(), seed)
    images.write_picture(picture, filled, marks.hole, destination, overwrite=overwrite)


def repair_edges(
    image: Mask, mask: Mask, method: PathLike = "edge-fsm", *, grow: int = 0, invert_mask: bool = False
) -> np.ndarray:
    """The H×W boolean edge map that a method paints from: found round each hole, and repaired inside it.

    `image` may also be a path. Edit the map, and give it to `inpaint` as `edges`, with the same mask and method.
    """
    picture = _picture(image)
    marks = read_marks(picture, mask, None, None, grow, invert_mask, images.MAX_PIXELS)
    fill_picture(picture, marks, registry.find(method), 0, edges := np.zeros_like(marks.hole))
    return edges


def list_methods() -> list[str]:
    """The names of the methods that can run now. Not `scene-completion`, which needs a `library`."""
    return [name for name, (traits, _) in registry.METHODS.items() if traits.needs is None]


def read_marks(
    picture: images.Picture,
    mask: Mask,
    sketch: Mask | None,
    avoid: Mask | None,
    grow: int,
    invert: bool,
    max_pixels: int,
    edges: Mask | None = None,
) -> Marks:
    """The user's masks as booleans of the picture's size, with the hole grown."""
    shape = picture.pixels.shape[:2]
    hole = images.read_mask(mask, shape, invert=invert, max_pixels=max_pixels)
    if edges is not None and sketch is not None:
        raise UnholeError("Give a sketch or an edge map, not both: draw the sketch's lines on the map.")
    drawn = (sketch, "sketch") if edges is None else (edges, "edge map")
    lines, barred = (
        None if source is None else images.read_mask(source, shape, name=name, max_pixels=max_pixels)
        for source, name in (drawn, (avoid, "avoid mask"))
    )
    if grow := _whole("grow", grow):
        grown = grow_round(hole, grow)
        hole = grown if barred is None else hole | grown & ~barred
    return Marks(hole, lines, barred, redraw=edges is not None)


def fill_picture(
    picture: images.Picture, marks: Marks, method: Method, seed: int, edges: np.ndarray | None = None
) -> np.ndarray:
    """A filled copy of the picture's pixels. Every interface comes through here, and so gives the same result."""
    seed = _whole("seed", seed)
    if (marks.redraw or edges is not None) and not method.traits.edges:
        raise UnholeError(f"{method.traits.name} has no edge map; the method edge-fsm has.")
    if marks.sketch is not None and not method.traits.sketch:
        raise UnholeError(f"{method.traits.name} cannot follow a sketch; auto can.")
    share = np.count_nonzero(marks.hole) / marks.hole.size
    if share == 0:
        warnings.warn("The mask is empty, so the picture is unchanged.", UnholeWarning, stacklevel=3)
        return picture.pixels.copy()
    if share == 1:
        raise UnholeError("The mask covers the whole picture, so there is nothing to fill from.")
    if share > NEARLY_FULL:
        advice = "White marks what is removed; if you meant black, invert the mask."
        warnings.warn(f"The mask covers {share:.1%} of the picture. {advice}", UnholeWarning, stacklevel=3)
    return fill(picture, marks, method, seed, edges)


def _picture(image: Mask) -> images.Picture:
    if isinstance(image, str | os.PathLike):
        return images.read_picture(image)
    return images.from_pillow(image) if isinstance(image, Image.Image) else images.from_array(image)


def _whole(name: str, value: int) -> int:
    if not isinstance(value, int | np.integer) or value < 0:
        raise UnholeError(f"{name} must be a whole number, 0 or more, not {value!r}.")
    return int(value)
