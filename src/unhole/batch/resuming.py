"""Tell which results stand already. They are written whole, so their names and times say all that is needed."""

import contextlib
import fnmatch
import hashlib
import itertools
import json
import math
import os
import time
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from unhole.atomic import LEFTOVERS
from unhole.batch.listing import MARKER, Item, Layout
from unhole.batch.places import explained
from unhole.errors import UnholeError
from unhole.jobs import Job


class Claim:
    """A job's hold on a folder of results: a file that says what the job is, and when it began.

    Until the job has run to its end, that time is the file's own, and so comes from the same clock as the results'.
    """

    def __init__(self, layout: Layout, job: Job, overwrite: bool) -> None:
        self.layout, self.overwrite, self.marker = layout, overwrite, layout.destination / MARKER
        places = {"pictures": layout.source.identity, "masks": layout.masks and layout.masks.identity}
        given = {"command": type(job).__name__} | places | job.arguments()
        self.settings = {name: _digest(value) for name, value in given.items()}  # paths and URLs may be private
        with explained(f"Cannot write to {layout.destination.path}"):
            self.marker.system.makedirs(layout.destination.path, exist_ok=True)
            self.is_new, self.since = False, math.inf
            if layout.only is None:  # single pictures may go into one folder, each with its own mask
                self._take()

    def _take(self) -> None:
        earlier = json.loads(self.marker.read()) if self.marker.system.exists(self.marker.path) else {}
        changed = [name for name, value in self.settings.items() if earlier.get("settings", {}).get(name) != value]
        if earlier and changed and not self.overwrite:
            raise UnholeError(
                f"{self.layout.destination.path} holds the results of a job that differs in its {changed[0]}. "
                "Choose another folder, or use --overwrite (overwrite=True) to replace them."
            )
        self.is_new = bool(changed or (self.overwrite and "since" in earlier))
        if self.is_new:
            self._note()
        self.since = earlier["since"] if not self.is_new and "since" in earlier else self.marker.modified()

    def judged(self, items: Iterable[Item]) -> Iterator[Item]:
        """With a verdict on each whose result exists. This makes the folders, and clears what a killed run left."""
        for prefix, group in itertools.groupby(items, lambda item: item.name.rpartition("/")[0]):
            folder, members = self.layout.destination / prefix, list(group)
            try:
                with explained(f"Cannot write to {folder.path}"):
                    if not all(item.verdict for item in members):
                        folder.system.makedirs(folder.path, exist_ok=True)
                    standing = folder.entries()
                    for name in fnmatch.filter(standing, LEFTOVERS):
                        folder.system.rm_file((folder / name).path)
                    for index, item in enumerate(members):
                        if not item.verdict and item.output.rpartition("/")[2] in standing:
                            members[index] = item._replace(verdict=self._verdict(item))
            except UnholeError as error:
                members = [item._replace(verdict=item.verdict or ("failed", str(error))) for item in members]
            yield from members

    def finish(self) -> None:
        if self.layout.only is None:
            with explained(f"Cannot write to {self.layout.destination.path}"):
                self._note(since=self.since)

    def release(self) -> None:
        """A first run that has made nothing lets go of the folder, so that its command can be corrected."""
        if self.is_new:
            with contextlib.suppress(OSError):
                self.marker.system.rm_file(self.marker.path)

    def _verdict(self, item: Item) -> tuple[str, str] | None:
        layout, made = self.layout, (self.layout.destination / item.output).modified()
        inputs = [
            layout.source / item.name,
            *([layout.masks / item.mask] if layout.masks and item.mask is not None else []),
        ]
        if made < self.since:
            cause = "is not from this job"
        elif any(made < place.modified() <= time.time() for place in inputs if place.system.exists(place.path)):
            cause = "is older than its picture or mask"
        else:
            return "skipped", "An earlier run made it."
        return None if self.overwrite else ("failed", f"{item.output} exists, but {cause}. Delete it, or overwrite.")

    def _note(self, **more: float) -> None:
        self.marker.write([json.dumps({"settings": self.settings, **more}).encode()], overwrite=True)


def _digest(value: Any) -> str:
    def plain(item: Any) -> str:
        return str(item) if isinstance(item, os.PathLike) else hashlib.sha256(np.asarray(item).tobytes()).hexdigest()

    return hashlib.sha256(json.dumps(value, default=plain, sort_keys=True).encode()).hexdigest()[:16]
