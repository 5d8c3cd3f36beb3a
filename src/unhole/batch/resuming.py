"""Tell which results stand already, and keep the job's record up to date."""

import contextlib
import fnmatch
import itertools
import time
from collections.abc import Iterable, Iterator

from unhole.atomic import LEFTOVERS
from unhole.batch.listing import MARKER, Item, Layout
from unhole.batch.places import Entry, Place, checksum, explained
from unhole.batch.record import Origin, Record, files_of, settings_of
from unhole.batch.worker import Outcome
from unhole.errors import UnholeError
from unhole.jobs import Job

PAUSE, PAUSE_FACTOR = 5.0, 50  # between savings of the record: seconds, and a multiple of the time that one takes


class Claim:
    """A job's hold on a folder of results.

    The record names each result's inputs before the work starts, so a run that is killed loses track of none. Single
    pictures may go into one folder, each with its own mask, and so have no record.
    """

    def __init__(self, layout: Layout, job: Job, overwrite: bool) -> None:
        self.layout, self.overwrite, self.marker = layout, overwrite, layout.destination / MARKER
        self.files = files_of(job) | ({"mask": layout.masks} if layout.masks and layout.shares_mask else {})
        self.checksums = {name: _content(place) for name, place in self.files.items()}
        self.record, self.is_new, self.due = Record(settings_of(job, layout)), True, 0.0
        self.found: bytes | None = None
        with self._writing():
            if layout.only is None and self.marker.system.exists(self.marker.path):
                self.found = self.marker.read()
                self._resume(Record.parse(self.found, self.marker.path), job)

    def _resume(self, earlier: Record | None, job: Job) -> None:
        changed = earlier.difference(job, self.layout) if earlier else None
        if (changed or not earlier) and not self.overwrite:
            which = f"that differs in its {changed}" if earlier else f"whose record, {MARKER}, is damaged"
            raise UnholeError(
                f"{self.layout.destination.path} holds the results of a job {which}. "
                "Choose another folder, or use --overwrite (overwrite=True) to replace them."
            )
        if earlier and not changed and not (self.overwrite and earlier.finished):
            earlier.settings, earlier.since = self.record.settings, earlier.since or self.marker.modified()
            self.record, self.is_new = earlier, False

    def take(self, items: Iterable[Item]) -> list[Item]:
        """With a verdict on each whose result exists. This makes the folders, and clears what a killed run left."""
        with self._writing():
            self.layout.destination.make_folder()
        judged = list(self._judged(items))
        self._save()
        if self.layout.only is None and self.record.since is None:
            with self._writing():
                self.record.since = self.marker.modified()
        return judged

    def note(self, item: Item, outcome: Outcome) -> None:
        if outcome.status == "done":
            inputs = Origin.parse(self.record.results[item.output]).inputs
            for name, value in outcome.checksums.items():
                inputs[name][1] = value
            self.record.results[item.output] = str(Origin(inputs))
        else:
            del self.record.results[item.output]
        if time.monotonic() > self.due:
            self.pause()

    def pause(self) -> None:
        """Keep the checksums so far, if the disk allows. The stamps alone do, until the inputs are moved or touched."""
        with contextlib.suppress(UnholeError):
            self._save()

    def finish(self) -> None:
        self.record.finished = True
        self._save()

    def release(self) -> None:
        """A new job that has made nothing lets go of the folder, so that its command can be corrected."""
        if not self.is_new or self.layout.only:
            self.pause()
            return
        with contextlib.suppress(OSError):
            if self.found is None:
                self.marker.system.rm_file(self.marker.path)
            else:
                self.marker.write([self.found], overwrite=True)

    def _judged(self, items: Iterable[Item]) -> Iterator[Item]:
        for prefix, group in itertools.groupby(items, lambda item: item.name.rpartition("/")[0]):
            folder, members = self.layout.destination / prefix, list(group)
            try:
                with explained(f"Cannot write to {folder.path}"):
                    if not all(item.verdict for item in members):
                        folder.make_folder()
                    standing = folder.entries()
                    for name in fnmatch.filter(standing, LEFTOVERS):
                        folder.system.rm_file((folder / name).path)
                    for index, item in enumerate(members):
                        if not item.verdict:
                            members[index] = item._replace(verdict=self._verdict(item, standing))
            except UnholeError as error:
                members = [item._replace(verdict=item.verdict or ("failed", str(error))) for item in members]
            yield from members

    def _verdict(self, item: Item, standing: dict[str, Entry | None]) -> tuple[str, str] | None:
        """None if it is to be made."""
        inputs = {name: [stamp, ""] for name, stamp in zip(("picture", "mask"), item.stamps, strict=False)}
        origin = Origin(inputs | {name: ["", value] for name, value in self.checksums.items()})
        if (name := item.output.rpartition("/")[2]) in standing:
            made = 0.0  # of a link that is broken
            with contextlib.suppress(FileNotFoundError):
                made = (self.layout.destination / item.output).modified()
            version = f"{(standing[name] or Entry()).size} {made}"
            if not (cause := self._staleness(item, origin, made, version)):
                self.record.results[item.output] = str(origin)
                return "skipped", "An earlier run made it."
            if not self.overwrite:
                return "failed", f"{item.output} exists, but {cause}. Delete it, or overwrite."
            origin.replaces = version
        self.record.results[item.output] = str(origin)
        return None

    def _staleness(self, item: Item, now: Origin, made: float, version: str) -> str | None:
        """Why a result is out of date. If it is not, `now` gets the checksums that are known."""
        places, noted = self.layout.inputs(item) | self.files, self.record.results.get(item.output)
        if self.record.since is None or made < self.record.since:
            return "is not from this job"
        if self.record.format == 1:  # only the times can tell
            times = {name: place.modified() for name, place in places.items() if place.system.exists(place.path)}
            return next((f"its {name} has changed" for name, at in times.items() if made < at <= time.time()), None)
        if noted is None or (then := Origin.parse(noted)).replaces == version:
            return "is not known to be from this picture and job"
        for name, current in now.inputs.items():
            stamp, content = then.inputs.get(name, ("", ""))
            is_untouched = stamp and stamp == current[0]
            if not (is_untouched or (content and content == (current[1] or _content(places[name])))):
                return f"its {name} has changed"
            current[1] = content
        return None

    def _save(self) -> None:
        if self.layout.only is None:
            began = time.monotonic()
            with self._writing():
                self.marker.write([self.record.encode()], overwrite=True)
            self.due = time.monotonic() + max(PAUSE, PAUSE_FACTOR * (time.monotonic() - began))

    def _writing(self) -> contextlib.AbstractContextManager[None]:
        return explained(f"Cannot write to {self.layout.destination.path}")


def _content(place: Place) -> str:
    """A file's checksum; a folder's covers the names and sizes below it. Empty if it cannot be read."""
    with contextlib.suppress(UnholeError), explained(""):
        if place.system.isdir(place.path):
            return checksum(ascii(sorted(place.system.du(place.path, total=False).items())).encode())
        return checksum(place.read())
    return ""
