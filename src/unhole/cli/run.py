"""`unhole run`."""

from typing import Annotated

from typer import Option

from unhole.cli import options as o
from unhole.cli.target import Target
from unhole.errors import UnholeError, warn
from unhole.runtime import devices


def run(
    image: Annotated[str, Option(help="A picture, or a folder of them.")],
    mask: Annotated[str, Option(help="One mask for all, or a folder of masks named after their pictures.")],
    output: Annotated[str, Option(help="The folder for the results.")],
    model: Annotated[str, Option(help="A method. IOPaint's own models run auto, unless they are downloaded.")] = "auto",
    model_dir: Annotated[str | None, Option(help="Ignored: IOPaint's weights are for PyTorch.")] = None,
    device: o.Device = None,
    overwrite: o.Overwrite = False,
    max_megapixels: o.Megapixels = 500,
    workers: o.Workers = None,
    ray: o.Ray = None,
    memory_mb: o.MemoryMB = None,
    report: o.Report = None,
) -> None:
    """Fill a folder, as 'iopaint run' spells it and reads its masks."""
    from unhole.methods.registry import STAND_INS, runnable

    try:
        devices.use(device)
    except UnholeError:  # IOPaint goes on too
        warn(f"There is no {devices.asked(device)} device to fill on, so the CPU is used.")
        devices.use("cpu")
    if (method := model if model in runnable() else STAND_INS.get(model, model)) != model:
        warn(f"{method} runs in place of {model}.")
    target = Target(image, output, None, device, overwrite, max_megapixels, workers, ray, memory_mb, report)
    target.run_folder("fill", mask, method=method, as_iopaint=True, ignore_unmasked=True)
