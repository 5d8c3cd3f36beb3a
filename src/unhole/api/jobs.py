"""The calls that restore, colourise and extend."""

from typing import Any

from unhole.api.docstrings import documented
from unhole.api.running import AnyImage, arguments_for, on_file, on_image, public
from unhole.images import MAX_PIXELS
from unhole.images.masks import Labels
from unhole.jobs.colorize import Colorize
from unhole.jobs.extend import Aspect, Extend
from unhole.jobs.marks import PathLike, Source
from unhole.jobs.restore import Restore


@public
@documented
def restore(
    image: AnyImage,
    mask: Source | None = None,
    *,
    damage: bool = True,
    denoise: bool = True,
    fading: bool = True,
    find: str = "scratches",
    sensitivity: str = "normal",
    invert_mask: bool | None = None,
    label: Labels = (),
    avoid: Source | None = None,
    seed: int = 0,
    channel_axis: int | None = -1,
) -> AnyImage:
    """Repair an old photograph. A step that finds nothing to do changes nothing.

    Parameters
    ----------
    {image}
    {steps}
    {reading}
    {avoid}
    {seed}
    {channel_axis}

    Returns
    -------
    restored : array or PIL.Image.Image
        A new image of the same kind, shape and type.

    References
    ----------
    .. [1] G. Yu and G. Sapiro, "DCT Image Denoising: a Simple and Effective Image Denoising Algorithm", Image
           Processing On Line 1, 2011.

    Examples
    --------
    >>> import numpy as np
    >>> import unhole
    >>> faded = np.tile(np.linspace(90, 170, 64).astype(np.uint8), (64, 1))
    >>> int(np.ptp(faded)), int(np.ptp(unhole.restore(faded, damage=False)))
    (80, 200)
    """
    return on_image("restore", Restore(**arguments_for(Restore, locals())), image, mask, channel_axis)


@public
@documented
def restore_file(
    source: PathLike,
    destination: PathLike,
    mask: Source | None = None,
    *,
    damage: bool = True,
    denoise: bool = True,
    fading: bool = True,
    find: str = "scratches",
    sensitivity: str = "normal",
    invert_mask: bool | None = None,
    label: Labels = (),
    avoid: Source | None = None,
    seed: int = 0,
    page: int | None = None,
    overwrite: bool = False,
    max_pixels: int = MAX_PIXELS,
) -> None:
    """`restore` from file to file, keeping depth, profile and metadata.

    Parameters
    ----------
    {files}
    {steps}
    {reading}
    {avoid}
    {seed}
    {writing}

    Examples
    --------
    >>> import unhole
    >>> unhole.restore_file("scan.tif", "restored.tif", denoise=False)
    """
    arguments = arguments_for(Restore, locals())
    on_file(Restore, arguments, source, mask, destination, page=page, overwrite=overwrite, max_pixels=max_pixels)


@public
@documented
def colorize(
    image: AnyImage,
    *,
    model: PathLike | None = None,
    hints: Source | None = None,
    avoid: Source | None = None,
    channel_axis: int | None = -1,
) -> AnyImage:
    """Give a grey or toned photograph plausible colours. Its brightness stays as it is.

    Parameters
    ----------
    {image}
    {model}
    {avoid}
    {channel_axis}

    Returns
    -------
    coloured : array or PIL.Image.Image
        A new image of the same kind and type. Grey comes back as RGB.

    Notes
    -----
    A network sees the picture small. Its colours are fitted to the full picture's edges with a guided filter [1]_.

    References
    ----------
    .. [1] K. He, J. Sun and X. Tang, "Guided Image Filtering", European Conference on Computer Vision, 2010.

    Examples
    --------
    >>> import numpy as np
    >>> import unhole
    >>> unhole.colorize(np.full((48, 64), 128, np.uint8)).shape
    (48, 64, 3)
    """
    return on_image("colorize", Colorize(**arguments_for(Colorize, locals())), image, None, channel_axis)


@public
@documented
def colorize_file(
    source: PathLike,
    destination: PathLike,
    *,
    model: PathLike | None = None,
    hints: Source | None = None,
    avoid: Source | None = None,
    page: int | None = None,
    overwrite: bool = False,
    max_pixels: int = MAX_PIXELS,
) -> None:
    """`colorize` from file to file, keeping depth, profile and metadata.

    Parameters
    ----------
    {files}
    {model}
    {avoid}
    {writing}

    Examples
    --------
    >>> import unhole
    >>> unhole.colorize_file("scan.tif", "colour.tif")
    """
    arguments = arguments_for(Colorize, locals())
    on_file(Colorize, arguments, source, None, destination, page=page, overwrite=overwrite, max_pixels=max_pixels)


@public
@documented
def extend(
    image: AnyImage,
    left: int = 0,
    top: int = 0,
    right: int = 0,
    bottom: int = 0,
    *,
    aspect: Aspect | None = None,
    method: PathLike = "auto",
    avoid: Source | None = None,
    seed: int = 0,
    channel_axis: int | None = -1,
    max_pixels: int = MAX_PIXELS,
    **options: Any,
) -> AnyImage:
    """Continue an image past its borders.

    Parameters
    ----------
    {image}
    {margins}
    {method}
    {avoid}
    {seed}
    {channel_axis}
    max_pixels : int, optional
        A larger result is refused.
    {options}

    Returns
    -------
    extended : array or PIL.Image.Image
        A new image of the same kind and type, in which the original pixels are unchanged.

    Examples
    --------
    >>> import numpy as np
    >>> import unhole
    >>> unhole.extend(np.full((90, 120, 3), 0.5), aspect="16:9").shape
    (90, 160, 3)
    """
    return on_image("extend", Extend(**arguments_for(Extend, locals())), image, None, channel_axis, max_pixels)


@public
@documented
def extend_file(
    source: PathLike,
    destination: PathLike,
    *,
    left: int = 0,
    top: int = 0,
    right: int = 0,
    bottom: int = 0,
    aspect: Aspect | None = None,
    method: PathLike = "auto",
    avoid: Source | None = None,
    seed: int = 0,
    page: int | None = None,
    overwrite: bool = False,
    max_pixels: int = MAX_PIXELS,
    **options: Any,
) -> None:
    """`extend` from file to file. From JPEG to JPEG, an aspect is reached a little off centre, to keep the blocks.

    Parameters
    ----------
    {files}
    {margins}
    {method}
    {avoid}
    {seed}
    {writing}
    {options}

    Examples
    --------
    >>> import unhole
    >>> unhole.extend_file("photo.jpg", "wide.jpg", aspect="16:9")
    """
    arguments = arguments_for(Extend, locals())
    on_file(Extend, arguments, source, None, destination, page=page, overwrite=overwrite, max_pixels=max_pixels)
