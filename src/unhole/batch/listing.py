"""Find a folder's pictures, and the mask of each."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import NamedTuple

from unhole.batch.places import Place, explained
from unhole.errors import UnholeError
from unhole.images.formats import SUFFIXES

MARKER, REPORT = ".unhole-job.json", "unhole-report.jsonl"  # what a job leaves beside its results
MASK_ENDING = re.compile(r"_mask(\d*)$", re.IGNORECASE)  # LaMa numbers a picture's masks


class Item(NamedTuple):
    """One result to make. Names are relative to their folders."""

    name: str
    output: str
    mask: str | None = None  # empty if one mask serves all
    size: int = 0  # of the file, in bytes
    verdict: tuple[str, str] | None = None  # its status and why, if it is not to be worked on


@dataclass(frozen=True)
class Layout:
    source: Place
    masks: Place | None
    destination: Place
    only: str | None = None  # the one file of the source to take
    makes_masks: bool = False

    def items(self) -> Iterator[Item]:
        """In a fixed order, folder by folder. Hidden files, and the folders of masks and results, are passed over."""
        shared = self.masks if self.masks and not self.masks.system.isdir(self.masks.path) else None
        passed = {place.identity for place in (self.masks, self.destination) if place}
        return self._in("", passed | {self.source.identity}, shared)

    def _in(self, prefix: str, passed: set[str], shared: Place | None) -> Iterator[Item]:
        """`passed` also holds the folders above, to which a link may lead back."""
        folder = self.source / prefix[:-1]
        try:
            with explained(f"Cannot list {prefix or folder.path}"):
                entries = _visible(folder) if self.only is None else {self.only: folder.entries()[self.only]}
                mask_folder = self.masks / prefix[:-1] if self.masks and not shared else None
                masks = [name for name, size in _visible(mask_folder).items() if _is_picture(name, size)]
        except UnholeError as error:
            if not prefix:
                raise
            yield Item(prefix, "", verdict=("failed", str(error)))
            return
        if prefix and folder.system.exists((folder / MARKER).path):
            yield Item(prefix, "", verdict=("ignored", "It holds the results of another job."))
            return
        pictures = [name for name, size in entries.items() if _is_picture(name, size)]
        if mask_folder and mask_folder.identity == folder.identity:
            masks = [name for name in masks if MASK_ENDING.search(_stem(name))]
            pictures = [name for name in pictures if not MASK_ENDING.search(_stem(name))]
        elif shared and shared.parent.identity == folder.identity:
            pictures = [name for name in pictures if name != shared.name]
        pairs = _paired(pictures, masks) if mask_folder else (Item(n, n, "" if shared else None) for n in pictures)
        for item in _with_one_name_each(_as_masks(list(pairs)) if self.makes_masks else list(pairs)):
            mask = item.mask and prefix + item.mask
            yield Item(prefix + item.name, prefix + item.output, mask, entries[item.name] or 0, item.verdict)
        for name, size in entries.items():
            if size is not None and not _is_picture(name, size) and name != REPORT:
                yield Item(prefix + name, "", verdict=("ignored", "Its name is not that of a supported picture."))
        for name, size in entries.items():
            if size is None and (identity := (folder / name).identity) not in passed:
                yield from self._in(f"{prefix}{name}/", passed | {identity}, shared)


def _paired(pictures: list[str], masks: list[str]) -> Iterator[Item]:
    """A mask has its picture's whole name or its stem, perhaps with `_mask`, or with `_mask` and a number."""
    by_name: dict[str, list[str]] = defaultdict(list)
    for mask in masks:
        for key in {_stem(mask), MASK_ENDING.sub("", _stem(mask))}:
            by_name[key].append(mask)
    stems = {_stem(name) for name in pictures}
    for name in pictures:
        stem = _stem(name)
        found = by_name.get(name) or [m for m in by_name.get(stem, []) if _stem(m) == stem or _stem(m) not in stems]
        found = [name] if name in found and len({_stem(mask) for mask in found}) == 1 else found
        if len(found) == 1:
            yield Item(name, name, found[0])
        elif found and all((ending := MASK_ENDING.search(_stem(mask))) and ending[1] for mask in found):
            yield from (Item(name, _stem(mask) + PurePosixPath(name).suffix, mask) for mask in found)
        else:
            cause = f"It has several masks: {', '.join(found)}." if found else f"It has no mask, such as {stem}.png."
            yield Item(name, name, verdict=("failed", cause))


def _as_masks(items: list[Item]) -> list[Item]:
    """Each result as a PNG, under a name by which it will be paired with its picture."""
    counts = Counter(_stem(item.name) for item in items)
    return [i._replace(output=f"{_stem(i.name) if counts[_stem(i.name)] == 1 else i.name}.png") for i in items]


def _with_one_name_each(items: list[Item]) -> Iterator[Item]:
    counts = Counter(item.output for item in items)
    for item in items:
        clash = "failed", f"Another result would also be named {item.output}."
        yield item._replace(verdict=clash) if counts[item.output] > 1 else item


def _visible(folder: Place | None) -> dict[str, int | None]:
    return {name: size for name, size in sorted(folder.entries().items()) if name[0] != "."} if folder else {}


def _is_picture(name: str, size: int | None) -> bool:
    return size is not None and name.lower().endswith(SUFFIXES)


def _stem(name: str) -> str:
    return name.rpartition(".")[0]
