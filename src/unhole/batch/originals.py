"""Refuse a run that would write over, or among, what it reads. Files are compared, never their names."""

from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path, PurePosixPath

from unhole.batch.listing import Item, Layout
from unhole.batch.places import Place
from unhole.errors import UnholeError


def check_folders(layout: Layout) -> None:
    for given, what in ((layout.source, "pictures"), (layout.masks, "masks")):
        if given and given.identity == layout.destination.identity:
            raise UnholeError(f"The results would take the place of the {what}. Give another folder for them.")


def check_files(layout: Layout, items: Sequence[Item], others: Iterable[Place], report: Path) -> None:
    """`others` are the files that the job reads for every picture."""
    outputs = [item.output for item in items if not item.verdict]
    read = {str(folder) for item in items for folder in PurePosixPath(item.name).parents}
    folders = {(root / name).identity: root / name for root in _roots(layout) for name in _plain(read)}
    results = layout.destination.identity
    for name in _plain({str(PurePosixPath(output).parent) for output in outputs}):
        for above in (layout.destination / name).lineage():
            if (identity := above.identity) == results:
                break
            if identity in folders:
                raise UnholeError(
                    f"The results in {(layout.destination / name).path} would lie among the originals in "
                    f"{folders[identity].path}. Give another folder for them."
                )

    written: dict[Hashable, list[Place]] = {}
    for place in (layout.destination / output for output in outputs):
        if place.is_local and Path(place.path).exists() and not Path(place.path).is_symlink():  # a link is replaced
            written.setdefault(place.identity, []).append(place)
    appended = Place.of(report).identity if report.exists() else None
    if not written and not appended:
        return
    originals = (place for item in items for place in layout.inputs(item).values())
    for original in (place for place in (*originals, *others) if place.is_local):
        identity = original.identity
        if identity == appended:
            raise UnholeError(f"The report would be written into {original.path}. Give another file for it.")
        for place in written.get(identity, ()):
            if original.lineage()[1].identity == place.parent.identity:  # a hard link elsewhere keeps its content
                raise UnholeError(f"The result {place.path} would replace {original.path}. Give another folder.")


def _roots(layout: Layout) -> list[Place]:
    return [layout.source, *([layout.masks] if layout.masks else [])]


def _plain(folders: set[str]) -> list[str]:
    return sorted("" if name == "." else name for name in folders)
