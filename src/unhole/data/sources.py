"""Find pictures in folder trees, list files and tar shards."""

import json
import os
import re
import tarfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from unhole.errors import UnholeError, warn
from unhole.images.formats import JPEG, SUFFIXES
from unhole.jobs.marks import PathLike

LISTS = (".txt", ".flist", ".lst", ".list")
ARCHIVES = (".tgz", ".gz", ".bz2", ".xz", ".zst", ".zip", ".7z")
LINE = re.compile(r'"?(.+?)"?(?:\s+\d+)?')  # a path, perhaps quoted, and perhaps a class number


class Source(NamedTuple):
    name: str  # within what the user gave, so the same wherever that is moved to
    path: str
    offset: int = 0  # of a member in a tar file
    length: int = -1

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    @property
    def place(self) -> str:
        """For messages."""
        return self.path if self.length < 0 else f"{PurePosixPath(self.name).name} in {self.path}"

    def read(self) -> bytes:
        with Path(self.path).open("rb") as file:
            file.seek(self.offset)
            return file.read(self.length)


def find_pictures(places: PathLike | Iterable[PathLike], *, but: Path | None = None) -> list[Source]:
    """Every picture in these places, in a fixed order. The folder `but`, where results go, is not entered."""
    found: list[Source] = []
    for place in map(Path, [places] if isinstance(places, str | os.PathLike) else places):
        try:
            if not (pictures := list(_in_place(place, but))):
                raise UnholeError(f"There are no pictures in {place}.")
        except OSError as error:
            raise UnholeError(f"Cannot read {place}: {error.strerror}.") from error
        found += pictures
    return found


def _in_place(place: Path, but: Path | None) -> Iterable[Source]:
    place.stat()
    suffix = place.suffix.lower()
    if place.is_dir():
        return _without_labels(_in_folder(place, "", {but.resolve()} if but else set()))
    if suffix in LISTS:
        return _in_list(place)
    if suffix in ARCHIVES:
        raise UnholeError(f"{place} is compressed, so its pictures cannot be read at random. Unpack it.")
    if suffix not in (*SUFFIXES, ".tar"):
        raise UnholeError(f"{place} is not a folder, a picture, a .tar file or a list ({', '.join(LISTS)}).")
    return _without_labels(_in_file(str(place), place.name))


def _in_folder(folder: Path, prefix: str, seen: set[Path]) -> Iterator[Source]:
    """Links are followed, but to each folder once."""
    seen.add(folder.resolve())
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.startswith("."):
            continue
        if not entry.is_dir():
            yield from _in_file(entry.path, prefix + entry.name)
        elif Path(entry).resolve() not in seen:
            try:
                yield from _in_folder(Path(entry), f"{prefix}{entry.name}/", seen)
            except OSError as error:
                skipped(entry.path, error.strerror)


def _in_file(path: str, name: str) -> Iterator[Source]:
    if name.lower().endswith(SUFFIXES):
        yield Source(name, path)
    elif name.lower().endswith(".tar"):
        try:
            with tarfile.open(path, "r:") as tar:
                for member in tar:
                    inner = PurePosixPath(member.name)
                    if member.isfile() and inner.suffix.lower() in SUFFIXES and not inner.name.startswith("."):
                        yield Source(f"{name}/{inner}", path, member.offset_data, member.size)
        except (tarfile.TarError, OSError) as error:
            skipped(f"the rest of {path}", f"it is damaged or compressed ({error})")


def _in_list(path: Path) -> Iterator[Source]:
    data = path.read_bytes()
    try:
        lines = data.decode(json.detect_encoding(data)).splitlines()
    except UnicodeDecodeError as error:
        raise UnholeError(f"{path} is not UTF-8 or UTF-16 text. Save it again as UTF-8.") from error
    for number, line in enumerate(lines, 1):
        if not (match := LINE.fullmatch(line.strip())) or line.lstrip().startswith("#"):
            continue
        name = match[1].replace("\\", "/")
        if not name.lower().endswith((*SUFFIXES, ".tar")):
            raise UnholeError(f"Line {number} of {path} is not the path of a picture or a .tar file: {line!r}")
        # Places365's lists start each relative path with a slash.
        absolute = Path(name).is_absolute() and Path(name).exists()
        yield from _in_file(name if absolute else str(path.parent / name.lstrip("/")), name)


def _without_labels(sources: Iterable[Source]) -> list[Source]:
    """A PNG beside a JPEG of the same name is that photograph's label map, as in CMP Facade."""
    named = [(source, source.name.lower()) for source in sources]
    beside = {name.rpartition(".")[0] + ".png" for _, name in named if name.endswith(JPEG.suffixes)}
    kept = [source for source, name in named if name not in beside]
    if labels := len(named) - len(kept):
        skipped(f"{labels} PNG files", "each has a JPEG of the same name, and so is taken for its label map")
    return kept


def skipped(what: str, why: object) -> None:
    warn(f"Skipping {what}: {why}.")
