"""A report's files."""

import csv
import io
import json
import os
from pathlib import Path
from typing import Any

from unhole.atomic import EXISTS, publish
from unhole.errors import UnholeError
from unhole.evaluation.page import Gallery, render

JSON, SUMMARY, CASES, PAGE = "report.json", "summary.csv", "cases.csv", "index.html"
FORMULA = ("=", "+", "-", "@", "\t", "\r")  # what a spreadsheet would run


def check_folder(folder: Path, *, overwrite: bool) -> None:
    """Raise now what would stop the report from being written later."""
    for path in (folder / name for name in (JSON, SUMMARY, CASES, PAGE, "fills")):
        if path.exists() and not overwrite:
            raise UnholeError(f"Cannot write {path}: {EXISTS}.")
    nearest = next(path for path in (folder.resolve(), *folder.resolve().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise UnholeError(f"Cannot write to {folder}: {nearest} is not a folder that can be written to.")


def write(folder: Path, found: dict[str, Any], gallery: Gallery) -> None:
    summary = [
        {key: entry[key] for key in ("method", "band", "count")} | {"metric": name} | estimate
        for entry in found["summary"]
        for name, estimate in entry["scores"].items()
    ]
    files = {
        JSON: json.dumps(found, indent=1, allow_nan=False),
        SUMMARY: _csv(summary),
        CASES: _csv(found["cases"]),
        PAGE: render(found, gallery),
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            publish([text.encode(errors="replace")], folder / name, overwrite=True)
    except OSError as error:
        raise UnholeError(f"Cannot write to {folder}: {error.strerror}.") from error


def _csv(rows: list[dict[str, Any]]) -> str:
    def cell(key: str, value: Any) -> Any:
        if key == "band" and value[0].isdigit():
            return f"{value}%"  # or else a spreadsheet reads 10-20 as a date
        return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA) else value

    writer = csv.DictWriter(text := io.StringIO(), rows[0])
    writer.writeheader()
    writer.writerows({key: cell(key, value) for key, value in row.items()} for row in rows)
    return text.getvalue()
