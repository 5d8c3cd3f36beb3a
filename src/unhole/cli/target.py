"""Send a command's job to one file, or to a folder."""

import inspect
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import unhole
from unhole.cli import options as o
from unhole.runtime import devices

if TYPE_CHECKING:
    from unhole.video import Writing

Image = Annotated[
    str,
    Argument(metavar="IMAGE", help="A picture, or a folder of them, or its URL; for fill and unblend, a video too."),
]
Output = Annotated[str, Option("--output", "-o", help="The result, whose suffix chooses the format; or a folder.")]
Page = Annotated[int | None, Option(min=1, help="Of a TIFF: change only this page.  [default: every page]")]
SaveMasks = Annotated[bool, Option("--save-masks", help="For a folder: keep each filled hole, in unhole-masks.")]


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
    save_masks: SaveMasks = False

    def run(self, job: str, mask: str | None = None, /, **arguments: Any) -> None:
        devices.use(self.device)
        if self.is_folder(mask):
            self.run_folder(job, mask, **arguments)
        else:
            from unhole.api.running import on_file
            from unhole.jobs.catalogue import JOBS

            _refuse(
                {"--save-masks": self.save_masks}, "is for a folder. For one picture, 'unhole mask' writes the mask"
            )
            on_file(JOBS[job], arguments, self.image, mask, self.output, **self.on_files())

    def is_folder(self, mask: str | None = None) -> bool:
        inputs = [self.image, mask] if mask else [self.image]
        remote = self.ray or any("://" in place for place in (*inputs, self.output))
        return bool(remote or self.report or any(Path(place).is_dir() for place in inputs))

    def for_video(
        self, start: str | None, end: str | None, crf: int | None, lossless: bool, *, track: bool = False
    ) -> "Writing | None":
        """How to write the result, if the input is a video or an animation. Options of the other kind are refused."""
        from unhole.video import Writing, is_moving

        if "://" in self.image or not is_moving(self.image):
            given = {"--from": start, "--to": end, "--crf": crf is not None, "--lossless": lossless, "--track": track}
            _refuse(given, "is for one video or animation on this machine")
            return None
        names = "page", "workers", "ray", "memory_mb", "report", "save_masks"
        _refuse({f"--{name.replace('_', '-')}": getattr(self, name) for name in names}, "is not for a video")
        devices.use(self.device)
        return Writing(start, end, crf, lossless, self.overwrite, self.max_megapixels * 10**6, progress=True)

    def run_folder(self, job: str, masks: str | None, /, **arguments: Any) -> None:
        means: dict[str, Any] = {name: getattr(self, name) for name in ("workers", "ray", "memory_mb", "report")}
        ended = unhole.process_folder(
            job,
            self.image,
            self.output,
            masks,
            progress=True,
            save_masks=self.save_masks,
            **means,
            **self.on_files(),
            **arguments,
        )
        words = "done", "done before", "failed", "ignored"
        counts = ", ".join(f"{count} {word}" for count, word in zip(ended[:4], words, strict=True) if count)
        print(f"{counts}. The report is {ended.report}", file=sys.stderr if ended.failed else sys.stdout)
        if ended.failed:
            raise typer.Exit(1)

    def on_files(self) -> dict[str, Any]:
        return {"page": self.page, "overwrite": self.overwrite, "max_pixels": self.max_megapixels * 10**6}


def _refuse(options: dict[str, Any], reason: str) -> None:
    for name, value in options.items():
        if value:
            raise unhole.UnholeError(f"{name} {reason}.")


def targeted(command: o.Command) -> o.Command:
    """Put the fields of `Target` in the place of a command's first parameter, which gets them as one."""
    shared = list(inspect.signature(Target).parameters.values())

    def call(**given: Any) -> None:
        target = Target(**{one.name: given.pop(one.name) for one in shared})
        command(target=target, **given)

    own = list(inspect.signature(command).parameters.values())[1:]
    return o.signed(call, command, [*shared[:2], *own, *shared[2:]])
