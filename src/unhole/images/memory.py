"""Pictures that are already in memory: arrays and Pillow images."""

import dataclasses
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from unhole.errors import UnholeError
from unhole.images.codings import Coding, ColourKey, Flipped, Palette, Premultiplied, pack_rows
from unhole.images.metadata import Metadata, clean_info
from unhole.images.metadata.profiles import for_rgb
from unhole.images.picture import Colour, Picture
from unhole.images.reshape import Edit

if TYPE_CHECKING:
    from PIL.Image import Image


def from_array(array: Any, *, name: str = "picture") -> Picture:
    """An H×W or H×W×C array as a picture. It is copied only if its byte order is not the machine's."""
    try:
        pixels = np.asarray(array)
    except (ValueError, TypeError, RuntimeError) as error:
        raise UnholeError(f"The {name} cannot be read as an array: {error}") from error
    if pixels.dtype.kind not in "biuf":
        given = pixels.dtype if isinstance(array, np.ndarray) else type(array).__name__
        raise UnholeError(f"The {name} must be an array of booleans, integers or floats, not {given}.")
    if pixels.ndim not in (2, 3) or pixels.size == 0:
        raise UnholeError(f"The {name} must have the shape H×W or H×W×C and not be empty; it has {pixels.shape}.")
    picture = Picture.of(_native(pixels))
    if pixels.dtype.kind == "i":
        picture.alpha = None
    return picture


def from_pillow(image: "Image") -> Picture:
    """A Pillow image of any mode as a picture. Its EXIF orientation is not applied."""
    if 0 in image.size:
        raise UnholeError(f"The picture is empty: it has {image.width}×{image.height} pixels.")
    try:
        samples = np.asarray(image)
    except (OSError, ValueError, SyntaxError) as error:
        raise UnholeError(f"The Pillow image cannot be loaded: {error}") from error
    samples = np.where(samples, np.uint8(1), np.uint8(0)) if image.mode == "1" else _native(samples)
    channels: dict[str, tuple[Colour, None]] = {"CMYK": ("cmyk", None), "RGBX": ("rgb", None), "LAB": ("data", None)}
    picture = Picture.of(
        samples,
        *_codings(image, samples.dtype),
        channels=channels.get(image.mode),
        lossless=image.format not in ("JPEG", "MPO"),
    )
    packet = image.info.get("xmp") or b""
    picture.wraps = Metadata(xmp=packet.encode() if isinstance(packet, str) else packet).is_full_circle(
        *samples.shape[:2]
    )
    return picture


def to_pillow(image: "Image", edit: Edit) -> "Image":
    """An edit of `image`, with its info less any preview, and its mode and palette where those can show it."""
    from PIL import Image, ImageMode

    from unhole.images.tones import Tones

    picture, info = edit.picture, clean_info(image.info)
    samples = picture.store(edit.pixels, edit.changed)
    if edit.reshape.colours:
        levels = Tones(dataclasses.replace(picture, pixels=samples)).to_bytes(samples)  # Pillow has no deeper colour
        result = Image.fromarray(levels[..., 0] if levels.shape[2] == 1 else levels)
        info.pop("transparency", None)
        if "icc_profile" in info and edit.reshape.colours == 3:
            info["icc_profile"] = for_rgb(info["icc_profile"] or b"")
    else:
        raw = pack_rows(samples, 1) if image.mode == "1" else samples.astype(ImageMode.getmode(image.mode).typestr)
        result = image.resize((samples.shape[1], len(samples)), Image.Resampling.NEAREST)  # for its mode and palette
        result.frombytes(raw.tobytes())
    result.info = info
    return result


def _native(values: np.ndarray) -> np.ndarray:
    return values.astype(values.dtype.newbyteorder("="), copy=False)


def _codings(image: "Image", dtype: np.dtype) -> list[Coding]:
    key = image.info.get("transparency")
    if image.mode in ("P", "PA"):
        entries = np.array(image.getpalette("RGBA") or [0, 0, 0, 255], np.uint8).reshape(-1, 4)
        if image.mode == "PA":
            return [_PaletteWithAlpha(Palette.of(entries[:, :3]))]
        if isinstance(key, bytes):
            return [Palette.of(entries[:, :3], np.frombuffer(key, np.uint8))]
        entries[np.arange(len(entries)) == key, 3] = 0
        return [Palette.of(entries[:, :3], entries[:, 3])]
    if image.mode == "1":
        alpha = None if key is None else np.array([255, 0] if key else [0, 255], np.uint8)
        return [Palette.of(Palette.ramp(1).rgb, alpha)]
    if image.mode in ("La", "RGBa"):
        return [Premultiplied(len(image.mode) - 1, len(image.mode) - 1)]
    if image.mode in ("YCbCr", "HSV"):
        return [_Converted(image.mode)]
    if image.mode == "LAB":
        return [Flipped(np.array([0, 128, 128], np.uint8))]
    if image.mode in ("L", "RGB", "I;16") and isinstance(key, int | tuple):
        return [ColourKey(np.array(key).astype(dtype))]
    return []


@dataclass
class _PaletteWithAlpha:
    palette: Palette

    def expand(self, samples: np.ndarray) -> np.ndarray:
        return np.concatenate([self.palette.expand(samples), samples[..., 1:]], axis=-1)

    def store(self, pixels: np.ndarray) -> np.ndarray:
        return np.column_stack([self.palette.store(pixels[:, :-1]), pixels[:, -1]])


@dataclass
class _Converted:
    """A colour space that is filled as RGB."""

    mode: str

    def expand(self, samples: np.ndarray) -> np.ndarray:
        return self._convert(samples, self.mode, "RGB")

    def store(self, pixels: np.ndarray) -> np.ndarray:
        return self._convert(pixels[None], "RGB", self.mode)[0]

    @staticmethod
    def _convert(values: np.ndarray, source: str, target: str) -> np.ndarray:
        from PIL import Image

        return np.asarray(Image.frombytes(source, (values.shape[1], len(values)), values.tobytes()).convert(target))
