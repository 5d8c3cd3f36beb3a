"""`unhole run`."""

from typing import Annotated

from typer import Option

from unhole.cli import options as o
from unhole.cli.target import Target


def run(
    image: Annotated[str, Option(help="A picture, or a folder of them.")],
    mask: Annotated[str, Option(help="One mask for all, or a folder of masks named after their pictures.")],
    output: Annotated[str, Option(help="The folder for the results.")],
    model: Annotated[str, Option(help="A method. IOPaint's own models run auto, unless they are downloaded.")] = "auto",
    device: Annotated[str, Option(help="Ignored: a GPU is used if ONNX Runtime has one.")] = "cpu",
    overwrite: o.Overwrite = False,
    max_megapixels: o.Megapixels = 500,
    workers: o.Workers = None,
    ray: o.Ray = None,
    memory_mb: o.MemoryMB = None,
    report: o.Report = None,
) -> None:
    """Fill a folder, as 'iopaint run' spells it."""
    from unhole.methods.registry import STAND_INS, runnable

    target = Target(image, output, overwrite, max_megapixels, workers, ray, memory_mb, report)
    target.run_folder("fill", mask, method=model if model in runnable() else STAND_INS.get(model, model))
