"""The file beside a job's results that says what the job is, and what each result was made from."""

import dataclasses
import hashlib
import json
import os
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from unhole.batch.listing import Layout
from unhole.batch.places import Place, checksum
from unhole.errors import UnholeError
from unhole.jobs import Job

FORMAT = 2


@dataclass
class Origin:
    """What one result is made from: for its picture, its mask and the job's own files, a stamp and a checksum.

    It is noted before the work, when the stamps are known from the listing. The worker's checksums follow.
    """

    inputs: dict[str, list[str]]
    replaces: str = ""  # the size and time of an older result, until this one has taken its place

    @classmethod
    def parse(cls, text: str) -> Self:
        inputs, replaces = text.split(";")
        triples = (one.split(":") for one in inputs.split(","))
        return cls({name: [stamp, content] for name, stamp, content in triples}, replaces)

    def __str__(self) -> str:
        """As the record holds it, in memory too: there may be millions."""
        return ",".join(":".join([name, *known]) for name, known in self.inputs.items()) + f";{self.replaces}"


@dataclass
class Record:
    settings: dict[str, str]  # checksums, since paths and URLs may be private
    since: float | None = None  # when the job began, by the results' own clock; at first, the time of this file
    finished: bool = False
    results: dict[str, str] = field(default_factory=dict)  # each one's `Origin`
    format: int = FORMAT  # format 1 has no `results`

    @classmethod
    def parse(cls, data: bytes, name: str) -> Self | None:
        """None if it is damaged."""
        try:
            stored = json.loads(data)
            if (number := stored.get("format", 1)) > FORMAT:
                raise UnholeError(f"{name} has format {number}, which needs a newer unhole.")
            since = float(stored["since"]) if stored.get("since") is not None else None
            if number == 1:
                return cls(dict(stored["settings"]), since, since is not None, format=1)
            results = {name: str(Origin.parse(origin)) for name, origin in stored["results"].items()}
            return cls(dict(stored["settings"]), since, stored["finished"], results)
        except UnholeError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError):
            return None

    def encode(self) -> bytes:
        return json.dumps(vars(self) | {"format": FORMAT}).encode()

    def difference(self, job: Job, layout: Layout) -> str | None:
        """The first setting in which the recorded job differs. One that it did not yet have was at its default."""
        earlier, now = _digests(_defaults(job) | {"page": None}) | self.settings, settings_of(job, layout)
        if self.format == 1:  # `unhole run` and `unhole fill` were one job
            now.pop("as_iopaint", None)
        return next((name for name, value in now.items() if earlier.get(name) != value), None)


def settings_of(job: Job, layout: Layout) -> dict[str, str]:
    places = {"pictures": layout.source.address, "masks": layout.masks and layout.masks.address}
    return _digests({"command": type(job).__name__} | places | job.arguments() | {"page": layout.page})


def files_of(job: Job) -> dict[str, Place]:
    """What the job reads besides a picture and its mask, by the argument that names it."""
    arguments, found = job.arguments(), {}
    kinds = {name: parameter.kind for name, parameter in job.parameters().items()}
    options = arguments.get("options", {})  # those that are text are paths
    for name, value in (arguments | options).items():
        for number, part in enumerate(value if isinstance(value, list | tuple) else [value]):
            if isinstance(part, str | os.PathLike):
                path = str(part).partition(":")[2] if name == "find" else str(part)
                if kinds.get(name) == "mask" or name in ("model", *options) or path.lower().endswith(".onnx"):
                    found[f"{name} {number + 1}" if number else name] = Place.of(path)
    return found


def _defaults(job: Job) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for one in dataclasses.fields(job):
        if isinstance(inner := getattr(job, one.name), Job):
            found |= _defaults(inner)
        elif one.default is not dataclasses.MISSING:
            found[one.name] = one.default
        elif one.default_factory is not dataclasses.MISSING:
            found[one.name] = one.default_factory()
    return found


def _digests(settings: dict[str, Any]) -> dict[str, str]:
    def plain(item: Any) -> str:
        return str(item) if isinstance(item, os.PathLike) else hashlib.sha256(np.asarray(item).tobytes()).hexdigest()

    if "invert_mask" in settings:  # left unsaid, it refuses some masks, but gives no other result
        settings = settings | {"invert_mask": bool(settings["invert_mask"])}
    return {n: checksum(json.dumps(value, default=plain, sort_keys=True).encode()) for n, value in settings.items()}
