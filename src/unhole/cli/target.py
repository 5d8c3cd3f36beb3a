"""Send a command's job to one file, or to a folder."""

import sys
from pathlib import Path
from typing import Any, NamedTuple

import typer

import unhole

CALLS = {"fill": "inpaint_file", "mask": "mask_file"}  # the others are named after their commands


class Target(NamedTuple):
    image: str
    output: str
    overwrite: bool
    max_megapixels: int
    workers: int | None
    ray: str | None
    memory_mb: int | None
    report: Path | None

    def run(self, job: str, mask: str | None = None, /, **options: Any) -> None:
        inputs = [self.image, mask] if mask else [self.image]
        remote = self.ray or any("://" in place for place in (*inputs, self.output))
        if remote or self.report or any(Path(place).is_dir() for place in inputs):
            self.run_folder(job, mask, **options)
        else:
            masks = {"mask": mask} if job in ("fill", "restore") else {}
            call = getattr(unhole, CALLS.get(job, f"{job}_file"))
            call(source=self.image, destination=self.output, **masks, **self._limits(), **options)

    def run_folder(self, job: str, masks: str | None, /, **options: Any) -> None:
        means: dict[str, Any] = {name: getattr(self, name) for name in ("workers", "ray", "memory_mb", "report")}
        ended = unhole.process_folder(
            job, self.image, self.output, masks, progress=True, **means, **self._limits(), **options
        )
        words = "done", "done before", "failed", "ignored"
        counts = ", ".join(f"{count} {word}" for count, word in zip(ended[:4], words, strict=True) if count)
        print(f"{counts}. The report is {ended.report}", file=sys.stderr if ended.failed else sys.stdout)
        if ended.failed:
            raise typer.Exit(1)

    def _limits(self) -> dict[str, Any]:
        return {"overwrite": self.overwrite, "max_pixels": self.max_megapixels * 10**6}
