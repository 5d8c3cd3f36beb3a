"""The calls that find a mask."""

from collections.abc import Sequence

import numpy as np

from unhole.api.docstrings import documented
from unhole.api.running import arguments_for, mask_for, on_file, picture_of, public
from unhole.detect.finders import Rectangle
from unhole.images import MAX_PIXELS
from unhole.images.masks import Labels
from unhole.jobs.find import Find
from unhole.jobs.marks import PathLike, Source


@public
@documented
def find_text(image: Source, *, channel_axis: int | None = -1) -> np.ndarray:
    """Mark captions, subtitles, date stamps and watermarks. This needs the `text` extra.

    Parameters
    ----------
    {picture}
    {channel_axis}

    Returns
    -------
    mask : (H, W) bool array
        True on the strokes, with their outlines and shadows.

    Examples
    --------
    >>> import numpy as np
    >>> import unhole
    >>> from PIL import Image, ImageDraw
    >>> image = Image.new("RGB", (320, 120), "teal")
    >>> ImageDraw.Draw(image).text((20, 40), "Lake Bled, 1998", font_size=32)
    >>> mask = unhole.find_text(image)
    >>> bool(mask[np.asarray(image)[..., 0] == 255].all()), bool(mask[:30].any())
    (True, False)
    """
    return find_mask(image, "text", channel_axis=channel_axis)


@public
@documented
def find_scratches(image: Source, *, channel_axis: int | None = -1) -> np.ndarray:
    """Mark cracks, scratches and specks, light or dark. A picture with no sure damage gets no marks.

    Parameters
    ----------
    {picture}
    {channel_axis}

    Returns
    -------
    mask : (H, W) bool array
        True on the damage.

    Examples
    --------
    >>> import unhole
    >>> mask = unhole.find_scratches("scan.tif")
    >>> mask.dtype, mask.ndim
    (dtype('bool'), 2)
    """
    return find_mask(image, "scratches", channel_axis=channel_axis)


@public
@documented
def find_mask(
    image: Source,
    find: str | Sequence[str] = (),
    *,
    mask: Source | None = None,
    boxes: Sequence[Rectangle] = (),
    within: Rectangle | None = None,
    shadows: bool = False,
    grow: int = 0,
    wrap: str | None = None,
    invert_mask: bool | None = None,
    label: Labels = (),
    avoid: Source | None = None,
    channel_axis: int | None = -1,
) -> np.ndarray:
    """The hole that `inpaint` would fill, given the same arguments.

    Parameters
    ----------
    {picture}
    {finding}
    {mask}
    {reading}
    {avoid}
    {channel_axis}

    Returns
    -------
    mask : (H, W) bool array
        True in the hole.

    Examples
    --------
    >>> import numpy as np
    >>> import unhole
    >>> depth = np.array([[1200, 0, 3, 1210]], np.uint16)
    >>> unhole.find_mask(depth, "value:0")
    array([[False,  True, False, False]])
    """
    job = Find(**arguments_for(Find, locals()))
    return job.marks(picture_of(image, channel_axis), mask_for(mask, image, channel_axis, MAX_PIXELS)).hole


@public
@documented
def mask_file(
    source: PathLike,
    destination: PathLike,
    find: str | Sequence[str] = (),
    *,
    mask: Source | None = None,
    boxes: Sequence[Rectangle] = (),
    within: Rectangle | None = None,
    shadows: bool = False,
    grow: int = 0,
    wrap: str | None = None,
    invert_mask: bool | None = None,
    label: Labels = (),
    avoid: Source | None = None,
    page: int | None = None,
    overwrite: bool = False,
    max_pixels: int = MAX_PIXELS,
) -> None:
    """`find_mask`, written as a picture that is white where the hole is.

    Parameters
    ----------
    {files}
    {finding}
    {mask}
    {reading}
    {avoid}
    {writing}

    Examples
    --------
    >>> import unhole
    >>> unhole.mask_file("scan.tif", "damage.png", "scratches", grow=1)
    """
    arguments = arguments_for(Find, locals())
    on_file(Find, arguments, source, mask, destination, page=page, overwrite=overwrite, max_pixels=max_pixels)
