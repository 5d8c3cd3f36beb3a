"""The calls that fill a hole."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from unhole.api.docstrings import documented
from unhole.api.running import AnyImage, arguments_for, mask_for, on_file, on_image, picture_of, public
from unhole.api.video import on_video
from unhole.detect.finders import Rectangle
from unhole.images import MAX_PIXELS
from unhole.images.masks import Labels
from unhole.jobs.find import Find
from unhole.jobs.marks import PathLike, Source
from unhole.jobs.remove import Remove
from unhole.methods import registry
from unhole.video import Writing, is_moving


@public
@documented
def inpaint(
    image: AnyImage,
    mask: Source | None = None,
    method: PathLike = "auto",
    *,
    find: str | Sequence[str] = (),
    boxes: Sequence[Rectangle] = (),
    within: Rectangle | None = None,
    shadows: bool = False,
    grow: int = 0,
    wrap: str | None = None,
    invert_mask: bool | None = None,
    label: Labels = (),
    avoid: Source | None = None,
    sketch: Source | None = None,
    edges: Source | None = None,
    seed: int = 0,
    channel_axis: int | None = -1,
    **options: Any,
) -> AnyImage:
    """Fill the part of an image that a mask marks, and change nothing else.

    Parameters
    ----------
    {image}
    {mask}
    {method}
    {finding}
    {reading}
    {avoid}
    {guides}
    {seed}
    {channel_axis}
    {options}

    Returns
    -------
    filled : array or PIL.Image.Image
        A new image of the same kind, shape and type.

    Raises
    ------
    UnholeError
        For any bad input. It is a `ValueError`.

    Warns
    -----
    UnholeWarning
        If the hole is empty, or covers over 90% of the image.

    See Also
    --------
    inpaint_file, find_mask, list_methods

    Notes
    -----
    Pixels under the mask never influence the fill. The default method draws the structure with a small network, and
    copies the detail from the picture by patch matching [1]_ [2]_. `unhole methods` names the paper of each other one.

    References
    ----------
    .. [1] C. Barnes, E. Shechtman, A. Finkelstein and D. Goldman, "PatchMatch: A Randomized Correspondence Algorithm
           for Structural Image Editing", ACM Transactions on Graphics 28(3), 2009.
    .. [2] A. Newson, A. Almansa, Y. Gousseau and P. Pérez, "Non-Local Patch-Based Image Inpainting", Image Processing
           On Line 7, 2017.

    Examples
    --------
    >>> import numpy as np
    >>> import unhole
    >>> image = np.full((64, 64, 3), 200, np.uint8)
    >>> image[20:40, 20:40] = 0
    >>> filled = unhole.inpaint(image, image[..., 0] == 0)
    >>> filled[30, 30].tolist()
    [200, 200, 200]

    A gap in measurements:

    >>> heights = np.array([[510.0, 520.0, np.nan, 540.0, 550.0]])
    >>> unhole.inpaint(heights, np.isnan(heights), "harmonic").round()
    array([[510., 520., 530., 540., 550.]])
    """
    return on_image("inpaint", Remove.of(**arguments_for(Remove, locals())), image, mask, channel_axis)


@public
@documented
def inpaint_file(
    source: PathLike,
    mask: Source | None,
    destination: PathLike,
    method: PathLike = "auto",
    *,
    find: str | Sequence[str] = (),
    boxes: Sequence[Rectangle] = (),
    within: Rectangle | None = None,
    shadows: bool = False,
    grow: int = 0,
    wrap: str | None = None,
    invert_mask: bool | None = None,
    label: Labels = (),
    avoid: Source | None = None,
    sketch: Source | None = None,
    edges: Source | None = None,
    seed: int = 0,
    page: int | None = None,
    overwrite: bool = False,
    max_pixels: int = MAX_PIXELS,
    **options: Any,
) -> None:
    """`inpaint` from file to file, keeping depth, profile and metadata. A video goes as by `inpaint_video`.

    Parameters
    ----------
    {files}
    {mask}
    {method}
    {finding}
    {reading}
    {avoid}
    {guides}
    {seed}
    {writing}
    {options}

    Examples
    --------
    >>> import unhole
    >>> unhole.inpaint_file("photo.jpg", "mask.png", "filled.jpg", grow=2)
    """
    arguments = arguments_for(Remove, locals())
    if page is None and is_moving(source):
        settings = Writing(overwrite=overwrite, max_pixels=max_pixels)
        on_video(Remove.of(**arguments), source, mask, destination, settings, track=False)
    else:
        on_file(Remove, arguments, source, mask, destination, page=page, overwrite=overwrite, max_pixels=max_pixels)


@public
@documented
def repair_edges(
    image: Source,
    mask: Source,
    method: PathLike = "edge-fsm",
    *,
    grow: int = 0,
    invert_mask: bool | None = None,
    label: Labels = (),
    channel_axis: int | None = -1,
) -> np.ndarray:
    """The edge map that a method paints from: found round each hole, and repaired inside it.

    Parameters
    ----------
    {picture}
    {mask}
    method : str or path, optional
        ``"edge-fsm"``, or the path of an exported network that repairs edges.
    grow : int, optional
        Widen the hole by this many pixels.
    {reading}
    {channel_axis}

    Returns
    -------
    edges : (H, W) bool array
        Edit it, and give it to `inpaint` as `edges`, with the same mask and method.

    Examples
    --------
    >>> import unhole
    >>> edges = unhole.repair_edges("photo.jpg", "mask.png")
    >>> edges[100, :] = True
    >>> unhole.inpaint_file("photo.jpg", "mask.png", "redrawn.jpg", "edge-fsm", edges=edges)
    """
    job = Remove(Find(grow=grow, invert_mask=invert_mask, label=label), method=method)
    return job.edge_map(picture_of(image, channel_axis), mask_for(mask, image, channel_axis, MAX_PIXELS))


@public
def list_methods() -> list[str]:
    """The methods that can run now, with no download, training or option.

    Returns
    -------
    names : list of str
        Each can be given to `inpaint` as `method`.

    Examples
    --------
    >>> import unhole
    >>> unhole.list_methods()[0]
    'auto'
    """
    return list(registry.runnable())
