"""Animated GIF, WebP and PNG.

Pillow reads them. Its writers hold every frame in memory and merge those that are alike, so it encodes one frame at a
time, and the frames are joined here.
"""

import contextlib
import io
import struct
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
from PIL import GifImagePlugin, Image, PngImagePlugin, WebPImagePlugin

from unhole.errors import UnholeError
from unhole.images import Edit, Picture
from unhole.images.codings import Palette
from unhole.images.formats import by_content
from unhole.images.tones import Tones
from unhole.video import ANIMATIONS, Writing, check_frame
from unhole.video.frames import Film, Frame

# `Image.open` has a limit of its own.
READERS: dict[str, Any] = {
    "GIF": GifImagePlugin.GifImageFile,
    "PNG": PngImagePlugin.PngImageFile,
    "WebP": WebPImagePlugin.WebPImageFile,
}
WEBP_QUALITY = 92


class Still(Frame):
    def __init__(self, pixels: np.ndarray, time: float, duration: float) -> None:
        self.pixels, self.time, self.duration = pixels, time, duration
        self.changed = np.zeros(pixels.shape[:2], bool)

    def picture(self) -> Picture:
        return Picture.of(self.pixels)

    def change(self, edit: Edit) -> None:
        self.pixels, self.changed = edit.pixels, edit.changed


class Animation(Film):
    def __init__(self, path: Path, max_pixels: int) -> None:
        self.path, self.lost = path, []
        with _open(path) as image:
            check_frame(image.width, image.height, max_pixels)
            self.first = int(image.info.get("default_image", False))  # a cover, which is no part of the animation
            self.count, self.profile = image.n_frames - self.first, image.info.get("icc_profile")
            loop = image.info.get("loop")
            self.plays = (1 if loop is None else loop and loop + 1) if image.format == "GIF" else loop or 0
            self.lossy = image.format == "WEBP" and _has_lossy_frame(path)
            self.lost += ["the metadata"] * any(image.info.get(key) for key in ("exif", "xmp", "comment"))
            if image.format == "PNG" and ";16" in str(image.tile[0].args):
                raise UnholeError("an animation of 16 bits cannot be kept as one; write a .mkv")
            self.mode = "RGBA" if image.has_transparency_data else "RGB"
        if self.mode == "RGBA" and all(frame.pixels[..., 3].min() == 255 for frame in self.frames()):
            self.mode = "RGB"  # transparency only served to build on earlier frames

    def frames(self) -> Iterator[Still]:
        with _open(self.path) as image:
            time = 0.0
            for number in range(self.first, self.first + self.count):
                image.seek(number)
                pixels = np.array(image.convert(self.mode))
                yield Still(pixels, time / 1000, (duration := image.info.get("duration", 0)) / 1000)
                time += duration


