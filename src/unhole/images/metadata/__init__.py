"""What a file says about its picture, in one form for all formats. Nothing here shows the picture."""

import itertools
import re
from dataclasses import dataclass, field, replace
from typing import Any

from unhole.images.metadata.directory import ASCII, EXIF, RATIONAL, SHORT, UNDEFINED, Directory
from unhole.images.metadata.exif import IPTC_TAG, PREFIX, read_exif
from unhole.images.metadata.photoshop import IPTC, Resources, clean_resources
from unhole.images.metadata.text import safe_texts
from unhole.images.metadata.xmp import clean_xmp, xmp_value

DESCRIPTION, ORIENTATION, X_RESOLUTION, Y_RESOLUTION, RESOLUTION_UNIT = 270, 274, 282, 283, 296
EXIF_WIDTH, EXIF_HEIGHT, GDAL_NODATA = 40962, 40963, 42113


@dataclass
class Metadata:
    exif: Directory = field(default_factory=Directory)
    icc: bytes = b""
    xmp: bytes = b""
    photoshop: Resources = field(default_factory=dict)  # IPTC is one of them
    dpi: tuple[float, float] | None = None
    text: list[tuple[str, str]] = field(default_factory=list)  # PNG keys, and JPEG comments under "Comment"
    cicp: tuple[int, int] | None = None  # colour primaries and transfer function, as numbered in ITU-T H.273

    @property
    def orientation(self) -> int:
        """From EXIF, or from XMP if EXIF does not say."""
        value = (self.exif.numbers(ORIENTATION) or [_number(xmp_value(self.xmp, "tiff:Orientation"))])[0]
        return int(value) if value in range(1, 9) else 1  # type: ignore[arg-type]

    @orientation.setter
    def orientation(self, value: int) -> None:
        if value != self.orientation:
            self.exif = self.exif.without()
            self.exif.put(ORIENTATION, SHORT, [value])

    def upright(self) -> "Metadata":
        """A copy for pixels that have been turned as they are displayed."""
        new = replace(self, xmp=re.sub(rb"""(tiff:Orientation\s*(?:=\s*["']|>)\s*)\d""", rb"\g<1>1", self.xmp))
        new.orientation = 1
        if self.orientation > 4:
            new.exif, new.dpi = _swapped(new.exif, X_RESOLUTION, Y_RESOLUTION), self.dpi and (self.dpi[1], self.dpi[0])
            if EXIF in new.exif.children:
                inner = _swapped(new.exif.children[EXIF], EXIF_WIDTH, EXIF_HEIGHT)
                new.exif.children = new.exif.children | {EXIF: inner}
        return new

    @property
    def resolution(self) -> tuple[float, float] | None:
        """Dots per inch, from the format's own field or else from EXIF."""
        x, y = self.exif.numbers(X_RESOLUTION), self.exif.numbers(Y_RESOLUTION)
        scale = {(): 1, (2,): 1, (3,): 2.54}.get(self.exif.numbers(RESOLUTION_UNIT))
        if self.dpi or not (scale and len(x) == len(y) == 2 and all(x + y)):
            return self.dpi
        return scale * x[0] / x[1], scale * y[0] / y[1]

    @property
    def nodata(self) -> float | None:
        """The value that marks a raster's cells as holding no measurement."""
        item = self.exif.fields.get(GDAL_NODATA)
        return _number(item.value.partition(b"\0")[0].decode("latin-1").replace(",", ".")) if item else None

    def is_full_circle(self, height: int, width: int) -> bool:
        """Whether a picture of this size is an equirectangular panorama whose left and right sides meet."""
        if xmp_value(self.xmp, "GPano:ProjectionType").lower() != "equirectangular":
            return False
        names = "FullPanoWidth", "CroppedAreaImageWidth", "CroppedAreaImageHeight"
        full, wide, tall = (_number(xmp_value(self.xmp, f"GPano:{name}Pixels")) for name in names)
        if not (full and wide):
            return abs(width - 2 * height) <= 1
        # Editors leave these sizes as they were. A scaled picture still has their shape, and a cropped one does not.
        return wide >= full and (not tall or abs(width * tall / wide - height) <= 1)

    @property
    def comments(self) -> list[str]:
        return [value if key == "Comment" else f"{key}: {value}" for key, value in self.text]

    def as_tags(self) -> Directory:
        """EXIF with the resolution, text and IPTC added, for a format that has no other place for them."""
        tags = self.exif.without()
        if self.dpi:
            for tag, value in zip((X_RESOLUTION, Y_RESOLUTION), self.dpi, strict=True):
                tags.put(tag, RATIONAL, [min(round(value * 100), 2**32 - 1), 100])
            tags.put(RESOLUTION_UNIT, SHORT, [2])
        if self.text:
            first = [tags.fields[DESCRIPTION].value.rstrip(b"\0 ")] if DESCRIPTION in tags.fields else []
            lines = [*first, *(comment.encode() for comment in self.comments)]
            tags.put(DESCRIPTION, ASCII, b"\n".join(filter(None, lines)) + b"\0")
        if IPTC in self.photoshop:
            tags.put(IPTC_TAG, UNDEFINED, self.photoshop[IPTC][1])
        return tags


def _swapped(tags: Directory, one: int, other: int) -> Directory:
    return replace(tags, fields={{one: other, other: one}.get(tag, tag): item for tag, item in tags.fields.items()})


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def clean_info(info: dict[Any, Any]) -> dict[Any, Any]:
    """The `info` of a Pillow image without previews."""
    kept: dict[Any, Any] = {}
    texts: list[tuple[Any, str | bytes]] = []
    for key, value in info.items():
        raw = value.encode(errors="replace") if isinstance(value, str) else value
        if key == "photoshop" and isinstance(value, dict):
            safe = clean_resources({number: (b"", item) for number, item in value.items() if isinstance(item, bytes)})
            kept[key] = {number: item for number, item in value.items() if not isinstance(item, bytes)}
            kept[key] |= {number: item for number, (_, item) in safe.items()}
        elif key in ("mp", "mpoffset", "thumbnails", "depth_images", "aux", "metadata", "flashpix"):
            continue
        elif key in ("icc_profile", "transparency") or not isinstance(raw, bytes):
            kept[key] = value
        elif key == "exif":
            kept[key] = PREFIX + read_exif(raw).serialise()
        elif key in ("xmp", "XML:com.adobe.xmp"):
            kept[key] = clean_xmp(raw).decode() if isinstance(value, str) else clean_xmp(raw)
        elif key in ("Raw profile type exif", "Raw profile type APP1"):
            kept.setdefault("exif", PREFIX + read_exif(raw_profile(raw)).serialise())
        elif not str(key).startswith("Raw profile type"):
            texts.append((key, value))
    return kept | dict(itertools.compress(texts, safe_texts([(str(key), value) for key, value in texts])))


def raw_profile(text: bytes) -> bytes:
    """The bytes in one of ImageMagick's PNG texts: a name, a length, then lines of hexadecimal."""
    try:
        return bytes.fromhex(b"".join(text.split(b"\n")[3:]).decode())
    except ValueError:
        return b""
