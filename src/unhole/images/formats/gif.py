"""Still GIF files."""

import io
import itertools

import numpy as np
from PIL import GifImagePlugin, Image

from unhole.errors import warn
from unhole.images.codings import Palette
from unhole.images.memory import from_pillow
from unhole.images.metadata.text import safe_texts
from unhole.images.picture import Picture, check_header

REDUCED = "GIF holds 256 colours and no partial transparency, so the picture was reduced to that. A .png keeps it all."


def read(data: bytes, max_pixels: int) -> Picture:
    check_header(int.from_bytes(data[6:8], "little") or 1, int.from_bytes(data[8:10], "little") or 1, max_pixels)
    image = GifImagePlugin.GifImageFile(io.BytesIO(data))  # `Image.open` has a limit of its own
    check_header(*image.size, max_pixels, 1 + image.is_animated)
    image.load()
    picture = from_pillow(image)
    texts = [("Comment", image.info["comment"])] if image.info.get("comment") else []
    picture.metadata.text = [
        (key, text.decode(errors="replace")) for key, text in itertools.compress(texts, safe_texts(texts))
    ]
    return picture


def write(picture: Picture, samples: np.ndarray, changed: np.ndarray) -> list[bytes]:
    palette = picture.palette
    if palette is None:
        samples, palette = _indexed(Picture.of(samples, *picture.codings).pixels)
    image = Image.fromarray(np.ascontiguousarray(samples[..., 0], np.uint8))
    image.putpalette(np.pad(palette.rgb, ((0, max(0, int(samples.max()) + 1 - len(palette.rgb))), (0, 0))).tobytes())
    clear = np.flatnonzero(palette.table[:, -1] == 0).tolist() if palette.has_alpha else []
    options = {"transparency": clear[0]} if clear else {}
    comment = "\n".join(picture.metadata.comments).encode()
    image.save(out := io.BytesIO(), "GIF", optimize=False, interlace=False, comment=comment, **options)
    return [out.getvalue()]


def _indexed(pixels: np.ndarray) -> tuple[np.ndarray, Palette]:
    """Exactly, if the picture has few enough colours. All that is transparent gets the last entry."""
    image = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels).convert("RGBA")
    alpha, rgb = np.asarray(image.getchannel("A")), image.convert("RGB")
    clear = alpha < 128
    if clear.any():
        rgb.paste(tuple(np.asarray(rgb).reshape(-1, 3)[clear.argmin()].tolist()), mask=Image.fromarray(clear))
    room = 256 - int(clear.any())
    if rgb.getcolors(room) is None or not np.isin(alpha, (0, 255)).all():
        warn(REDUCED)
    reduced = rgb.quantize(room)
    indices = np.array(reduced)
    table = np.array(reduced.getpalette(), np.uint8).reshape(-1, 3)[: int(indices.max()) + 1]
    if not clear.any():
        return indices[..., None], Palette.of(table)
    indices[clear] = len(table)
    return indices[..., None], Palette.of(np.pad(table, ((0, 1), (0, 0))), np.array([255] * len(table) + [0], np.uint8))
