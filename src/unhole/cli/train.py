"""`unhole train`."""

import shlex
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from unhole.cli.extra import needing
from unhole.cli.options import Device, settings

USES = {
    "scratch-net": "fill IMAGE -o OUT --find scratches:",
    "stroke-net": "fill IMAGE -o OUT --find text:",
    "colour-net": "colorize IMAGE -o OUT --model ",
}


def train(
    network: Annotated[str, Argument(metavar="NETWORK", help="Such as unhole-net, edge-fsm or pconv.")],
    data: Annotated[list[Path], Option(help="A folder tree, a list file or a .tar file of pictures; may be repeated.")],
    out: Annotated[Path, Option("--out", "-o", help="The run's folder. The same command again resumes it.")],
    steps: Annotated[int | None, Option(help="The budget, over all stages.  [default: the recipe's]")] = None,
    minutes: Annotated[float | None, Option(help="The budget as time spent in steps.")] = None,
    size: Annotated[int, Option(help="The side of the squares to learn from.")] = 256,
    batch: Annotated[int | None, Option(help="Pictures a step in each process.  [default: the recipe's]")] = None,
    start: Annotated[
        str | None,
        Option("--from", help="scratch, a shipped network, a run or an exported file. unhole-net starts from itself."),
    ] = None,
    stages: Annotated[list[str] | None, Option("--stage", help="Run only this stage; may be repeated.")] = None,
    width: Annotated[float | None, Option(help="Times the paper's numbers of channels.")] = None,
    changes: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="One of the network's options, such as fsm=false.")
    ] = None,
    masks: Annotated[str, Option(help="Kinds of mask, such as centre, free-form or bands; or a folder.")] = "mixed",
    whole: Annotated[bool, Option("--whole", help="Resize whole pictures, and take no closer crops.")] = False,
    rate: Annotated[float, Option(help="Times the recipe's learning rates.")] = 1.0,
    seed: Annotated[int, Option(min=0, max=2**32 - 1, help="Decides the first weights and every batch.")] = 0,
    device: Device = None,
    precision: Annotated[Literal["auto", "fp32", "bf16"], Option(help="auto is bf16 on a GPU that has it.")] = "auto",
    compiled: Annotated[bool, Option("--compile", help="Compile first: slow to start, then faster.")] = False,
    workers: Annotated[int | None, Option(min=0, help="Processes that load pictures.  [default: 0 on a CPU]")] = None,
    save_minutes: Annotated[float, Option(min=0, help="Between checkpoints and sample sheets.")] = 2.0,
) -> None:
    """Train a network on your pictures, and export it."""
    options = settings(changes) | ({} if width is None else {"width": width})
    with needing("train"):
        from unhole.training import run

    model = run.train(
        network,
        data,
        out,
        steps=steps,
        minutes=minutes,
        size=size,
        batch=batch,
        start=start,
        stages=stages or (),
        masks=masks,
        whole=whole,
        rate=rate,
        seed=seed,
        device=device,
        precision=precision,
        compiled=compiled,
        workers=workers,
        save_minutes=save_minutes,
        options=options,
    )
    if model:
        print(f"Use it: unhole {USES.get(network, 'fill IMAGE MASK -o OUT --method ')}{shlex.quote(str(model))}")
