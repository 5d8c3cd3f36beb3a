"""Fit a batch to a GPU's memory, and explain running out of it."""

import contextlib
import copy
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
from torch import Tensor

from unhole.errors import OutOfMemory
from unhole.networks.recipe import Batch, Moment, Recipe
from unhole.training import checkpoint

PROBES = (2, 4)  # batch sizes; batch norm needs two pictures
MARGIN = 1.25  # over what a backward pass keeps, for its own gradients and the allocator's gaps
COPIES = 5  # of the weights: their own, the average, the gradient, and an optimiser's two moments
RESERVED = 1 << 30  # bytes, for the driver and the libraries' workspaces


def capacity(device: torch.device) -> int | None:
    """A card's bytes; None where the memory is the machine's own. All count, free or not, so that a run repeats."""
    if device.type in ("cpu", "mps"):
        return None
    return torch.get_device_module(device).get_device_properties(device).total_memory


def fitted(wanted: int, room: int, fixed: float, each: float) -> int:
    """The batch, halved until it fits into so many bytes or is the smallest that all networks learn from."""
    while wanted > PROBES[0] and RESERVED + fixed + wanted * each > room:
        wanted = max(PROBES[0], wanted // 2)
    return wanted


def needs(recipe: Recipe, stage: str, batch: Callable[[int], Batch]) -> tuple[float, float]:
    """An estimate of the bytes that a step needs whatever its batch, and of those for each picture.

    It comes from forward passes on two small batches, which leave the recipe as it was.
    """
    trial = copy.deepcopy(recipe)
    few, more = (MARGIN * _kept(trial, stage, batch(count)) for count in PROBES)
    each = (more - few) / (PROBES[1] - PROBES[0])
    weights = COPIES * sum(p.nbytes for p in recipe.parameters()) + sum(b.nbytes for b in recipe.buffers())
    return weights + few - PROBES[0] * each, each


def _kept(recipe: Recipe, name: str, batch: Batch) -> int:
    """The bytes that the hungriest update of a step keeps for its backward pass, late in the stage."""
    sizes: dict[int, int] = {}

    def keep(tensor: Tensor) -> Tensor:
        storage = tensor.untyped_storage()
        sizes[storage.data_ptr()] = storage.nbytes()
        return tensor.detach()  # an output that held its own node would never be freed

    stage, most = next(stage for stage in recipe.stages() if stage.name == name), 0
    stage.optimisers()
    with torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor):
        for _ in stage.step(batch, Moment(1, 0.99, len(batch["image"]))):
            most = max(most, sum(sizes.values()))
            sizes.clear()
    return most


@contextlib.contextmanager
def explained(device: torch.device, run: Path, batch: Callable[[], int | None]) -> Iterator[None]:
    """Turn a failure to allocate into an error that says what to do. `batch` tells the size at that moment."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        # Only CUDA's and XPU's allocators raise a class of their own.
        words = ("out of memory", "can't allocate memory", "not enough memory")
        if isinstance(error, MemoryError | torch.OutOfMemoryError) or any(word in str(error) for word in words):
            raise OutOfMemory(_advice(device, run, batch())) from error
        raise


def _advice(device: torch.device, run: Path, batch: int | None) -> str:
    smaller = f"--batch {batch // 2}, or a smaller --size" if batch and batch > 1 else "a smaller --size or --width"
    text = f"Training ran out of memory on {device}" + (f" with batches of {batch}" if batch else "")
    text += f". Close other programs that use it, or give {smaller}."
    if (run / checkpoint.NAME).exists():
        text += f" The last checkpoint is kept: with other settings, go on from it with --from {run} and another --out."
    return text
