"""`unhole export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from unhole.cli import options as o
from unhole.cli.extra import needing


def export(
    run: Annotated[Path, Argument(metavar="RUN", help="A run's folder, or its checkpoint. It may still be training.")],
    output: Annotated[Path, Option("--output", "-o", help="The .onnx file to write.")],
    bits: Annotated[int | None, Option(help="8 or 32.  [default: 8 for unhole-net, else 32]")] = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Write a run's network as a file that --method takes."""
    with needing("train"):
        from unhole.training.export import export_run

    export_run(run, output, bits=bits, overwrite=overwrite)
