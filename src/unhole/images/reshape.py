"""Give a picture margins, or colour, and keep all that its file can still keep."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np

from unhole.images.codings import Widened
from unhole.images.formats import JPEG, PNG
from unhole.images.metadata import EXIF_HEIGHT, EXIF_WIDTH, Metadata
from unhole.images.metadata.directory import EXIF, LONG, Directory
from unhole.images.metadata.profiles import for_rgb
from unhole.images.picture import COLOUR_CHANNELS, Picture, as_stored

TIE_POINTS, TRANSFORMATION = 33922, 34264
DOUBLE = 12


class Reshape(NamedTuple):
    """Margins are in pixels, as displayed."""

    left: int = 0
    top: int = 0
    right: int = 0
    bottom: int = 0
    colours: int = 0  # 1 or 3: store this many colour channels, plainly, in place of grey or a palette

    @property
    def margins(self) -> np.ndarray:
        """Before and after, for rows and for columns."""
        return np.array([[self.top, self.bottom], [self.left, self.right]])

    def padded(self, array: np.ndarray) -> np.ndarray:
        """A copy with zeros in the margins."""
        return np.pad(array, [*self.margins, (0, 0)][: array.ndim])

    def pixels(self, picture: Picture) -> np.ndarray:
        """A reshaped copy of the picture's pixels."""
        pixels = self.padded(picture.pixels)
        spread = self.colours == 3 and picture.colour == "grey"
        return np.concatenate([pixels[..., :1], pixels[..., :1], pixels], 2) if spread else pixels

    def of(self, picture: Picture) -> Picture:
        """The picture in this shape, ready to store pixels of it."""
        if not any(self):
            return picture
        margins = _stored(self.margins, picture.metadata.orientation)
        colour, alpha, codings, bits = picture.colour, picture.alpha, picture.codings, picture.bits
        if self.colours:
            colour = "rgb" if self.colours == 3 else "grey"
            alpha = alpha and alpha + self.colours - COLOUR_CHANNELS[picture.colour]
            codings = tuple(coding for coding in codings if isinstance(coding, Widened))
            samples = np.ascontiguousarray(as_stored(self.pixels(picture), picture.metadata.orientation))
            samples, bits = (codings[0].store(samples), bits) if codings else (samples, 8 * samples.itemsize)
        else:
            samples = np.pad(picture.samples, [*margins, (0, 0)])
        metadata = _moved(picture.metadata, margins[:, 0], samples.shape)
        metadata.icc = for_rgb(metadata.icc) if self.colours == 3 else metadata.icc
        details = self._details(picture, samples, margins[:, 0])
        new = Picture.of(samples, *codings, channels=(colour, alpha), bits=bits, metadata=metadata, details=details)
        kept: dict[str, Any] = {
            name: getattr(picture, name) for name in ("lossless", "format", "data", "pages", "lost", "path")
        }
        shares = np.divide(self[:4], picture.pixels.shape[1::-1] * 2).tolist()
        kept["maps"] = tuple(dataclasses.replace(item, margins=tuple(shares)) for item in picture.maps)
        kept["rate"] = picture.rate * (1.25 if self.colours == 3 else 1)  # colour costs more than grey
        return dataclasses.replace(new, **kept, rebuilt=details is None)

    def aligned(self, picture: Picture) -> "Reshape":
        """With the margins shared out so that a JPEG's blocks can be kept."""
        if picture.format != "JPEG" or picture.details is None:
            return self
        orientation, unit = picture.metadata.orientation, picture.details.unit
        before, after = _stored(self.margins, orientation).T
        fitted = np.minimum((before + unit // 2) // unit, (before + after) // unit) * unit
        inverse = {6: 8, 8: 6}.get(orientation, orientation)
        (top, bottom), (left, right) = _stored(np.column_stack([fitted, before + after - fitted]), inverse).tolist()
        return Reshape(left, top, right, bottom)

    def _details(self, picture: Picture, samples: np.ndarray, corner: np.ndarray) -> Any:
        """What the format's writer needs in order to keep the file's own ways, or None if it must start afresh."""
        if picture.details is None:
            return None
        if picture.format == "PNG":
            return PNG.load().reshaped(picture.details, samples, plain=bool(self.colours))
        if picture.format == "EXR" and not self.colours:
            return picture.details.resized(*samples.shape[:2])
        if picture.format == "JXL" and isinstance(picture.details, str) and not self.colours:
            return picture.details
        if picture.format == "JPEG" and not self.colours and max(samples.shape) <= JPEG.largest:
            return None if (corner % picture.details.unit).any() else picture.details.placed(corner, *samples.shape[:2])
        return picture.details if picture.format in ("AVIF", "HEIC") else None


class Edit(NamedTuple):
    """What a job makes of a picture."""

    source: Picture
    pixels: np.ndarray
    changed: np.ndarray  # H×W; elsewhere the pixels are the source's
    reshape: Reshape = Reshape()
    filled: np.ndarray | None = None  # H×W: the hole, of a job that changes more than that

    @property
    def picture(self) -> Picture:
        """What stores the pixels."""
        return self.reshape.of(self.source)


def _stored(margins: np.ndarray, orientation: int) -> np.ndarray:
    """Margins as displayed, in the layout of the file."""
    (top, bottom), (left, right) = margins
    cross = as_stored(np.array([[0, top, 0], [left, 0, right], [0, bottom, 0]]), orientation)
    return np.array([cross[::2, 1], cross[1, ::2]])


def _moved(metadata: Metadata, corner: np.ndarray, shape: tuple[int, ...]) -> Metadata:
    """With EXIF's size brought up to date, and a GeoTIFF still in its place on the ground."""
    tags = Directory(metadata.exif.order, dict(metadata.exif.fields), dict(metadata.exif.children))
    if EXIF in tags.children:
        inner = tags.children[EXIF] = tags.children[EXIF].without()
        for tag, side in ((EXIF_HEIGHT, shape[0]), (EXIF_WIDTH, shape[1])):
            if tag in inner.fields:
                inner.put(tag, LONG, [side])
    for tag, columns in ((TIE_POINTS, 6), (TRANSFORMATION, 4)):
        if (item := tags.fields.get(tag)) and item.kind == DOUBLE and len(item.value) % (8 * columns) == 0:
            table = np.frombuffer(item.value, tags.order + "f8").reshape(-1, columns).copy()
            if tag == TIE_POINTS:
                table[:, :2] += corner[::-1]
            else:
                table[:, 3] -= table[:, :2] @ corner[::-1]
            tags.put(tag, DOUBLE, table.tobytes())
    return dataclasses.replace(metadata, exif=tags)
