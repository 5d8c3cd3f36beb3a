"""What a file holds that its result cannot: a reader notes each part as it passes over it, and the writer says so.

Previews are not noted, since the picture itself replaces them.
"""

import contextlib
import contextvars
from collections.abc import Iterable, Iterator

from unhole.images.previews import without_jpegs

VIDEO, SOUND, LAYERS, THERMAL = "a motion photo's video", "a sound recording", "layers", "thermal data"
SECOND, GAIN, DEPTH, MATTE = "a second picture", "the HDR gain map", "the depth map", "a matte"
TRAILER, CREDENTIALS = "data after the picture", "content credentials (C2PA)"
SMALL = 1024  # bytes of unknown meaning that can hold no picture worth the name

_noted = contextvars.ContextVar[list[str] | None]("noted", default=None)


@contextlib.contextmanager
def collected() -> Iterator[list[str]]:
    """The names that are noted meanwhile."""
    token = _noted.set(names := list[str]())
    try:
        yield names
    finally:
        _noted.reset(token)


def note(name: str) -> None:
    if (names := _noted.get()) is not None:
        names.append(name)


def note_part(kind: str, label: str | bytes) -> None:
    """For a part that the file names itself."""
    label = label.decode("latin-1") if isinstance(label, bytes) else label
    note(f"the {kind} {''.join(filter(str.isprintable, label[:60])).strip()!r}")


def note_trailer(data: bytes) -> None:
    """For whatever follows the end of the picture."""
    if any(start in data for start in (b"ftypmp4", b"ftypiso", b"ftypqt", b"MotionPhoto_Data", b"mpvd")):
        note(VIDEO)
    elif len(without_jpegs(data).translate(None, b"\0\xff")) > SMALL:
        note(TRAILER)


def for_good(names: Iterable[str]) -> list[str]:
    """Those that are still worth having once the picture has changed. Credentials vouch for the old pixels."""
    return [name for name in names if name != CREDENTIALS]


def listed(names: Iterable[str]) -> str:
    *first, last = dict.fromkeys(names)
    if len(first) > 5:
        first, last = first[:5], f"{len(first) - 4} more"
    return f"{', '.join(first)} and {last}" if first else last
