"""The calls that restore, colourise and extend. Each `_file` call reads and writes as `inpaint_file` does."""

from pathlib import Path
from typing import Any

from unhole import images
from unhole.api.running import AnyImage, on_file, on_image
from unhole.images.formats import JPEG
from unhole.jobs.colorize import Colorize
from unhole.jobs.extend import Aspect, Extend
from unhole.jobs.marks import PathLike, Source
from unhole.jobs.restore import Restore


def restore(
    image: AnyImage,
    mask: Source | None = None,
    *,
    damage: bool = True,
    denoise: bool = True,
    fading: bool = True,
    find: str = "scratches",
    avoid: Source | None = None,
    seed: int = 0,
) -> AnyImage:
    """Repair an old photograph. A step that finds nothing to do changes nothing.

    Args:
        image: An array or a Pillow image, as for `inpaint`.
        mask: The damage, in place of what would be found.
        damage: Fill scratches, cracks and dust.
        denoise: Reduce grain and noise.
        fading: Bring back black and white, and take out a colour cast.
        find: What finds the damage, as for `inpaint`; `infrared` suits film scans.
        seed: Another seed gives another fill.
    """
    return on_image("restore", image, Restore(damage, denoise, fading, find, seed, avoid), mask)


def restore_file(
    source: PathLike,
    destination: PathLike,
    mask: Source | None = None,
    *,
    overwrite: bool = False,
    max_pixels: int = images.MAX_PIXELS,
    **options: Any,
) -> None:
    """`restore` from file to file."""
    on_file(source, mask, destination, lambda: Restore(**options), overwrite, max_pixels)


def colorize(image: AnyImage, *, model: PathLike | None = None, avoid: Source | None = None) -> AnyImage:
    """Give a grey or toned photograph plausible colours. Its brightness stays as it is; grey comes back as RGB.

    `model` is the path of an exported colouriser of your own.
    """
    return on_image("colorize", image, Colorize(model, avoid))


def colorize_file(
    source: PathLike,
    destination: PathLike,
    *,
    model: PathLike | None = None,
    avoid: Source | None = None,
    overwrite: bool = False,
    max_pixels: int = images.MAX_PIXELS,
) -> None:
    """`colorize` from file to file."""
    on_file(source, None, destination, lambda: Colorize(model, avoid), overwrite, max_pixels)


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
    max_pixels: int = images.MAX_PIXELS,
) -> AnyImage:
    """Continue an image past its borders, by so many pixels a side, or evenly to an `aspect` such as "16:9".

    The original pixels are unchanged. A result of more than `max_pixels` is refused.
    """
    return on_image(
        "extend", image, Extend(left, top, right, bottom, aspect, method, seed, avoid=avoid), None, max_pixels
    )


def extend_file(
    source: PathLike,
    destination: PathLike,
    *,
    overwrite: bool = False,
    max_pixels: int = images.MAX_PIXELS,
    **options: Any,
) -> None:
    """`extend` from file to file. From JPEG to JPEG, an aspect is reached a little off centre, to keep the blocks."""
    on_blocks = Path(destination).suffix.lower() in JPEG.suffixes
    on_file(source, None, destination, lambda: Extend(**options, on_blocks=on_blocks), overwrite, max_pixels)
