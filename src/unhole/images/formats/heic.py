"""HEIC files. Writing them needs the `heif` extra."""

import importlib
import io

import numpy as np

from unhole.images.codings import Premultiplied, Widened
from unhole.images.formats import HEIC
from unhole.images.formats.heif import coded_size, colour_codes, read_header, with_metadata
from unhole.images.formats.lossy import matched
from unhole.images.picture import Picture, as_stored

QUALITY = 70
library = importlib.import_module("pillow_heif" if HEIC.writable else "pi_heif")  # the same, less the GPL encoder


def read(data: bytes, max_pixels: int) -> Picture:
    header = read_header(data, max_pixels)
    file = library.open_heif(io.BytesIO(data), convert_hdr_to_8bit=False, hdr_to_16bit=False)
    samples = np.atleast_3d(np.asarray(file))[:, : file.size[0]].copy()  # pi-heif frees its memory with `file`
    bits = file.info["bit_depth"]
    if file.premultiplied_alpha:
        colours, wide = samples.shape[2] - 1, Widened(bits)
        straight = Premultiplied(colours, colours).expand
        samples = straight(samples) if bits == 8 else wide.store(straight(wide.expand(samples)))
    return header.picture(as_stored(samples, header.metadata.orientation), bits)  # libheif has turned them


def write(picture: Picture, samples: np.ndarray, changed: np.ndarray) -> list[bytes]:
    primaries, transfer, matrix = colour_codes(picture)
    chroma = picture.details[b"hvcC"][16] & 3 if picture.details else 1  # phones decode 4:2:0 in hardware

    def encode(pixels: np.ndarray, quality: int) -> bytes:
        height, width, channels = pixels.shape
        library.encode(
            ("L", "LA", "RGB", "RGBA")[channels - 1] + ("" if picture.bits == 8 else f";{picture.bits}"),
            (width, height),
            pixels.tobytes(),
            out := io.BytesIO(),
            quality=-1 if picture.lossless else quality,
            chroma=444 if picture.lossless else (420, 420, 422, 444)[chroma],
            enc_params={"preset": "veryfast"},
            save_nclx_profile=True,
            color_primaries=primaries,
            transfer_characteristics=transfer,
            matrix_coefficients=matrix,
            full_range_flag=1,
        )
        return out.getvalue()

    return with_metadata(matched(encode, coded_size, samples, picture.rate, QUALITY), picture)
