"""Open files and folders as a group of documents, and tell a mask from a picture."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from unhole import images
from unhole.errors import UnholeError
from unhole.images.formats import SUFFIXES
from unhole.server.downloads import plain_name
from unhole.server.editor.document import Document
from unhole.server.editor.store import Store
from unhole.server.editor.working import WorkingCopy

MOST = 2000  # pictures that are opened together
BLANK, PLAIN = 0.6, 0.97  # of a mask's pixels: those that are black or clear; and with them, those of its one paint
NEAR = 8  # levels of 255


def open_paths(store: Store, paths: list[Path], output: Path | None) -> Document | None:
    """The first readable one of the pictures. They are saved to `output` in the subfolders that they came from."""
    found: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise UnholeError(f"There is no file or folder {path}.")
        for file in _pictures(path, output) if path.is_dir() else [path]:
            found[file] = file.parent.relative_to(path) if path.is_dir() else Path()
            if len(found) > MOST:
                raise UnholeError(f"There are more than {MOST} pictures. Give a smaller folder.")
    if paths and not found:
        raise UnholeError(f"There are no pictures in {', '.join(map(str, paths))}.")
    group: list[Document] = []
    for file, subfolder in found.items():
        document = join(store, store.refer(file, plain_name(file.name)), group, alone=len(found) == 1)
        document.output = output and output / subfolder
    return _first_readable(store, group) if group else None


def join(store: Store, new: Document, group: list[Document], *, alone: bool) -> Document:
    """Add a new document to a group, or else the earlier work on the same file."""
    new.group = group
    document = store.resumed(new, renamed=alone)
    document.group = group
    group.append(document)
    return document


def as_mask(dropped: WorkingCopy, name: str, shape: tuple[int, int]) -> np.ndarray | None:
    """What a file marks, if it is plainly a mask for a picture of this shape."""
    every = 1 + max(dropped.box.shape) // 512
    levels = dropped.colours.to_bytes(dropped.pixels[::every, ::every])
    paint = levels[..., -1] if dropped.picture.alpha is not None and not levels[..., -1].all() else None
    paint = levels[..., : dropped.colours.count].max(2) if paint is None else paint
    blank, painted = np.mean(paint <= NEAR), np.mean(paint >= max(int(paint.max()) - NEAR, 4 * NEAR))
    colours = levels[paint > paint.max() / 2][:, : dropped.colours.count]
    is_flat = len(colours) and np.median(np.abs(colours - np.median(colours, 0))) <= 1  # unlike a cut-out photograph
    if not re.search(r"(?i)(\b|_)mask(\b|_|\d)", name) and not (blank > BLANK and blank + painted > PLAIN and is_flat):
        return None
    try:
        mask = images.mask_of(dropped.picture, shape)
    except UnholeError:
        return None
    return mask if mask.any() else None


def _first_readable(store: Store, group: list[Document]) -> Document:
    errors = []
    for document in group:
        try:
            with store.using(document.id):
                return document
        except UnholeError as error:
            errors.append(error)
    raise errors[0]


def _pictures(folder: Path, output: Path | None) -> Iterator[Path]:
    """In the order of a file manager, without hidden files and the folder of results."""
    for root, folders, names in os.walk(folder):
        folders[:] = [name for name in _visible(folders) if Path(root, name).resolve() != output]
        yield from (Path(root, name) for name in _visible(names) if name.lower().endswith(SUFFIXES))


def _visible(names: list[str]) -> list[str]:
    shown = (name for name in names if not name.startswith("."))
    return sorted(shown, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()))
