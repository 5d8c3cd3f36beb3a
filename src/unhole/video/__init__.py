"""Videos and animations: read and write them frame by frame, and fill a hole from what other frames saw."""

import contextlib
import os
from dataclasses import dataclass
from pathlib import Path

from unhole import checks
from unhole.errors import TooLarge, UnholeError
from unhole.images import MAX_PIXELS

CONTAINERS = {  # FFmpeg's name for each that can be written
    ".mp4": "mp4",
    ".m4v": "mp4",
    ".mov": "mov",
    ".mkv": "matroska",
    ".webm": "webm",
    ".avi": "avi",
    ".ts": "mpegts",
    ".mts": "mpegts",
    ".m2ts": "mpegts",
}
ONLY_READ = ".3gp", ".flv", ".mpeg", ".mpg", ".mxf", ".ogv", ".wmv", ".y4m"
ANIMATIONS = {".gif": "GIF", ".webp": "WEBP", ".png": "PNG", ".apng": "PNG"}
FRAME_PIXELS = 50_000_000  # at the default limit on pictures, with which it rises


@dataclass(frozen=True)
class Writing:
    """Which frames of a file are changed, and how the result is stored. Times are seconds, or `[H:]M:S`."""

    start: float | str | None = None
    end: float | str | None = None
    crf: int | None = None
    lossless: bool = False
    overwrite: bool = False
    max_pixels: int = MAX_PIXELS
    progress: bool = False

    def __post_init__(self) -> None:
        if self.crf is not None:
            checks.whole("crf", self.crf, 0, 51)
        if checks.flag("lossless", self.lossless) and self.crf is not None:
            raise UnholeError("Give a crf or ask for a lossless result, not both.")
        if self.span[0] >= self.span[1]:
            raise UnholeError(f"The end, {self.end}, must be later than the start, {self.start or 0}.")

    @property
    def span(self) -> tuple[float, float]:
        return _seconds(self.start, 0), _seconds(self.end, float("inf"))


def is_video(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() in (*CONTAINERS, *ONLY_READ) and not Path(path).is_dir()


def is_moving(path: str | os.PathLike[str]) -> bool:
    """Whether it names a video, or is a GIF, WebP or PNG file of several frames."""
    if is_video(path):
        return True
    if Path(path).suffix.lower() not in ANIMATIONS or not Path(path).is_file():
        return False
    from unhole.video.animations import is_animated

    return is_animated(Path(path))


def check_frame(width: int, height: int, max_pixels: int) -> None:
    limit = min(max_pixels, FRAME_PIXELS * max(max_pixels, MAX_PIXELS) // MAX_PIXELS)
    if width * height > limit:
        problem = f"its frames have {width}×{height} pixels, over the limit of {limit:,}"
        raise TooLarge(f"{problem}, which rises with that on pictures", width * height)


def _seconds(time: float | str | None, default: float) -> float:
    if time is None:
        return default
    with contextlib.suppress(ValueError):
        parts = [float(part) for part in str(time).split(":")]
        if len(parts) <= 3 and all(0 <= part < float("inf") for part in parts):
            return sum(part * 60**place for place, part in enumerate(reversed(parts)))
    raise UnholeError(f"A time is a number of seconds, or M:S or H:M:S, such as 1:02.5. {time!r} is not.")
