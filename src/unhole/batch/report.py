"""Say what happened to each file: in JSON Lines, and to whoever is watching."""

import contextlib
import json
import sys
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from tqdm import tqdm

from unhole.batch.listing import Item
from unhole.batch.places import explained
from unhole.batch.worker import Outcome


class Report:
    """Lines are appended, so a file's last line stands, and what earlier runs said of it is still there."""

    def __init__(self, path: Path, total: int, show: bool) -> None:
        self.path, self.show, self.counts = path, show, Counter[str]()
        with explained(f"Cannot write {path}"):
            self.file = path.open("ab", buffering=0)
        self.bar = tqdm(total=total, unit="file", disable=None if show else True, dynamic_ncols=True)

    def add(self, item: Item, outcome: Outcome) -> None:
        self.counts[outcome.status] += 1
        self.bar.update(item.verdict is None)
        if self.show:
            is_missed = outcome.status == "failed" or (outcome.status == "ignored" and item.output != "")  # a picture
            for sentence in [outcome.message] * is_missed + list(outcome.warnings):
                named = (
                    sentence
                    if f" {item.name}:" in sentence or sentence.startswith(item.name)
                    else f"{item.name}: {sentence}"
                )
                self.bar.write("unhole: " + "".join(c if c.isprintable() else "?" for c in named), sys.stderr)
        record = {
            "file": item.name,
            "status": outcome.status,
            "output": item.output if outcome.status in ("done", "skipped") else None,
            "mask": item.mask or None,
            "marked": outcome.marked,
            "message": outcome.message or None,
            "warnings": outcome.warnings,
            "seconds": round(outcome.seconds, 3),
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
        }
        self._append(json.dumps(record).encode() + b"\n")

    @property
    def is_fruitful(self) -> bool:
        return bool(self.counts["done"] or self.counts["skipped"])

    def close(self) -> None:
        self.bar.close()
        self.file.close()

    def _append(self, line: bytes) -> None:
        """On a full disk, no part of the line stays."""
        with explained(f"Cannot write {self.path}"):
            end = self.file.tell()
            try:
                while line:
                    line = line[self.file.write(line) :]
            except OSError:
                with contextlib.suppress(OSError):
                    self.file.truncate(end)
                raise
