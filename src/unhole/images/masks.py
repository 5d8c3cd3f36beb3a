"""Read a mask, however it was made."""

import os
from typing import TYPE_CHECKING

import numpy as np

from unhole.errors import UnholeError
from unhole.images.codings import white
from unhole.images.files import read_picture
from unhole.images.memory import from_array, from_pillow
from unhole.images.picture import COLOUR_CHANNELS, MAX_PIXELS, Picture

if TYPE_CHECKING:
    from PIL.Image import Image

NOISE = 32  # of 255: anything fainter is a stroke only in a mask that has no noise
CELL = 8  # pixels: the side of a JPEG block, within which an edge rings


def read_mask(
    mask: "str | os.PathLike[str] | np.ndarray | Image | Picture",
    shape: tuple[int, int],
    *,
    name: str = "mask",
    invert: bool = False,
    max_pixels: int = MAX_PIXELS,
) -> np.ndarray:
    """The H×W boolean array that a file, array or Pillow image marks, scaled to `shape`.

    Strokes are what is brighter than the background, or what is painted on a transparent one.
    """
    if isinstance(mask, np.ndarray) and mask.dtype == bool and mask.ndim == 3 and mask.size:
        partial = ~mask.all((0, 1))  # a band that is all true is an opaque alpha, or white under a clear one
        mask = np.logical_or.reduce(mask[..., partial], 2) if partial.any() else mask[..., 0]
    if isinstance(mask, np.ndarray) and mask.dtype == bool and mask.shape == tuple(shape):
        return np.ascontiguousarray(~mask if invert else mask)
    if isinstance(mask, Picture):
        picture = mask
    elif isinstance(mask, str | os.PathLike):
        picture = read_picture(mask, max_pixels=max_pixels)
    elif hasattr(mask, "getbands"):
        picture = from_pillow(mask)  # type: ignore[arg-type]
    else:
        picture = from_array(mask, name=name)
    return mask_of(picture, shape, name=name, invert=invert)


def mask_of(picture: Picture, shape: tuple[int, int], *, name: str = "mask", invert: bool = False) -> np.ndarray:
    """`read_mask`, for a picture that has been decoded."""
    _check_aspect(picture.pixels.shape[:2], shape, name)
    marked = _strokes(_paint(picture, name, invert), picture.lossless)
    return np.ascontiguousarray(_scaled(~marked if invert else marked, shape))


def _check_aspect(given: tuple[int, ...], wanted: tuple[int, int], name: str) -> None:
    def scales(h: int, w: int) -> bool:
        return (h == height) == (w == width) and abs(h * width - w * height) < max(h, w, height, width)

    height, width = wanted
    if not scales(*given):
        hint = "; it seems to be turned on its side" if scales(*given[::-1]) else ""
        raise UnholeError(
            f"The {name} is {given[1]}×{given[0]} pixels and the picture, as displayed, is {width}×{height}. "
            f"They must have the same size or the same aspect ratio{hint}."
        )


