"""Between a picture's own pixels and the float windows that methods fill."""

from dataclasses import dataclass

import numpy as np

from unhole.geometry import Box, dilate
from unhole.images import Picture
from unhole.images.codings import white
from unhole.images.picture import NO_DATA
from unhole.methods.smooth.push_pull import push_pull
from unhole.pixels import put

FAINTEST_ALPHA = 1 / 32  # of the window's greatest: under less, a colour cannot be seen and may be anything
FAINT_DATA = 1 / 256  # floats that stay below this would be black in 8 bits
SOFT_EDGE = 3  # pixels: the widest partly transparent edge of a cut-out


@dataclass(frozen=True)
class Canvas:
    """A window as float32, nominally from 0 to 1. Channels that need no filling are left out."""

    image: np.ndarray  # zero where unknown
    colours: int  # how many leading channels make one colour, with 0 as black
    step: float  # between neighbouring values of the picture's type
    channels: list[int]  # for each of the picture's channels, the one of `image` that gives it
    low: np.ndarray  # picture = low + span * image, for each of the picture's channels
    span: np.ndarray
    bounded: np.ndarray  # whether its values must stay within that range
    cutout: int | None  # the channel of `image` that is alpha, if that is clear or opaque with little between
    soft: bool  # the cut-out's edges have partly transparent pixels

    def paste(self, filled: np.ndarray, target: np.ndarray, window: Picture, overshoots: bool) -> None:
        """Write `filled`, which may be changed, into a window of the picture, where `target` is true.

        Floats that were within 0 to 1 stay so, unless the method `overshoots`.
        """
        pixels = window.pixels
        box, bounded = Box.around(target).slices, self.bounded & (not overshoots or pixels.dtype.kind != "f")
        if self.cutout is not None:  # a faint veil over the clear part would show on any background
            alpha = filled[..., self.cutout]
            edge = dilate(alpha > 0.5, 1) & dilate(alpha <= 0.5, 1) & self.soft
            np.rint(alpha.clip(0, 1, out=alpha), out=alpha, where=~edge)
        values = filled[box] if self.channels == list(range(filled.shape[2])) else filled[box][..., self.channels]
        if bounded.all():
            values.clip(0, 1, out=values)
        elif bounded.any():
            values = np.where(bounded, values.clip(0, 1), values)
        values = _affine(values, self.span, self.low, _wide(pixels.dtype))
        if pixels.dtype.kind != "f":
            values = np.rint(values, out=values)
        if not bounded.all():
            limits = np.finfo(pixels.dtype) if pixels.dtype.kind == "f" else np.iinfo(pixels.dtype)
            values = values.clip(
                limits.min, np.nextafter(values.dtype.type(limits.max), 0) if pixels.itemsize == 8 else limits.max
            )
        put(pixels[box], values, target[box])
        if window.nodata is not None and not window.codings:
            _step_off(window.nodata, pixels[box], target[box] & window.missing()[box])


def _step_off(nodata: float, pixels: np.ndarray, where: np.ndarray) -> None:
    """A filled cell that holds the no-data value by chance takes the next one, or it would read as empty."""
    values = pixels[where]
    if pixels.dtype.kind == "f":
        values[values == nodata] = np.nextafter(pixels.dtype.type(nodata), np.inf)
    else:
        values[values == nodata] = nodata + (-1 if nodata == white(pixels.dtype) else 1)
    pixels[where] = values


def unreadable(window: Picture, hidden: np.ndarray) -> np.ndarray:
    """What is hidden, or holds no data."""
    if window.pixels.dtype.kind == "f" and not (finite := np.abs(window.pixels) < np.float64(NO_DATA)).all():
        hidden = hidden | ~finite.all(2)
    return hidden if window.nodata is None else hidden | window.missing()


