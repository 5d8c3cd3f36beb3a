"""BMP files. The header is kept, and with it the depth, bit fields and row order."""

import io
import struct
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unhole.errors import UnholeError
from unhole.images.codings import Palette, pack_rows
from unhole.images.metadata import Metadata
from unhole.images.picture import Picture, check_header

EMBEDDED = b"DEBM"  # the colour space of a file that holds its profile


class Layout(NamedTuple):
    header: bytes  # all from the size of the header to the first row
    depth: int  # bits of one pixel
    masks: Sequence[int]  # the bits of red, green, blue and alpha, at depths 16 and 32
    top_down: bool


def read(data: bytes, max_pixels: int) -> Picture:
    from PIL.BmpImagePlugin import BmpImageFile

    start, size = struct.unpack_from("<II", data, 10)
    if size == 12:
        (width, height, depth), compression, x, y, colours = struct.unpack_from("<HH2xH", data, 18), 0, 0, 0, 0
    else:
        width, height, depth, compression, x, y, colours = struct.unpack_from("<ii2xHI4xiiI", data, 18)
    check_header(width, abs(height), max_pixels)
    end, codings, masks = 14 + size, [], tuple[int, ...]()
    if depth <= 8:
        entry, count = 3 if size == 12 else 4, min(colours or 256, 1 << depth)
        count = min(count, (start - end) // entry) if start > end else count
        codings.append(Palette.of(np.frombuffer(data, np.uint8, count * entry, end).reshape(-1, entry)[:, 2::-1]))
        end += count * entry
    elif compression == 3:
        masks, end = struct.unpack_from("<4I" if size >= 56 else "<3I", data, 54), max(end, 66)
    elif depth != 24:
        masks = (0x7C00, 0x3E0, 0x1F) if depth == 16 else (0xFF0000, 0xFF00, 0xFF)
    masks, header = tuple(filter(None, masks)), bytearray(data[14:end])

    if compression in (1, 2) and depth <= 8:  # run lengths are read by Pillow, and written as plain rows
        image = BmpImageFile(io.BytesIO(data))
        image.load()
        samples, header[16:20] = np.asarray(image).astype(np.uint8), bytes(4)
    elif (compression == 0 and depth in (1, 2, 4, 8, 24)) or (compression in (0, 3) and depth in (16, 32)):
        stride = (width * depth + 31) // 32 * 4
        if max(start, end) + stride * abs(height) > len(data):
            raise UnholeError("it is cut short")
        rows = np.frombuffer(data, np.uint8, stride * abs(height), max(start, end)).reshape(-1, stride)
        if depth == 32 and compression == 0 and rows[:, 3::4].any():  # the spare byte is in use, as alpha
            masks += (0xFF000000,)
        samples = _unpack(rows[:: 1 if height < 0 else -1], width, depth, masks)
    else:
        raise UnholeError(f"BMP of depth {depth} and compression {compression} is not supported")
    metadata = Metadata(dpi=(x * 0.0254, y * 0.0254) if x > 0 < y else None)
    if size >= 124 and header[56:60] == EMBEDDED:
        offset, length = struct.unpack_from("<II", header, 112)
        metadata.icc = data[14 + offset : 14 + offset + length]
    layout = Layout(bytes(header), depth, masks, height < 0)
    return Picture.of(samples, *codings, bits=min(depth, 8), metadata=metadata, details=layout)


def write(picture: Picture, samples: np.ndarray, changed: np.ndarray) -> list[bytes]:
    layout, icc = picture.details or _new_layout(picture), picture.metadata.icc
    if layout.masks:
        words = np.zeros(samples.shape[:2], f"<u{layout.depth // 8}")
        for channel, mask in enumerate(layout.masks):
            unit = mask & -mask
            words |= (np.rint(np.arange(256) * (mask // unit / 255)) * unit).astype(words.dtype)[samples[..., channel]]
        rows = words.view(np.uint8)
    else:
        rows = pack_rows(samples[..., ::-1], picture.bits)
    body = np.pad(rows[:: 1 if layout.top_down else -1], ((0, 0), (0, -len(rows[0]) % 4))).tobytes()
    header = bytearray(layout.header)
    if header[0] > 12:
        struct.pack_into("<I", header, 20, len(body))
    if icc:
        struct.pack_into("<II", header, 112, len(header) + len(body), len(icc))
    start = 14 + len(header)
    return [struct.pack("<2sI4xI", b"BM", start + len(body) + len(icc), start), bytes(header), body, icc]


def _unpack(rows: np.ndarray, width: int, depth: int, masks: Sequence[int]) -> np.ndarray:
    if depth == 24:
        return np.ascontiguousarray(rows[:, : 3 * width].reshape(len(rows), width, 3)[..., ::-1])
    if depth <= 8:
        shifts = np.arange(0, 8, depth, dtype=np.uint8)[::-1]
        return (rows[..., None] >> shifts & (1 << depth) - 1).reshape(len(rows), -1)[:, :width]
    words, planes = rows.view(f"<u{depth // 8}")[:, :width], []
    for mask in masks:
        top = mask // (mask & -mask)
        if top > 255 or len(masks) < 3:
            raise UnholeError("its BMP bit fields are not supported")
        planes.append(np.rint(np.arange(top + 1) * (255 / top)).astype(np.uint8)[(words & mask) // (mask & -mask)])
    return np.stack(planes, axis=-1)


def _new_layout(picture: Picture) -> Layout:
    metadata, (height, width, channels) = picture.metadata, picture.samples.shape
    depth, masks = picture.bits * channels, (0xFF0000, 0xFF00, 0xFF, 0xFF000000) if channels == 4 else ()
    table = np.pad((picture.palette or Palette.ramp(8)).rgb[:, ::-1], ((0, 0), (0, 1))).tobytes() if depth <= 8 else b""
    density = (min(round(value / 0.0254), 2**31 - 1) for value in metadata.resolution or (0, 0))
    header = struct.pack("<iiHHI4xiiI4x", width, height, 1, depth, 3 if masks else 0, *density, len(table) // 4)
    if masks or metadata.icc:
        header += struct.pack("<4I4s48xI12x", *(masks or (0,) * 4), EMBEDDED if metadata.icc else b"BGRs", 4)
    return Layout(struct.pack("<I", 4 + len(header)) + header + table, depth, masks, False)