def _scaled(marked: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Enlarge to the nearest pixel, or reduce so that any marked pixel marks the one it falls in."""
    for axis in (1, 0):
        step = marked.shape[axis] / shape[axis]
        if step < 1:
            marked = marked.take(((np.arange(shape[axis]) + 0.5) * step).astype(int), axis)
        elif step > 1:
            marked = np.logical_or.reduceat(marked, (np.arange(shape[axis]) * step + 0.5).astype(int), axis)
    return marked


def _paint(picture: Picture, name: str, invert: bool) -> np.ndarray:
    """How strongly each pixel is painted, in the picture's own type."""
    pixels = picture.pixels
    if picture.colour == "data":
        raise UnholeError(f"The {name} is neither grey nor colour: it has {pixels.shape[2]} channels of other data.")
    if pixels.dtype.kind == "f" and not np.isfinite(pixels).all():
        raise UnholeError(f"The {name} holds NaN or infinite values.")
    colours = COLOUR_CHANNELS[picture.colour]
    planes = [pixels[..., channel] for channel in range(colours)]
    if picture.colour == "cmyk":
        planes = [white(pixels.dtype) - np.maximum(ink, planes[3]) for ink in planes[:3]]
    brightest = planes[0] if len(planes) == 1 else np.maximum(np.maximum(planes[0], planes[1]), planes[2])

    # A plain array of signed or float numbers may hold alpha from 0 to 255, which counts for a mask.
    channel = colours if picture.format is None and pixels.shape[2] > colours else picture.alpha
    alpha = None if channel is None else pixels[..., channel]
    if alpha is not None and alpha.min() < 0.9 * alpha.max():
        opaque = alpha > alpha.max() / 2
        if opaque.mean() > 0.5:
            shown = _to_bytes(brightest[opaque])
            if _is_photograph(shown):
                if not invert:
                    raise UnholeError(
                        f"The {name} is a photograph with a transparent part, and it is the opaque part that counts. "
                        "Invert it to mark the transparent part."
                    )
            elif np.median(shown) < NOISE and shown.max() > 2 * NOISE:  # strokes on black, with a clear margin
                return brightest * opaque
        return alpha
    if alpha is not None and not alpha.any():
        return brightest if brightest.min() < brightest.max() else alpha
    if len(planes) == 3 and not (np.array_equal(planes[0], planes[1]) and np.array_equal(planes[0], planes[2])):
        levels = _to_bytes(brightest)
        if _is_photograph(levels):
            raise UnholeError(f"The {name} looks like a photograph. Paint it on a black or transparent background.")
        darkest = np.minimum(np.minimum(planes[0], planes[1]), planes[2])
        coloured = levels > np.add(_to_bytes(darkest), 2 * NOISE, dtype=np.uint16)
        if coloured.any() and np.mean((levels > NOISE) & ~coloured) > 0.5:
            return brightest - darkest  # colour on white, or on a page
    return brightest


def _is_photograph(levels: np.ndarray) -> bool:
    """Paint has a few levels of brightness; a photograph has many, each rare."""
    counts = np.sort(np.bincount(levels.ravel()[:: 1 + levels.size // 100_000]))
    return bool(counts[-16:].sum() < 0.5 * counts.sum())


def _to_bytes(paint: np.ndarray) -> np.ndarray:
    """Levels from 0 to 255. The largest value tells whether white is 1, 255, 65535 or more."""
    if paint.dtype == np.uint8:
        return np.ascontiguousarray(paint)
    peak = float(paint.max())
    scale = 1.0 if paint.dtype.kind == "f" and peak < 1.5 else 255.0 if peak < 384 else max(peak, 2**14)
    return np.rint(paint * np.float32(255 / scale)).clip(0, 255).astype(np.uint8, order="C")


def _two_valued(paint: np.ndarray) -> tuple[np.ndarray, float] | None:
    """The strokes and their value, if that and zero are the only values. What is blank costs one look."""
    marked, value = np.zeros(paint.shape, bool), 0
    rows = 1 + 2**20 // paint.shape[1]
    for top in range(0, len(paint), rows):
        peaks = paint[top : top + rows].max(axis=0)
        if len(columns := np.flatnonzero(peaks > 0)):
            part, value = np.s_[top : top + rows, columns[0] : columns[-1] + 1], value or peaks.max()
            if np.count_nonzero(np.equal(paint[part], value, out=marked[part])) != np.count_nonzero(paint[part]):
                return None
    return marked, value


def _strokes(paint: np.ndarray, lossless: bool) -> np.ndarray:
    """Tell strokes from background, soft edges and noise."""
    if (plain := _two_valued(paint)) and (lossless or plain[1] >= NOISE):
        return plain[0]
    import cv2

    if paint.min() < -1 < 1 < paint.max():  # a classifier's logits
        return paint > 0
    levels = _to_bytes(paint)
    counts = cv2.calcHist([levels], [0], None, [256], [0, 256]).ravel()
    lowest, peak = np.flatnonzero(counts)[[0, -1]].tolist()
    if peak - lowest < NOISE and lowest > 127:
        return np.ones(levels.shape, bool)
    square = np.ones((3, 3), np.uint8)
    flat = cv2.compare(cv2.dilate(levels, square), cv2.erode(levels, square), cv2.CMP_EQ)
    solid = cv2.calcHist([levels], [0], flat, [256], [0, 256]).ravel() > counts / 2  # levels laid on as flat paint
    if lossless and counts[0] > levels.size / 2 and solid[:NOISE][counts[:NOISE] > 0].all() and counts[1:NOISE].any():
        return levels > 0  # labels
    if peak - lowest < NOISE:
        return np.zeros(levels.shape, bool)

    common = int(np.searchsorted(counts.cumsum(), levels.size / 10))
    background = common if common < peak / 2 else lowest
    solid[: background + NOISE] = False
    # Each group of strokes is cut at half its own strength. Grouping by cells joins ringing to the edge it came from.
    cells = cv2.dilate(levels, np.ones((CELL, CELL), np.uint8), anchor=(0, 0))[::CELL, ::CELL]
    count, labels = cv2.connectedComponents(cv2.dilate((cells >= background + NOISE).astype(np.uint8), square))
    groups = np.asarray(labels, np.intp)
    peaks = np.zeros(count, int)
    np.maximum.at(peaks, groups, cells)
    cuts = np.where(groups > 0, (peaks[groups] + background) // 2, 255).astype(np.uint8)
    cuts = cuts.repeat(CELL, axis=1).repeat(CELL, axis=0)[: levels.shape[0], : levels.shape[1]]
    return (levels > cuts) | cv2.LUT(levels, solid.astype(np.uint8)).view(bool)
