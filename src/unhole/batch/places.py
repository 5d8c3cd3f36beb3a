"""Files and folders, on a disk or at an fsspec URL."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import fsspec
from fsspec.implementations.local import LocalFileSystem

from unhole.atomic import LEFTOVERS, publish
from unhole.errors import UnholeError


class Place(NamedTuple):
    system: Any  # fsspec's
    path: str  # absolute, with forward slashes

    @classmethod
    def of(cls, given: str | os.PathLike[str]) -> "Place":
        if "://" not in str(given):
            return cls(LocalFileSystem(), Path(given).resolve().as_posix())
        try:
            place = cls(*fsspec.url_to_fs(str(given), use_listings_cache=False))
        except Exception as error:  # each protocol has its own errors
            raise UnholeError(f"Cannot open that {str(given).partition('://')[0]} URL: {error}") from error
        return cls.of(place.path) if place.is_local else place._replace(path=place.path.rstrip("/"))

    def __truediv__(self, name: str) -> "Place":
        return self._replace(path=f"{self.path.rstrip('/')}/{name}") if name else self

    @property
    def is_local(self) -> bool:
        return isinstance(self.system, LocalFileSystem)

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def parent(self) -> "Place":
        return self._replace(path=self.path.rpartition("/")[0] or "/")

    @property
    def identity(self) -> str:
        """The same for every link to it."""
        return os.path.realpath(self.path) if self.is_local else self.system.unstrip_protocol(self.path)

    def entries(self) -> dict[str, int | None]:
        """By name: each file's size, and None for each folder. A folder that does not exist has none."""
        try:
            if self.is_local:  # fsspec would drop a file that it cannot look at
                return {entry.name: _size(entry) for entry in os.scandir(self.path)}
            found = {info["name"].rstrip("/"): info for info in self.system.ls(self.path, detail=True)}
        except FileNotFoundError:
            return {}
        found.pop(self.path, None)
        return {p.rpartition("/")[2]: None if i["type"] == "directory" else i["size"] or 0 for p, i in found.items()}

    def modified(self) -> float:
        return self.system.modified(self.path).timestamp()

    def read(self) -> bytes:
        return self.system.cat_file(self.path)

    def write(self, pieces: list[bytes], *, overwrite: bool) -> None:
        """Whole, or not at all."""
        if self.is_local:
            return publish(pieces, Path(self.path), overwrite=overwrite)
        temporary = self.parent / LEFTOVERS.replace("*", os.urandom(8).hex())
        try:
            self.system.pipe_file(temporary.path, b"".join(pieces))
            self.system.mv(temporary.path, self.path)
        except BaseException:
            with contextlib.suppress(Exception):
                self.system.rm_file(temporary.path)
            raise
        return None


@contextlib.contextmanager
def explained(failure: str) -> Iterator[None]:
    """Turn whatever a file system raises into one sentence."""
    try:
        yield
    except UnholeError:
        raise
    except Exception as error:
        cause = getattr(error, "strerror", None) or f"{type(error).__name__} ({error})"
        raise UnholeError(f"{failure}: {cause}.") from error


def _size(entry: os.DirEntry[str]) -> int | None:
    with contextlib.suppress(OSError):
        return None if entry.is_dir() else entry.stat().st_size
    return 0
