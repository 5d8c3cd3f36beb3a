"""Save documents: to their output folder, or as a parcel for the browser to download."""

import asyncio
import contextlib
import itertools
import os
import secrets
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from unhole import images
from unhole.errors import UnholeError, warn
from unhole.images.formats import Format
from unhole.server import downloads
from unhole.server.editor.document import Document
from unhole.server.editor.history import NEVER
from unhole.server.editor.step import HOLE

ARCHIVE = "unhole-pictures.zip"


def write(document: Document, format: str | None) -> Path:
    """Write to the output folder. The only file that is ever replaced is the one that this document wrote."""
    assert document.output
    working, target = document.working, _target(document, format)
    path = next(path for path in _paths(document, target) if not os.path.lexists(path) or document.wrote(path))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UnholeError(f"Cannot make the folder {path.parent}: {error.strerror}.") from error
    images.write_picture(working.picture, working.pixels, _changed(document), path, overwrite=document.wrote(path))
    saved = document.history.facts.position if _is_finished(document) else NEVER
    document.history.note(saved=saved, written=str(path), stamp=path.stat().st_mtime_ns)
    return path


def is_written(document: Document) -> bool:
    """Whether the output folder holds the picture as it is now."""
    return document.standing == "saved" and Path(document.history.facts.written).parent == document.output


class Parcel:
    """One picture, or an archive of several, on disk until the browser has taken it or refused it."""

    def __init__(self, folder: Path, *, several: bool) -> None:
        self.id, self.name, self.media_type = secrets.token_hex(16), ARCHIVE, "application/zip"
        self.file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115 (it outlives the request)
        self.archive = zipfile.ZipFile(self.file, "w") if several else None
        self.positions: dict[Document, int] = {}  # of the documents that it holds whole
        self.is_empty, self.was_taken = True, False
        self.settled = asyncio.Event()

    def add(self, document: Document, format: str | None) -> None:
        working, target = document.working, _target(document, format)
        pieces = images.encode_picture(working.picture, working.pixels, _changed(document), target, document.name)
        names = (downloads.result_name(document.name, target, ending) for ending in _endings())
        if self.archive:
            name = next(name for name in names if name not in self.archive.namelist())
            with self.archive.open(name, "w", force_zip64=True) as member:
                member.writelines(pieces)
        else:
            self.name, self.media_type = next(names), target.media_type
            self.file.writelines(pieces)
        self.is_empty = False
        if _is_finished(document):
            self.positions[document] = document.history.facts.position

    def seal(self) -> None:
        if self.archive:
            self.archive.close()

    def note_sent(self) -> None:
        for document, position in self.positions.items():
            with document.lock, contextlib.closing(document.history) as history:
                history.note(saved=position, written="")


def _target(document: Document, format: str | None) -> Format:
    """The format with this name; or the picture's own, unless the edits have outgrown that."""
    try:
        return downloads.chosen_format(document.working.picture, format)
    except UnholeError:
        if format:
            raise
        return downloads.chosen_format(document.working.picture, "tiff")


def _changed(document: Document) -> np.ndarray:
    return np.logical_or(*document.changed())


def _is_finished(document: Document) -> bool:
    if unfinished := document.working.has(HOLE):
        advice = "What is still marked has not been removed from it. Press Remove, then save again."
        warn(f"{document.name}: {advice}")
    return not unfinished


def _endings() -> Iterator[str]:
    return itertools.chain(["filled"], (f"filled-{number}" for number in itertools.count(2)))


def _paths(document: Document, target: Format) -> Iterator[Path]:
    assert document.output
    return (
        document.output / downloads.result_name(document.name, target, e) for e in itertools.chain([""], _endings())
    )
