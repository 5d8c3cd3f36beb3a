"""Send a command's job to one file, or to a folder."""

import inspect
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import unhole
from unhole.cli import options as o
from unhole.runtime import devices

Image = Annotated[str, Argument(metavar="IMAGE", help="A picture, or a folder of them, or its URL.")]
Output = Annotated[str, Option("--output", "-o", help="The result, whose suffix chooses the format; or a folder.")]
Page = Annotated[int | None, Option(min=1, help="Of a TIFF: change only this page.  [default: every page]")]


@dataclass(frozen=True)
class Target:
    """What every job's command takes, beside the job's own parameters."""

    image: Image
    output: Output
    page: Page = None
    device: o.Device = None
    overwrite: o.Overwrite = False
    max_megapixels: o.Megapixels = 500
    workers: o.Workers = None
    ray: o.Ray = None
    memory_mb: o.MemoryMB = None
    report: o.Report = None

    def run(self, job: str, mask: str | None = None, /, **arguments: Any) -> None:
        devices.use(self.device)
        inputs = [self.image, mask] if mask else [self.image]
        remote = self.ray or any("://" in place for place in (*inputs, self.output))
        if remote or self.report or any(Path(place).is_dir() for place in inputs):
            self.run_folder(job, mask, **arguments)
        else:
            from unhole.api.running import on_file
            from unhole.jobs.catalogue import JOBS

            on_file(JOBS[job], arguments, self.image, mask, self.output, **self._on_files())

    def run_folder(self, job: str, masks: str | None, /, **arguments: Any) -> None:
        means: dict[str, Any] = {name: getattr(self, name) for name in ("workers", "ray", "memory_mb", "report")}
        ended = unhole.process_folder(
            job, self.image, self.output, masks, progress=True, **means, **self._on_files(), **arguments
        )
        words = "done", "done before", "failed", "ignored"
        counts = ", ".join(f"{count} {word}" for count, word in zip(ended[:4], words, strict=True) if count)
        print(f"{counts}. The report is {ended.report}", file=sys.stderr if ended.failed else sys.stdout)
        if ended.failed:
            raise typer.Exit(1)

    def _on_files(self) -> dict[str, Any]:
        return {"page": self.page, "overwrite": self.overwrite, "max_pixels": self.max_megapixels * 10**6}


def targeted(command: o.Command) -> o.Command:
    """Put the fields of `Target` in the place of a command's first parameter, which gets them as one."""
    shared = list(inspect.signature(Target).parameters.values())

    def call(**given: Any) -> None:
        target = Target(**{one.name: given.pop(one.name) for one in shared})
        command(target=target, **given)

    own = list(inspect.signature(command).parameters.values())[1:]
    return o.signed(call, command, [*shared[:2], *own, *shared[2:]])