def is_animated(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            head = file.read(64)
        if head.startswith(b"RIFF"):  # by its flag, which spares reading a still picture twice
            return head[12:16] == b"VP8X" and bool(head[20] & 2)
        with _open(path) as image:
            return bool(image.is_animated)
    except Exception:  # the reader of pictures will name the cause
        return False


def _open(path: Path) -> Any:
    with path.open("rb") as file:
        return READERS[by_content(file.read(64)).name](path)


def _has_lossy_frame(path: Path) -> bool:
    frames = (body[16:] for name, body in _riff(path.read_bytes()[12:]) if name == b"ANMF")
    return any(name == b"VP8 " for frame in frames for name, _ in _riff(frame))


def _riff(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    place = 0
    while place + 8 <= len(data):
        name, size = struct.unpack_from("<4sI", data, place)
        yield name, data[place + 8 : place + 8 + size]
        place += 8 + size + size % 2


@contextlib.contextmanager
def writer(film: Film, file: IO[bytes], suffix: str, settings: Writing) -> Iterator[Callable[[Frame], None]]:
    if isinstance(film, Animation):
        plays, profile, exact = film.plays, film.profile, not film.lossy
    else:
        plays, profile, exact = 0, None, False
        film.lost.append("any sound, subtitles and tags")
    kind: type[_Writer] = {"GIF": _Gif, "WEBP": _WebP, "PNG": _Png}[ANIMATIONS[suffix]]
    out = kind(file, plays, profile, exact or settings.lossless)
    yield out.add
    out.finish()


class _Writer:
    ticks = 1000  # in a second

    def __init__(self, file: IO[bytes], plays: int, profile: bytes | None, exact: bool) -> None:
        self.file, self.plays, self.profile, self.exact = file, plays, profile, exact
        self.count = 0
        self.waiting: Frame | None = None

    def add(self, frame: Frame | None) -> None:
        """A frame lasts until the next one starts."""
        if (last := self.waiting) is not None:
            end = last.time + last.duration if frame is None else frame.time
            picture = last.picture()
            levels = picture.pixels if picture.bits == 8 else Tones(picture).to_bytes(picture.pixels)
            levels = levels.repeat(3, 2) if levels.shape[2] == 1 else levels
            self.write(levels, round(end * self.ticks) - round(last.time * self.ticks), last)
            self.count += 1
        self.waiting = frame

    def write(self, pixels: np.ndarray, duration: int, frame: Frame) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        self.add(None)


class _Gif(_Writer):
    """Frames may show more than 256 colours by building on each other, so only what differs is stored."""

    ticks = 100
    shown: np.ndarray | None = None

    def write(self, pixels: np.ndarray, duration: int, frame: Frame) -> None:
        height, width, channels = pixels.shape
        if not self.count:
            self.file.write(b"GIF89a" + struct.pack("<HHBBB", width, height, 0x70, 0, 0))
            if self.plays != 1:
                self.file.write(b"!\xff\x0bNETSCAPE2.0\x03\x01" + struct.pack("<HB", max(self.plays - 1, 0), 0))
        colours = pixels[..., :3].astype(np.int32) @ np.array([1, 1 << 8, 1 << 16], np.int32)
        changed = frame.changed if isinstance(frame, Still) else np.ones((height, width), bool)
        drawn = pixels[..., 3] > 127 if channels == 4 else np.ones((height, width), bool)
        if (
            channels == 3
            and self.shown is not None
            and len(np.unique(differing := colours[colours != self.shown])) < 256
        ):
            drawn = colours != self.shown if len(differing) else drawn
        elif channels == 3 and self.shown is not None and len(np.unique(colours[~changed])) > 256:
            drawn = colours != self.shown
        clear = channels == 4 or not drawn.all()
        table = _table(colours[drawn & ~changed], colours[drawn & changed], 256 - clear)
        wanted, places = np.unique(colours[drawn], return_inverse=True)
        indices = np.full((height, width), len(table) % 256, np.uint8)
        indices[drawn] = Palette(_rgb(table)).store(_rgb(wanted))[:, 0][places]
        self.shown = np.where(drawn, table.take(indices, mode="clip"), colours if self.shown is None else self.shown)
        image = Image.fromarray(indices)
        image.putpalette(_rgb(np.append(table, [0] * clear).astype(np.int32)).tobytes())
        options = {"transparency": len(table)} if clear else {}
        options |= {"duration": 10 * duration, "disposal": 2 if channels == 4 else 1, "include_color_table": True}
        self.file.writelines(GifImagePlugin.getdata(image, (0, 0), **options))

    def finish(self) -> None:
        super().finish()
        self.file.write(b";")


def _table(kept: np.ndarray, new: np.ndarray, room: int) -> np.ndarray:
    """Packed colours: those that the source had, exactly, and the best for the new ones in the room that is left."""
    table = np.unique(kept)
    if len(table) > room:
        table, new = table[:0], np.concatenate([kept, new])
    if len(new := new[~np.isin(new, table)]) and len(table) < room:
        reduced = Image.fromarray(_rgb(new)[None]).quantize(room - len(table))
        more = np.reshape(reduced.getpalette() or [], (-1, 3))[: room - len(table)] @ [1, 1 << 8, 1 << 16]
        table = np.union1d(table, more)
    return (table if len(table) else np.zeros(1)).astype(np.int32)


def _rgb(packed: np.ndarray) -> np.ndarray:
    return packed.astype("<i4").view(np.uint8).reshape(-1, 4)[:, :3].copy()


class _WebP(_Writer):
    def write(self, pixels: np.ndarray, duration: int, frame: Frame) -> None:
        size = _three(pixels.shape[1] - 1) + _three(len(pixels) - 1)
        if not self.count:
            flags = 2 | 16 * (pixels.shape[2] == 4) | 32 * bool(self.profile)
            self.file.write(b"RIFF\0\0\0\0WEBP" + _riff_chunk(b"VP8X", struct.pack("<I", flags) + size))
            self.file.write(_riff_chunk(b"ICCP", self.profile) if self.profile else b"")
            self.file.write(_riff_chunk(b"ANIM", struct.pack("<IH", 0, min(self.plays, 65535))))
        quality = 50 if self.exact else WEBP_QUALITY  # without loss it is the effort
        Image.fromarray(pixels).save(still := io.BytesIO(), "WEBP", lossless=self.exact, quality=quality, exact=True)
        coded = b"".join(_riff_chunk(name, body) for name, body in _riff(still.getvalue()[12:]) if name != b"VP8X")
        self.file.write(_riff_chunk(b"ANMF", bytes(6) + size + _three(duration) + b"\2" + coded))  # 2: do not blend

    def finish(self) -> None:
        super().finish()
        size = self.file.tell() - 8
        self.file.seek(4)
        self.file.write(struct.pack("<I", size))


def _three(number: int) -> bytes:
    return number.to_bytes(3, "little")


def _riff_chunk(name: bytes, body: bytes) -> bytes:
    return name + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)


class _Png(_Writer):
    sequence = control = 0  # the next chunk's number, and the place of the count of frames

    def write(self, pixels: np.ndarray, duration: int, frame: Frame) -> None:
        Image.fromarray(pixels).save(still := io.BytesIO(), "PNG", icc_profile=self.profile)
        chunks = PngImagePlugin.ChunkStream(io.BytesIO(still.getvalue()[8:]))
        self.file.write(b"" if self.count else still.getvalue()[:8])
        coded = []
        while (head := chunks.read())[0] != b"IEND":
            body = chunks.fp.read(head[2] + 4)[:-4]  # type: ignore[union-attr]
            if head[0] == b"IDAT":
                coded.append(body)
            elif not self.count:
                self._chunk(head[0], body)
        if not self.count:
            self.control = self.file.tell()
            self._chunk(b"acTL", bytes(8))
        delay = (duration, 1000) if duration < 2**16 else (min(duration // 1000, 65535), 1)
        self._numbered(b"fcTL", struct.pack(">4I2H2B", pixels.shape[1], len(pixels), 0, 0, *delay, 0, 0))
        if self.count:
            self._numbered(b"fdAT", b"".join(coded))
        else:
            self._chunk(b"IDAT", b"".join(coded))

    def finish(self) -> None:
        super().finish()
        self._chunk(b"IEND", b"")
        self.file.seek(self.control)
        self._chunk(b"acTL", struct.pack(">2I", self.count, self.plays))

    def _numbered(self, name: bytes, body: bytes) -> None:
        self._chunk(name, struct.pack(">I", self.sequence) + body)
        self.sequence += 1

    def _chunk(self, name: bytes, body: bytes) -> None:
        self.file.write(struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body)))
