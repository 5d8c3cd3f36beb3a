"""Find a folder's pictures, and the mask of each."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import NamedTuple

from unhole.batch.places import Entry, Place, explained
from unhole.errors import UnholeError
from unhole.images.formats import SUFFIXES, result_suffix

MARKER, REPORT = ".unhole-job.json", "unhole-report.jsonl"  # what a job leaves beside its results
SAVED_MASKS = "unhole-masks"  # and the folder there for the holes that it filled
ANNOTATIONS = ".json"  # LabelMe's
MASK_ENDING = re.compile(r"_mask(\d*)$", re.IGNORECASE)  # LaMa numbers a picture's masks


class Item(NamedTuple):
    """One result to make. Names are relative to their folders."""

    name: str
    output: str
    mask: str | None = None  # empty if one mask serves all
    size: int = 0  # of the file, in bytes
    verdict: tuple[str, str] | None = None  # its status and why, if it is not to be worked on
    stamps: tuple[str, ...] = ()  # of the picture, and of a mask of its own


@dataclass(frozen=True)
class Layout:
    source: Place
    masks: Place | None
    destination: Place
    only: str | None = None  # the one file of the source to take
    makes_masks: bool = False
    page: int | None = None  # the one to take of each file that has several
    ignores_unmasked: bool = False  # a picture that lacks its mask has not failed
    saves_masks: bool = False

    @property
    def shares_mask(self) -> bool:
        return self.masks is not None and not self.masks.system.isdir(self.masks.path)

    def inputs(self, item: Item) -> dict[str, Place]:
        masked = {"mask": self.masks / item.mask} if self.masks and item.mask is not None else {}
        return {"picture": self.source / item.name} | masked

    def items(self) -> Iterator[Item]:
        """In a fixed order, folder by folder. Hidden files, and the folders of masks and results, are passed over."""
        shared = self.masks if self.shares_mask else None
        passed = {place.identity for place in (self.masks, self.destination) if place}
        return self._in("", passed | {self.source.identity}, shared)

    def _in(self, prefix: str, passed: set[Hashable], shared: Place | None) -> Iterator[Item]:
        """`passed` also holds the folders above, to which a link may lead back."""
        folder = self.source / prefix[:-1]
        try:
            with explained(f"Cannot list {prefix or folder.path}"):
                entries = _visible(folder) if self.only is None else {self.only: folder.entries()[self.only]}
                mask_folder = self.masks / prefix[:-1] if self.masks and not shared else None
                mask_entries = _visible(mask_folder)
        except UnholeError as error:
            if not prefix:
                raise
            yield Item(prefix, "", verdict=("failed", str(error)))
            return
        if prefix and folder.system.exists((folder / MARKER).path):
            yield Item(prefix, "", verdict=("ignored", "It holds the results of another job."))
            return
        found, drawn = _files(entries, SUFFIXES), _files(mask_entries, (*SUFFIXES, ANNOTATIONS))
        pictures, masks = list(found), list(drawn)
        if mask_folder and mask_folder.identity == folder.identity:
            masks = [name for name in masks if MASK_ENDING.search(_stem(name)) or name not in found]
            pictures = [name for name in pictures if not MASK_ENDING.search(_stem(name))]
        elif shared and shared.parent.identity == folder.identity:
            pictures = [name for name in pictures if name != shared.name]
        if mask_folder:
            pairs = list(_paired(pictures, masks, "ignored" if self.ignores_unmasked else "failed"))
        else:
            pairs = [Item(name, name, "" if shared else None) for name in pictures]
        for item in _with_one_name_each(_as_masks(pairs) if self.makes_masks else _as_writable(pairs)):
            mask, (size, stamp) = item.mask and prefix + item.mask, found[item.name]
            stamps = (stamp, drawn[item.mask].stamp) if item.mask else (stamp,)
            yield Item(prefix + item.name, prefix + item.output, mask, size, item.verdict, stamps)
        used = {REPORT, *found, *(item.mask for item in pairs)}
        for name, entry in entries.items():
            if entry is not None and name not in used:
                yield Item(prefix + name, "", verdict=("ignored", "Its name is not that of a supported picture."))
        for name, entry in entries.items():
            if entry is None and (identity := (folder / name).identity) not in passed:
                yield from self._in(f"{prefix}{name}/", passed | {identity}, shared)


def _paired(pictures: list[str], masks: list[str], unmasked: str) -> Iterator[Item]:
    """A mask has its picture's whole name or its stem, perhaps with `_mask`, or with `_mask` and a number."""
    by_name: dict[str, list[str]] = defaultdict(list)
    for mask in masks:
        for key in {_stem(mask), MASK_ENDING.sub("", _stem(mask))}:
            by_name[key].append(mask)
    stems = {_stem(name) for name in pictures}
    for name in pictures:
        stem = _stem(name)
        whole = by_name.get(name, [])
        partial = [mask for mask in by_name.get(stem, []) if _stem(mask) == stem or _stem(mask) not in stems]
        found = _painted(whole) or _painted(partial) or whole or partial
        found = [name] if name in found and len({_stem(mask) for mask in found}) == 1 else found
        if len(found) == 1:
            yield Item(name, name, found[0])
        elif found and all((ending := MASK_ENDING.search(_stem(mask))) and ending[1] for mask in found):
            yield from (Item(name, _stem(mask) + PurePosixPath(name).suffix, mask) for mask in found)
        elif found:
            yield Item(name, name, verdict=("failed", f"It has several masks: {', '.join(found)}."))
        else:
            yield Item(name, name, verdict=(unmasked, f"It has no mask, such as {stem}.png."))


def _painted(masks: list[str]) -> list[str]:
    """These come first: a JSON file beside them may be about something else."""
    return [mask for mask in masks if not mask.lower().endswith(ANNOTATIONS)]


def _as_masks(items: list[Item]) -> list[Item]:
    """Each result as a PNG, under a name by which it will be paired with its picture."""
    counts = Counter(_stem(item.name) for item in items)
    return [i._replace(output=f"{_stem(i.name) if counts[_stem(i.name)] == 1 else i.name}.png") for i in items]


def _as_writable(items: list[Item]) -> list[Item]:
    """Each result under the suffix of a format that can be written here."""
    return [i._replace(output=_stem(i.output) + result_suffix(PurePosixPath(i.output).suffix)) for i in items]


def _with_one_name_each(items: list[Item]) -> Iterator[Item]:
    counts = Counter(item.output for item in items)
    for item in items:
        clash = "failed", f"Another result would also be named {item.output}."
        yield item._replace(verdict=clash) if counts[item.output] > 1 else item


def _visible(folder: Place | None) -> dict[str, Entry | None]:
    return {name: entry for name, entry in sorted(folder.entries().items()) if name[0] != "."} if folder else {}


def _files(entries: dict[str, Entry | None], suffixes: tuple[str, ...]) -> dict[str, Entry]:
    return {name: entry for name, entry in entries.items() if entry is not None and name.lower().endswith(suffixes)}


def _stem(name: str) -> str:
    return name.rpartition(".")[0]
