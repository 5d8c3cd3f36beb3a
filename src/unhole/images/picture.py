"""A picture as displayed, with all that is needed to store it again."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from unhole.errors import TooLarge, UnholeError
from unhole.images.codings import Coding, Palette, Premultiplied, white
from unhole.images.maps import Map
from unhole.images.metadata import Metadata

MAX_PIXELS = 500_000_000
NO_DATA = 1e30  # rasters mark their gaps with values this large, as well as with NaN

Colour = Literal["grey", "rgb", "cmyk", "data"]
COLOUR_CHANNELS = {"grey": 1, "rgb": 3, "cmyk": 4}


class Pages(NamedTuple):
    """The pages of a TIFF file, seen from one of them."""

    number: int  # of this one, from 1
    stored: Sequence[Any]  # all of them, as the TIFF writer takes them
    every: bool = False  # a job is meant for all
    changed: bool = False  # some of `stored` are no longer the file's


@dataclass(eq=False, repr=False)
class Picture:
    """Pixels to work on, and how they are stored."""

    pixels: np.ndarray  # H×W×C as displayed, in native byte order
    colour: Colour  # what the leading channels mean
    alpha: int | None  # the channel of straight alpha
    samples: np.ndarray  # as stored: not turned, and not expanded by the codings
    codings: tuple[Coding, ...] = ()
    bits: int = 8  # of one stored sample
    metadata: Metadata = field(default_factory=Metadata)
    lossless: bool = True
    format: str | None = None
    data: bytes = b""  # the whole file
    details: Any = None  # what the format's reader leaves for its writer
    rebuilt: bool = False  # it has been reshaped, and must be written as if it came from another format
    nodata: float | None = None  # the stored value of cells without a measurement, which `missing` finds; may be NaN
    wraps: bool = False  # its left and right sides, as displayed, meet
    pages: Pages | None = None  # if it is one page of several
    rate: float = 0  # bytes a pixel, if it is lossy and its format cannot be changed in part
    alpha_rate: float = 0  # the same for an alpha that is coded apart
    maps: tuple[Map, ...] = ()
    lost: tuple[str, ...] = ()  # the names of the file's parts that no result can keep
    path: Path | None = None  # of the file, if that is known

    @classmethod
    def of(
        cls,
        samples: np.ndarray,
        *codings: Coding,
        channels: tuple[Colour, int | None] | None = None,
        bits: int | None = None,
        metadata: Metadata | None = None,
        lossless: bool = True,
        details: Any = None,
    ) -> "Picture":
        """The picture that stored samples show. Without `channels` (colour, alpha), their number decides."""
        metadata = metadata or Metadata()
        shape: tuple[int, ...] = np.atleast_3d(samples).shape
        pixels = samples = samples.reshape(shape)  # atleast_3d gives a stride of zero, which encoders refuse
        for coding in codings:
            pixels = coding.expand(pixels)
        usual: dict[int, tuple[Colour, int | None]]
        usual = {1: ("grey", None), 2: ("grey", 1), 3: ("rgb", None), 4: ("rgb", 3)}
        colour, alpha = channels or usual.get(pixels.shape[2], ("data", None))
        pixels, bits = as_displayed(pixels, metadata.orientation), bits or 8 * samples.itemsize
        picture = cls(pixels, colour, alpha, samples, codings, bits, metadata, lossless, details=details)
        picture.nodata, picture.wraps = (
            _held(metadata.nodata, samples.dtype),
            metadata.is_full_circle(*pixels.shape[:2]),
        )
        return picture

    @property
    def palette(self) -> Palette | None:
        return next((coding for coding in self.codings if isinstance(coding, Palette)), None)

    def missing(self) -> np.ndarray:
        """H×W: the cells that hold `nodata`. A colour needs it in every channel, and measurements in any band."""
        if self.nodata is None:
            return np.zeros(self.pixels.shape[:2], bool)
        shown = np.full((1, 1, self.samples.shape[2]), self.nodata, self.samples.dtype)
        for coding in self.codings:
            shown = shown if isinstance(coding, Premultiplied) else coding.expand(shown)
        values = self.pixels[..., : self.alpha]
        found = np.isnan(values) if np.isnan(self.nodata) else values == shown[..., : values.shape[2]]
        indices = as_displayed(self.samples, self.metadata.orientation)
        if self.palette and indices.shape[:2] == values.shape[:2]:  # another entry may have the same colour
            found &= indices == self.nodata
        return found.all(axis=2) if self.colour in ("rgb", "cmyk") and values.dtype.kind == "u" else found.any(axis=2)

    def store(self, filled: np.ndarray, changed: np.ndarray) -> np.ndarray:
        """The samples that show `filled`. Where nothing changed, they are the ones that were read."""
        if not self.codings:
            return as_stored(filled, self.metadata.orientation)
        samples = self.samples.copy()
        as_displayed(samples, self.metadata.orientation)[changed] = self._coded(filled[changed])
        return samples

    def snapped(self, values: np.ndarray) -> np.ndarray:
        """N×C pixels as they would be read back from the file: the nearest palette entries, for example."""
        values = self._coded(values).astype(self.samples.dtype, copy=False)
        for coding in self.codings:
            values = coding.expand(values)
        return values

    def _coded(self, values: np.ndarray) -> np.ndarray:
        for coding in reversed(self.codings):
            values = coding.store(values)
        return values


def _held(value: float | None, dtype: np.dtype) -> float | None:
    """A value as samples of this type hold it, or None if they cannot."""
    if value is None:
        return None
    if dtype.kind == "f":
        top = float(np.finfo(dtype).max)  # tags often give it rounded to six digits
        if abs(abs(value) / top - 1) < 1e-5:
            return top if value > 0 else -top
        return None if top < abs(value) < np.inf else float(dtype.type(value))
    return value if dtype.kind in "iu" and value.is_integer() and np.iinfo(dtype).min <= value <= white(dtype) else None


def as_displayed(stored: np.ndarray, orientation: int) -> np.ndarray:
    """A view turned and mirrored as an EXIF orientation asks."""
    turned = stored.swapaxes(0, 1) if orientation > 4 else stored
    return turned[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]


def as_stored(displayed: np.ndarray, orientation: int) -> np.ndarray:
    """The inverse of `as_displayed`."""
    return as_displayed(displayed, {6: 8, 8: 6}.get(orientation, orientation))


def check_header(width: int, height: int, max_pixels: int, frames: int = 1) -> None:
    """Refuse, before decoding, what is too large or more than one picture."""
    if width <= 0 or height <= 0:
        raise UnholeError(f"its size is given as {width}×{height}")
    if width * height > max_pixels:
        raise TooLarge(f"it has {width}×{height} pixels, over the limit of {max_pixels:,}", width * height)
    if frames > 1:
        raise UnholeError("it has several frames or pages; save the one to be filled as a file of its own")


def check_page(number: int, count: int) -> None:
    if number > count:
        raise UnholeError(f"it has {count} page{'s' * (count > 1)}, so there is no page {number}")