def read(picture: Picture, unknown: np.ndarray) -> Canvas:
    """A window of a picture, without what is unknown, which must not be all of it."""
    pixels = picture.pixels
    # Unknown pixels take a known one's value, so that nothing below can depend on them, or needs a mask.
    window = np.array(pixels, None if pixels.dtype in (np.uint8, np.uint16) else _wide(pixels.dtype), order="C")
    sample = window[np.unravel_index(np.argmin(unknown), unknown.shape)].copy()
    box = Box.around(unknown).slices
    put(window[box], sample, unknown[box])

    count, alpha = window.shape[2], picture.alpha
    colours = {"grey": 1, "rgb": 3, "cmyk": 4, "data": 0}[picture.colour]
    low, span, bounded = _ranges(window, pixels.dtype, colours)
    if alpha is not None and not bounded[alpha]:
        alpha = None  # floats outside 0 to 1 are data
    step = 0.0 if pixels.dtype.kind == "f" else 1 / float(span[0])
    if picture.colour == "cmyk":
        low[:4], span[:4], colours = low[:4] + span[:4], -span[:4], 3  # ink darkens; black ink is filled as a grey
    channels = list(range(count))
    if alpha is not None and window[..., alpha].min() == window[..., alpha].max():
        channels[alpha], low[alpha], span[alpha], alpha = 0, sample[alpha], 0, None
    image = _affine(window, *_inverse(low, span), _wide(pixels.dtype)).astype(np.float32, copy=False)
    if alpha is not None:  # colour that cannot be seen gives way to the visible colour nearest to it
        opacity = image[..., alpha]
        if (seen := np.minimum(1 / FAINTEST_ALPHA / opacity.max() * opacity, 1)).min() < 1:
            image[..., :colours] = push_pull(image[..., :colours], seen * ~unknown)
    if colours == 3 and _is_grey(image[::8, ::8]) and _is_grey(image):
        channels[1] = channels[2] = 0
        colours = 1
    kept = sorted(set(channels))
    image = image if len(kept) == count else np.ascontiguousarray(image[..., kept])
    put(image[box], 0, unknown[box])
    cutout = None if alpha is None or not _is_cutout(image[..., kept.index(alpha)], unknown) else kept.index(alpha)
    soft = cutout is not None and bool((image[..., cutout] % 1 > 0).any())
    return Canvas(image, colours, step, [kept.index(c) for c in channels], low, span, bounded, cutout, soft)


def _ranges(window: np.ndarray, kind: np.dtype, colours: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each channel's lowest value and span, and whether they are limits. Colours share theirs."""
    count = window.shape[2]
    if kind in (np.bool_, np.uint8, np.uint16):
        return (
            np.zeros(count),
            np.full(count, 1.0 if kind == np.bool_ else float(np.iinfo(kind).max)),
            np.ones(count, bool),
        )
    low, high = (np.array([extreme(window[..., c]) for c in range(count)], float) for extreme in (np.min, np.max))
    if colours:
        low[:colours], high[:colours] = low[:colours].min(), high[:colours].max()
    bounded = (low >= 0) & (high <= 1) & (kind.kind == "f")
    faint = high < FAINT_DATA  # float data in small units is not a dark picture
    low[bounded & ~faint], high[bounded & ~faint] = 0, 1
    return low, np.where(high > low, high - low, 1.0), bounded & ~faint


def _inverse(low: np.ndarray, span: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    gain = 1 / np.where(span == 0, np.inf, span)
    return gain, -low * gain


def _affine(values: np.ndarray, gain: np.ndarray, offset: np.ndarray, kind: type) -> np.ndarray:
    """`gain * values + offset` by channel. Whole rows are broadcast, which is many times faster than pixels."""
    rows = values.reshape(len(values), -1)
    result = np.multiply(rows, np.tile(gain, values.shape[1]), dtype=kind)
    if offset.any():
        result += np.tile(offset, values.shape[1]).astype(kind)
    return result.reshape(values.shape)


def _wide(kind: np.dtype) -> type:
    """A float type that holds every value of this one with room to spare."""
    return np.float32 if kind.itemsize <= 2 else np.float64


def _is_cutout(alpha: np.ndarray, unknown: np.ndarray) -> bool:
    """Whether every partly transparent pixel is on an edge between clear and opaque."""
    clear, opaque = (alpha == 0) & ~unknown, alpha == 1
    edge = dilate(clear | unknown, SOFT_EDGE) & dilate(opaque | unknown, SOFT_EDGE)
    return bool(clear.any() and opaque.any() and (clear | opaque | unknown | edge).all())


def _is_grey(image: np.ndarray) -> bool:
    return bool((image[..., 0] == image[..., 1]).all() and (image[..., 0] == image[..., 2]).all())
