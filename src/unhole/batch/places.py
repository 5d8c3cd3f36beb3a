"""Files and folders, on a disk or at an fsspec URL."""

import contextlib
import hashlib
import os
from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import fsspec
from fsspec.implementations.local import LocalFileSystem

from unhole.atomic import LEFTOVERS, publish
from unhole.errors import UnholeError

# These have no folders to make: asked for one, they would create a bucket. An object appears whole, or not at all.
OBJECT_STORES = {"s3", "gs", "gcs", "abfs", "oci", "oss"}


class Entry(NamedTuple):
    """A file, as its folder lists it."""

    size: int = 0
    stamp: str = ""  # changes when the file does, and sometimes when it does not; empty if the listing cannot tell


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
    def has_folders(self) -> bool:
        protocols = self.system.protocol
        return OBJECT_STORES.isdisjoint([protocols] if isinstance(protocols, str) else protocols)

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def parent(self) -> "Place":
        return self._replace(path=self.path.rpartition("/")[0] or "/")

    @property
    def address(self) -> str:
        """Its URL, or its path with every link followed."""
        return os.path.realpath(self.path) if self.is_local else self.system.unstrip_protocol(self.path)

    @property
    def identity(self) -> Hashable:
        """The same for every name that leads to it: through links, mounts, or another spelling."""
        with contextlib.suppress(OSError):
            if self.is_local and (status := Path(self.path).stat()).st_ino:
                return status.st_dev, status.st_ino
        return os.path.normcase(self.address) if self.is_local else self.address

    def lineage(self) -> list["Place"]:
        """Where it really lies, and then each folder above that."""
        if self.is_local:
            real = Path(self.address)
            return [self._replace(path=path.as_posix()) for path in (real, *real.parents)]
        parts = self.path.split("/")
        return [self._replace(path="/".join(parts[:count])) for count in range(len(parts), 0, -1)]

    def entries(self) -> dict[str, Entry | None]:
        """By name, with None for each folder. A folder that does not exist has none."""
        try:
            if self.is_local:  # fsspec would drop a file that it cannot look at
                return {entry.name: _local(entry) for entry in os.scandir(self.path)}
            found = {info["name"].rstrip("/"): info for info in self.system.ls(self.path, detail=True)}
        except FileNotFoundError:
            return {}
        found.pop(self.path, None)
        return {path.rpartition("/")[2]: _remote(info) for path, info in found.items()}

    def modified(self) -> float:
        return self.system.modified(self.path).timestamp()

    def read(self) -> bytes:
        if self.is_local and not self.system.isfile(self.path):  # to open a pipe would be to wait for ever
            raise OSError(0, "it is not an ordinary file, or its link is broken")
        return self.system.cat_file(self.path)

    def make_folder(self) -> None:
        if self.has_folders:
            self.system.makedirs(self.path, exist_ok=True)

    def write(self, pieces: list[bytes], *, overwrite: bool) -> None:
        """Whole, or not at all."""
        if self.is_local:
            return publish(pieces, Path(self.path), overwrite=overwrite)
        # fsspec's own `mv` is no rename: it copies, and takes brackets in a name for a pattern.
        if not self.has_folders or type(self.system).mv is fsspec.AbstractFileSystem.mv:
            self.system.pipe_file(self.path, b"".join(pieces))
            return None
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
    except (UnholeError, MemoryError):
        raise
    except Exception as error:
        cause = getattr(error, "strerror", None) or f"{type(error).__name__} ({error})"
        raise UnholeError(f"{failure}: {cause}.") from error


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _local(entry: os.DirEntry[str]) -> Entry | None:
    with contextlib.suppress(OSError):
        if entry.is_dir():
            return None
        status = entry.stat()  # a copy can keep a file's time of modification, but not its time of change
        facts = status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
        return Entry(status.st_size, checksum(ascii(facts).encode()))
    return Entry()


def _remote(info: dict[str, Any]) -> Entry | None:
    if info["type"] == "directory":
        return None
    telling = info.keys() - {"name", "size", "type"}  # each protocol has its own names for times and checksums
    return Entry(info["size"] or 0, checksum(ascii(sorted(info.items())).encode()) if telling else "")
