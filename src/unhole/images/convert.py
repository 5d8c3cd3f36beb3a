"""Take a picture from one format to another."""

import dataclasses

import numpy as np

from unhole.errors import UnholeError, warn
from unhole.images.codings import Palette, Widened, white
from unhole.images.formats import BMP, EXR, GIF, JPEG, JXL, TIFF, Format, result_format
from unhole.images.losses import listed
from unhole.images.metadata.profiles import from_codes, is_srgb, light
from unhole.images.picture import COLOUR_CHANNELS, Picture, as_displayed, as_stored


def check_conversion(picture: Picture, target: Format) -> None:
    """Refuse a format that cannot hold the picture."""
    pixels = picture.pixels
    if picture.pages and picture.pages.every and target is not TIFF:
        raise UnholeError(f"{target.name} cannot hold {len(picture.pages.stored)} pages; use .tif, or choose one page")
    if picture.format == target.name and not picture.rebuilt:
        if target is JPEG and picture.details is None:
            raise UnholeError("an arithmetic-coded or lossless JPEG cannot be changed block by block; use .png or .tif")
        return
    is_float = target.floats and pixels.dtype in (np.float16, np.float32)
    if target is TIFF or (target is EXR and is_float and picture.colour != "cmyk"):
        return
    if picture.colour == "data" or pixels.shape[2] > COLOUR_CHANNELS[picture.colour] + (picture.alpha is not None):
        lost = f"{pixels.shape[2]} channels of data"
    elif picture.colour == "cmyk" and not target.cmyk:
        lost = "CMYK"
    elif pixels.dtype.kind != "u" and not is_float:
        lost = f"{pixels.dtype} samples"
    elif picture.bits > max(target.depths) and not (is_float or _stands_in(target, picture)):
        lost = f"{picture.bits}-bit samples"
    elif not target.alpha and picture.alpha is not None and pixels[..., picture.alpha].min() < white(pixels.dtype):
        lost = "transparency"
    elif (
        target is JXL and not is_srgb(picture.metadata.icc) and (picture.lossless or picture.bits > 8 or picture.alpha)
    ):
        lost = "its colour profile"
    elif max(pixels.shape[:2]) > target.largest:
        lost = f"a side of more than {target.largest} pixels"
    else:
        return
    raise UnholeError(f"{target.name} cannot hold {lost}; use .tif or the picture's own format")


def prepared(
    picture: Picture, filled: np.ndarray, changed: np.ndarray, target: Format
) -> tuple[Picture, np.ndarray, np.ndarray]:
    """The picture, its new samples and where they changed, as the writer of `target` takes them."""
    samples, is_same = picture.store(filled, changed), picture.format == target.name
    if picture.rebuilt or not is_same or (target is TIFF and picture.details is None):
        picture = dataclasses.replace(
            _convert(picture, samples, target), pages=picture.pages, rate=picture.rate * is_same
        )
        samples = picture.samples
    return picture, samples, as_stored(changed, picture.metadata.orientation)


def _convert(picture: Picture, samples: np.ndarray, target: Format) -> Picture:
    """A picture of the given samples, stored in a way that `target` can write."""
    metadata, palette, bits = dataclasses.replace(picture.metadata), picture.palette, picture.bits
    if not target.cicp:
        metadata.icc = metadata.icc or from_codes(metadata.cicp)
    if not target.turns:
        samples, metadata = as_displayed(samples, metadata.orientation), metadata.upright()
    if not target.tags:
        _warn_of_metadata(picture, target)
    needs_rgb = metadata.icc[16:20] == b"RGB "
    if palette and bits in target.palettes and not palette.has_alpha and not (needs_rgb and picture.colour == "grey"):
        if Palette(palette.table[::-1]).is_ramp(bits):
            samples, palette = samples ^ (1 << bits) - 1, Palette.ramp(bits)
        table = np.pad(palette.table, ((0, max(0, int(samples.max()) + 1 - len(palette.table))), (0, 0)))
        return Picture.of(samples, Palette(table[: 1 << bits]), bits=bits, metadata=metadata)

    shown = Picture.of(samples, *picture.codings, metadata=metadata).pixels
    pixels, colour, alpha = as_stored(shown, metadata.orientation), picture.colour, picture.alpha
    if alpha is not None and not target.alpha:
        pixels, alpha = pixels[..., :alpha], None
    if colour == "grey" and (needs_rgb or (target is BMP and alpha)):
        pixels, colour, alpha = pixels[..., [0, 0, *range(pixels.shape[2])]], "rgb", alpha and alpha + 2
    codings, depth = [], 8 * pixels.itemsize
    if pixels.dtype.kind == "f":
        pass
    elif target is EXR:
        pixels = _linear(pixels, alpha, (metadata.cicp or (1, 13))[1])
        depth = 8 * pixels.itemsize
    elif depth == 16 and _stands_in(target, picture):
        message = f"The HEIC's {bits} bits were rounded to JPEG's 8. A .png or .avif keeps them."
        warn(message)
        pixels, depth = ((pixels.astype(np.uint32) + 128) // 257).astype(np.uint8), 8
    elif depth == 16 and (depth not in target.depths or bits in target.depths[1:-1]):
        depth = min(choice for choice in target.depths if choice >= bits)
        codings.append(Widened(depth))
        pixels = codings[0].store(pixels)
    return Picture.of(
        pixels, *codings, channels=(colour, alpha), bits=depth, metadata=metadata, lossless=picture.lossless
    )


def _stands_in(target: Format, picture: Picture) -> bool:
    """Whether `target` is written because the picture's own format cannot be."""
    return picture.format != target.name == JPEG.name and result_format(picture.format) is target


def _warn_of_metadata(picture: Picture, target: Format) -> None:
    metadata = picture.metadata
    parts = {
        "EXIF": metadata.exif.children or metadata.exif.fields.keys() - {274, 282, 283, 296},  # orientation, resolution
        "XMP": metadata.xmp,
        "IPTC": metadata.photoshop,
        "text": metadata.text and target is not GIF,
        "a colour profile": target is not BMP and not is_srgb(metadata.icc or from_codes(metadata.cicp)),
    }
    if names := [name for name, part in parts.items() if part]:
        warn(f"{target.name} cannot hold {listed(names)}, so that is left out.")


def _linear(pixels: np.ndarray, alpha: int | None, transfer: int) -> np.ndarray:
    """Integer tones as amounts of light, which is what OpenEXR holds."""
    signal = np.linspace(0, 1, white(pixels.dtype) + 1)
    floats = light(signal, transfer).astype(np.float16 if pixels.itemsize == 1 else np.float32)[pixels]
    if alpha is not None:
        floats[..., alpha] = signal[pixels[..., alpha]]
    return floats
