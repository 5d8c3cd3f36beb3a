"""Start, resume and finish a run in its folder."""

import contextlib
import dataclasses
import functools
import math
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import filelock
import torch
from accelerate import Accelerator

from unhole import checks, threads
from unhole.atomic import LEFTOVERS
from unhole.data.sources import find_pictures
from unhole.errors import UnholeError
from unhole.jobs.marks import PathLike
from unhole.networks.devices import CARDS, idle_card, torch_device
from unhole.training import checkpoint, loader, memory
from unhole.training.checkpoint import Checkpoint, Tensors
from unhole.training.export import export_run
from unhole.training.monitor import Monitor
from unhole.training.origin import SCRATCH, Origin
from unhole.training.progress import Budget, Progress
from unhole.training.settings import Design, Settings
from unhole.training.trainer import Trainer

MODEL = "model.onnx"
LOG_EVERY = 20  # steps


def train(
    network: str,
    data: PathLike | Sequence[PathLike],
    out: PathLike,
    *,
    steps: int | None = None,
    minutes: float | None = None,
    size: int = 256,
    batch: int | None = None,
    start: PathLike | None = None,
    stages: Sequence[str] = (),
    masks: PathLike = "mixed",
    whole: bool = False,
    rate: float = 1.0,
    seed: int = 0,
    device: str | None = None,
    precision: Literal["auto", "fp32", "bf16"] = "auto",
    compiled: bool = False,
    workers: int | None = None,
    save_minutes: float = 2.0,
    options: dict[str, Any] | None = None,
) -> Path | None:
    """`unhole train`. Resumes if `out` holds a checkpoint.

    Returns the exported network's path: in the main process only, and only if the network has learned to paint.
    """
    run = Path(out)
    if steps is not None and minutes is not None:
        raise UnholeError("Give the budget in steps or in minutes, not both.")
    steps, batch = (n if n is None else checks.whole(name, n, 1) for name, n in (("steps", steps), ("batch", batch)))
    workers = workers if workers is None else checks.whole("workers", workers)
    size, seed = checks.whole("size", size, 1), checks.whole("seed", seed, 0, 2**32 - 1)
    for name, value in {"minutes": minutes, "rate": rate}.items():
        if value is not None and not 0 < value < math.inf:
            raise UnholeError(f"{name} must be more than 0, not {value}.")
    place = torch_device(device)
    design = Design(network, options or {}, size)
    origin = Origin(str(start or design.recipe.start))
    saved = Checkpoint.load(run) if (run / checkpoint.NAME).exists() else None
    if saved is None and (run / MODEL).exists():
        raise UnholeError(f"{run / MODEL} exists, with no checkpoint to resume from. Give another folder.")
    if saved is None:
        design = origin.fit(design)
    elif origin.name != SCRATCH:  # what the run started from may be gone by now
        design = dataclasses.replace(design, options=saved.settings.design.options | design.options)
    design, found = design.settled(), find_pictures(data, but=run)
    settings = Settings(
        design, origin.name, list(stages), batch, str(masks), whole, rate, seed, loader.landmarks(found)
    )
    if saved:
        _check_same(saved.settings, settings, run)

    sources, held = loader.split(found)
    accelerator, place = _joined(place)
    tell = functools.partial(print, file=sys.stderr) if accelerator.is_main_process else lambda _: None
    if idle_card(device):
        tell("Training on the CPU. To use the GPU, give --device gpu.")
    on_gpu, half = place.type != "cpu", precision == "bf16"
    if place.type == "cuda":
        half |= precision == "auto" and torch.cuda.is_bf16_supported(including_emulation=False)
        torch.backends.cudnn.benchmark = True
        torch.set_float32_matmul_precision("high")
    if workers is None:
        workers = max(1, threads.count() // torch.accelerator.device_count() - 1) if on_gpu else 0
    examples = loader.Examples(sources, settings, loader.CACHE // max(1, workers))
    samples = shown = examples.samples()  # this also shows at once whether any picture can be read
    if held:
        with contextlib.suppress(UnholeError):
            shown = loader.Examples(held, settings).samples()

    torch.manual_seed(seed)
    recipe = design.recipe(design.build(), design.parsed(), size)
    progress = saved.progress if saved else Progress(paints=origin.load(recipe))
    trainer = None
    with memory.explained(place, run, lambda: trainer.batch if trainer else None):
        trainer = Trainer(recipe, settings, progress, accelerator, place, half)
        for stage, count in trainer.fit_batches(examples.usual).items():
            tell(f"To fit the GPU's memory, the stage {stage!r} takes batches of {count}. --batch overrides that.")
        if saved:
            trainer.resume(saved.parts)
        if compiled:
            trainer.compile()
        budget = Budget([stage.share for stage in trainer.stages], None if minutes else steps or recipe.steps, minutes)
        process, pinned = accelerator.process_index, place.type in CARDS
        taken = trainer.run(budget, lambda first, n: loader.batches(examples, first, process, n, workers, pinned))
        if accelerator.is_main_process:
            unseen = shown is not samples
            with _claimed(run), contextlib.closing(Monitor(run, budget, progress, shown, unseen)) as monitor:
                _follow(trainer, taken, monitor, samples, save_minutes)
        else:
            for _ in taken:
                pass
    accelerator.wait_for_everyone()  # a process that exits straight after a reduction can abort in the backend's thread
    accelerator.end_training()
    if not (accelerator.is_main_process and progress.paints):
        return None
    export_run(run, run / MODEL, overwrite=True)
    return run / MODEL


def _joined(device: torch.device) -> tuple[Accelerator, torch.device]:
    """The link to the other processes that a launcher started, if any, and this process's own device.

    Accelerate is left to choose neither a precision nor a lone process's device: it would fix them for good.
    """
    shares_cards = device.type in CARDS and "LOCAL_RANK" in os.environ
    if shares_cards and device.index is not None:
        raise UnholeError(f"Under a launcher each process takes a GPU of its own. Give {device.type}, not {device}.")
    if device.type in CARDS and device.index is not None:
        torch.accelerator.set_device_index(device.index)
    accelerator = Accelerator(mixed_precision="no", cpu=not shares_cards)
    return accelerator, accelerator.device if shares_cards else device


def _check_same(saved: Settings, wanted: Settings, run: Path) -> None:
    then, now = dataclasses.replace(saved, design=saved.design.settled()).flat(), wanted.flat()
    changes = [f"{name} {value}, not {now.get(name)}" for name, value in then.items() if now.get(name) != value]
    if saved.landmarks and not set(saved.landmarks) & set(wanted.landmarks):
        changes.append("other pictures")
    if changes:
        raise UnholeError(
            f"{run} holds a run with {changes[0]}. To resume it, repeat its command. "
            f"To go on from its weights with other settings, give --from {run} and another --out."
        )


@contextlib.contextmanager
def _claimed(run: Path) -> Iterator[None]:
    """Hold the folder against a second trainer, and clear what a killed one left."""
    try:
        run.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(run / ".lock", blocking=False):
            for leftover in run.rglob(LEFTOVERS):
                leftover.unlink()
            yield
    except filelock.Timeout as error:
        raise UnholeError(f"Another run is training in {run}.") from error
    except OSError as error:
        raise UnholeError(f"Cannot write to {run}: {error.strerror}.") from error


def _follow(trainer: Trainer, steps: Iterator[Tensors], monitor: Monitor, samples: Tensors, minutes: float) -> None:
    """Take the steps, logging them, and saving every so many minutes and at the end."""
    at, means = trainer.progress, dict[str, float]()

    def save(last: bool = False) -> tuple[int, float]:
        if not all(weights.isfinite().all() for weights in trainer.live):
            raise UnholeError(f"Training diverged by step {at.step}; the last checkpoint is kept. Try a lower --rate.")
        trainer.checkpoint(samples).save(monitor.run)
        monitor.show(at, trainer.average, means, last=last)
        return at.step, at.seconds

    saved = at.step, at.seconds
    for terms in steps:
        monitor.note(at, trainer.stage.name, terms)
        if at.step % LOG_EVERY == 0:
            means = monitor.log(at, trainer.whole_batch)
        if at.seconds - saved[1] >= 60 * minutes:
            saved = save()
    if at.step > saved[0]:
        means = monitor.log(at, trainer.whole_batch) or means
        save(last=True)
