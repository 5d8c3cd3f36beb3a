"""Refuse a run that would write over, or among, what it reads. Files are compared, never their names."""

import itertools
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path

from unhole.batch.listing import SAVED_MASKS, Item, Layout
from unhole.batch.places import Place
from unhole.errors import UnholeError


def check_folders(layout: Layout) -> None:
    for given, what in ((layout.source, "pictures"), (layout.masks, "masks")):
        if given and given.identity == layout.destination.identity:
            raise UnholeError(f"The results would take the place of the {what}. Give another folder for them.")
        saved = layout.destination / SAVED_MASKS
        if given and layout.saves_masks and any(above.identity == saved.identity for above in given.lineage()):
            raise UnholeError(f"The saved masks would lie among the {what}, in {saved.path}. Give another folder.")


def check_files(layout: Layout, items: Sequence[Item], others: Iterable[Place], report: Path) -> None:
    """`others` are the files that the job reads for every picture."""
    outputs = [item.output for item in items if not item.verdict]
    _check_surroundings(layout, _folders(item.name for item in items), _folders(outputs))
    written: dict[Hashable, list[Place]] = {}
    for place in (layout.destination / output for output in outputs):
        path = Path(place.path)
        if not place.is_local or (path.exists() and not path.is_symlink()):  # a link is replaced, and not followed
            written.setdefault(place.identity, []).append(place)
    appended = Place.of(report).identity
    for original in itertools.chain(others, (place for item in items for place in layout.inputs(item).values())):
        if (identity := original.identity) == appended:
            raise UnholeError(f"The report would be written into {original.path}. Give another file for it.")
        for place in written.get(identity, ()):
            if original.lineage()[1].identity == place.parent.identity:  # a hard link elsewhere keeps its content
                raise UnholeError(f"The result {place.path} would replace {original.path}. Give another folder.")


def _check_surroundings(layout: Layout, read: list[str], written: list[str]) -> None:
    """From each folder of results, the way up must reach the destination before any folder that is read."""
    roots, results = filter(None, (layout.source, layout.masks)), layout.destination.identity
    sources = {(root / name).identity: root / name for root in roots for name in read}
    for folder in (layout.destination / name for name in written):
        for above in folder.lineage():
            if (identity := above.identity) == results:
                break
            if identity in sources:
                raise UnholeError(
                    f"The results in {folder.path} would lie among the originals in {sources[identity].path}. "
                    "Give another folder for them."
                )


def _folders(names: Iterable[str]) -> list[str]:
    """Those that hold these relative names, and those above them; the top one is empty."""
    holding = [folder.split("/") for folder in {name.rpartition("/")[0] for name in names}]
    return sorted({"/".join(parts[:count]) for parts in holding for count in range(len(parts) + 1)})
