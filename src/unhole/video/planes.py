"""Between a decoded frame's planes and RGB. Only changed pixels go back, so the others keep their exact samples."""

import functools
from typing import TYPE_CHECKING

import numpy as np

from unhole.geometry import Box
from unhole.kernels import kernel

if TYPE_CHECKING:
    from av import VideoFormat, VideoFrame

# The shares of red and blue in luma, by the matrix coefficients of ITU-T H.273.
SHARES = {1: (0.2126, 0.0722), 4: (0.3, 0.11), 5: (0.299, 0.114), 6: (0.299, 0.114), 7: (0.212, 0.087)}
SHARES |= dict.fromkeys((9, 10), (0.2627, 0.0593))
FULL_RANGE = 2


def planar(form: "VideoFormat") -> str:
    """The pixel format in which frames of this one are worked on: the same, or one that holds it."""
    name, bits = form.name, max(part.bits for part in form.components)
    if name.startswith(("yuv", "gbr", "gray")) and not form.is_big_endian and bits <= 16 and "f" not in name:
        return name
    alpha = "a" * (form.has_palette or any(part.is_alpha for part in form.components))
    depth = "" if bits <= 8 else "10le" if bits <= 10 else "16le"
    if form.is_rgb or form.has_palette:
        return f"gbr{alpha}p{depth}"
    sampling = "444" if form.chroma_width(4) == 4 else "422" if form.chroma_height(4) == 4 else "420"
    return f"yuv{alpha}{sampling}p{depth}"


def to_pixels(frame: "VideoFrame") -> np.ndarray:
    """H×W×C, over the whole range of uint8 or uint16."""
    planes, (matrix, _, stretch) = _planes(frame), _matrices(frame)
    pixels = np.empty((frame.height, frame.width, len(planes)), planes[0].dtype)
    if len(planes) > 1:
        _to_rgb(*planes[:3], *_shifts(frame), matrix, np.iinfo(pixels.dtype).max, pixels)
    if len(planes) != 3:  # grey, or alpha
        pixels[..., -1] = np.rint(planes[-1] * stretch)
    return pixels


def put_pixels(frame: "VideoFrame", pixels: np.ndarray, changed: np.ndarray) -> None:
    """A chroma sample is replaced if any pixel that shares it has changed."""
    if not (box := Box.around(changed).grown(0, changed.shape, align=4)).area:
        return
    frame.make_writable()
    planes, (_, inverse, stretch) = _planes(frame), _matrices(frame)
    if len(planes) > 1:
        top = (1 << frame.format.components[0].bits) - 1
        _from_rgb(pixels, changed, *box, *_shifts(frame), inverse, top, *planes[:3])
    if len(planes) != 3:
        planes[-1][changed] = np.rint(pixels[..., -1][changed] / stretch)


def _planes(frame: "VideoFrame") -> list[np.ndarray]:
    """Views of whole rows would be contiguous in some frames only, and each layout is compiled anew."""
    kind = np.dtype(np.uint8 if frame.format.components[0].bits <= 8 else "<u2")
    rows = [np.frombuffer(plane, kind).reshape(plane.height, -1) for plane in frame.planes]  # type: ignore[call-overload]
    return [plane[:, : frame.width] if index == 3 or len(rows) == 1 else plane for index, plane in enumerate(rows)]


def _shifts(frame: "VideoFrame") -> tuple[int, int]:
    return (4 // frame.format.chroma_height(4)) >> 1, (4 // frame.format.chroma_width(4)) >> 1


def _matrices(frame: "VideoFrame") -> tuple[np.ndarray, np.ndarray, float]:
    form = frame.format
    full = frame.color_range == FULL_RANGE or form.name.startswith("yuvj")
    guess = SHARES[1 if max(frame.width, frame.height) >= 1280 else 6]  # as players do
    return _matrix(None if form.is_rgb else SHARES.get(frame.colorspace, guess), form.components[0].bits, full)


@functools.cache
def _matrix(shares: tuple[float, float] | None, bits: int, full: bool) -> tuple[np.ndarray, np.ndarray, float]:
    """From samples to RGB and back, each 3×4; and the factor from a sample to a level."""
    white, top, unit = 255 if bits <= 8 else 65535, (1 << bits) - 1, 1 << (bits - 8)
    back = np.eye(4)
    if shares is None:
        back[:3, :3] = np.eye(3)[[1, 2, 0]] * top / white
    else:
        luma = np.array([shares[0], 1 - sum(shares), shares[1]])
        rows = [luma, (np.eye(3)[2] - luma) / (2 - 2 * luma[2]), (np.eye(3)[0] - luma) / (2 - 2 * luma[0])]
        spans = np.array([top] * 3 if full else [219 * unit, 224 * unit, 224 * unit])
        back[:3, :3], back[:3, 3] = (
            np.array(rows) * spans[:, None] / white,
            (0 if full else 16 * unit, 128 * unit, 128 * unit),
        )
    return np.linalg.inv(back)[:3].astype(np.float32), back[:3].astype(np.float32), white / top


@kernel
def _to_rgb(
    luma: np.ndarray, u: np.ndarray, v: np.ndarray, down: int, across: int, m: np.ndarray, top: int, out: np.ndarray
) -> None:
    width, low, high = out.shape[1], np.float32(0), np.float32(top)
    tints, levels = np.empty((3, width), np.float32), np.empty((3, width), out.dtype)
    for y in range(len(out)):
        if y == (y >> down) << down:
            us, vs = u[y >> down], v[y >> down]
            for c in range(3):
                a, b, offset, tint = m[c, 1], m[c, 2], m[c, 3] + np.float32(0.5), tints[c]
                for x in range(width):
                    place = np.uint64(x >> across)
                    tint[x] = a * np.float32(us[place]) + b * np.float32(vs[place]) + offset
        row = luma[y]
        for c in range(3):
            a, tint, level = m[c, 0], tints[c], levels[c]
            for x in range(width):
                level[x] = np.int32(min(max(a * np.float32(row[x]) + tint[x], low), high))
        for x in range(width):
            out[y, x, 0], out[y, x, 1], out[y, x, 2] = levels[0, x], levels[1, x], levels[2, x]


@kernel
def _from_rgb(
    pixels: np.ndarray,
    changed: np.ndarray,
    first: int,
    left: int,
    bottom: int,
    right: int,
    down: int,
    across: int,
    m: np.ndarray,
    top: int,
    luma: np.ndarray,
    u: np.ndarray,
    v: np.ndarray,
) -> None:
    for row in range(first, bottom, 1 << down):
        for column in range(left, right, 1 << across):
            red = green = blue = count = 0.0
            touched = False
            for y in range(row, min(row + (1 << down), bottom)):
                for x in range(column, min(column + (1 << across), right)):
                    r, g, b = pixels[y, x, 0], pixels[y, x, 1], pixels[y, x, 2]
                    red, green, blue, count = red + r, green + g, blue + b, count + 1
                    if changed[y, x]:
                        touched = True
                        luma[y, x] = min(m[0, 0] * r + m[0, 1] * g + m[0, 2] * b + m[0, 3] + 0.5, top)
            if touched:
                for c, plane in ((1, u), (2, v)):
                    level = (m[c, 0] * red + m[c, 1] * green + m[c, 2] * blue) / count + m[c, 3] + 0.5
                    plane[row >> down, column >> across] = min(level, top)
