"""The one training loop. All that differs between networks comes from their recipes."""

import copy
import functools
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor
from torch.optim import Optimizer

from unhole.errors import UnholeError
from unhole.networks.recipe import Batch, Moment, Recipe, Stage
from unhole.training import memory
from unhole.training.checkpoint import Checkpoint, Tensors, optimiser_state, restore_optimisers
from unhole.training.loader import on_device
from unhole.training.progress import Budget, Progress
from unhole.training.settings import Settings

LEAST_BLEND = 0.004  # of the live weights into the average at each step, which so spans some 250 steps


class Trainer:
    def __init__(
        self,
        recipe: Recipe,
        settings: Settings,
        progress: Progress,
        accelerator: Accelerator,
        device: torch.device,
        half: bool,
    ) -> None:
        """With `half`, the forward passes run in bfloat16, which needs no loss scaling."""
        self.device, self.autocast = device, functools.partial(torch.autocast, device.type, torch.bfloat16)
        self.half, self.compiled = half, False
        self.settings, self.progress, self.accelerator = settings, progress, accelerator
        self.recipe = recipe.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.average = copy.deepcopy(recipe.net).requires_grad_(False).eval()
        stages = recipe.stages()
        names = [stage.name for stage in stages]
        if unknown := [name for name in settings.stages if name not in names]:
            raise UnholeError(f"There is no stage {unknown[0]!r}; the stages are: {', '.join(names)}.")
        self.stages = [stage for stage in stages if stage.name in (settings.stages or names)]
        self.live, self.averaged = (_floats(module.state_dict()) for module in (recipe.net, self.average))
        learned = dict(recipe.named_parameters())
        self.statistics = _floats({name: v for name, v in recipe.state_dict().items() if name not in learned})
        self.optimisers: dict[str, Optimizer] = {}
        self.batches = {stage.name: settings.batch or self._share_of(stage) for stage in self.stages}

    def _share_of(self, stage: Stage) -> int:
        """This process's part of the recipe's own batch."""
        share = -(-stage.batch // self.accelerator.num_processes)
        return share if memory.capacity(self.device) else min(share, self.recipe.cpu_batch)

    def fit_batches(self, example: Callable[[int], Batch]) -> dict[str, int]:
        """Shrink default batches to fit the smallest card, and give those that shrank, by stage.

        `example` gives a batch of a size, as the loader does. Call this before `compile`.
        """
        if self.settings.batch or not (room := memory.capacity(self.device)):
            return {}
        shrunk = {}
        for name, wanted in self.batches.items():
            with self.autocast(self.half):
                needs = memory.needs(self.recipe, name, lambda count: on_device(example(count), self.device))
            fitting = torch.tensor([memory.fitted(wanted, room, *needs)], device=self.device)
            if (least := int(self.accelerator.gather(fitting).min())) < wanted:
                shrunk[name] = least
        self.batches |= shrunk
        return shrunk

    def compile(self) -> None:
        self.recipe.accelerate()
        self.compiled = True

    def resume(self, parts: dict[str, Tensors]) -> None:
        self.recipe.load_state_dict(parts["recipe"])
        self.average.load_state_dict(parts["average"])
        self._begin_stage()
        restore_optimisers(self.optimisers, parts["optimiser"])

    def checkpoint(self, samples: Batch) -> Checkpoint:
        modules = {"recipe": self.recipe.state_dict(), "average": self.average.state_dict()}
        parts = modules | {"optimiser": optimiser_state(self.optimisers), "samples": samples}
        return Checkpoint(self.settings, self.progress, parts)

    @property
    def stage(self) -> Stage:
        return self.stages[self.progress.stage]

    @property
    def batch(self) -> int:
        """Pictures a step, in each process."""
        return self.batches[self.stage.name]

    @property
    def whole_batch(self) -> int:
        """Pictures a step, over all processes."""
        return self.batch * self.accelerator.num_processes

    def run(self, budget: Budget, batches: Callable[[int, int], Iterator[Batch]]) -> Iterator[Tensors]:
        """Take steps until the budget is spent, giving each one's loss terms. `batches` takes a step and a size."""
        at = self.progress
        while True:
            if not self.optimisers:
                self._begin_stage()
            source, sizes = batches(at.step, self.batch), set()
            while (fraction := budget.fraction(at)) < 1:
                began = time.perf_counter()
                moment = Moment(at.step - at.stage_step, fraction, self.whole_batch)
                batch = on_device(next(source), self.device)
                terms = self._step(batch, moment)
                seconds = torch.tensor(time.perf_counter() - began)
                if self.compiled and batch["image"].shape not in sizes:  # compiling must not use up the schedule
                    sizes.add(batch["image"].shape)
                    seconds = seconds.clamp_max(1)
                if budget.minutes:  # so that every process ends a stage at the same step
                    seconds = self._mean(seconds)
                at.step, at.seconds, at.paints = (
                    at.step + 1,
                    at.seconds + float(seconds),
                    at.paints or self.stage.paints,
                )
                yield terms
            if at.stage == len(self.stages) - 1:
                return
            at.stage, at.stage_step, at.stage_seconds, self.optimisers = at.stage + 1, at.step, at.seconds, {}

    def _begin_stage(self) -> None:
        self.recipe.train()
        self.optimisers = self.stage.optimisers()
        for optimiser in self.optimisers.values():
            for group in optimiser.param_groups:
                group["base"] = group["lr"] * self.settings.rate

    def _step(self, batch: Batch, moment: Moment) -> Tensors:
        key = [self.settings.seed, self.progress.step, self.accelerator.process_index, 1]
        torch.manual_seed(np.random.SeedSequence(key).generate_state(1)[0])
        terms: Tensors = {}
        with self.autocast(self.half):
            for update in self.stage.step(batch, moment):
                with self.autocast(False):
                    self._apply(update.loss, update.optimisers, moment)
                torch.clear_autocast_cache()  # it holds the weights as they were
                terms |= {name: value.detach() for name, value in update.terms.items()}
        self._share(self.statistics)
        torch._foreach_lerp_(self.averaged, self.live, max(LEAST_BLEND, 5 / (moment.step + 5)))
        return terms

    def _apply(self, loss: Tensor, names: Sequence[str], moment: Moment) -> None:
        parameters: list[Any] = []
        for name in names:
            for group in self.optimisers[name].param_groups:
                group["lr"] = group["base"] * self.stage.rate(moment, name)
                parameters += group["params"]
        self.accelerator.backward(loss, inputs=parameters)
        self._share([parameter.grad for parameter in parameters if parameter.grad is not None])
        for name in names:
            self.optimisers[name].step()
            self.optimisers[name].zero_grad()

    def _share(self, tensors: list[Tensor]) -> None:
        """Average over the processes. DistributedDataParallel would allow a GAN only one backward pass a forward."""
        if self.accelerator.num_processes > 1 and tensors:
            joined = self._mean(torch.cat([tensor.flatten() for tensor in tensors]))
            parts = joined.split([tensor.numel() for tensor in tensors])
            torch._foreach_copy_(tensors, [part.view(t.shape) for part, t in zip(parts, tensors, strict=True)])

    def _mean(self, value: Tensor) -> Tensor:
        if self.accelerator.num_processes == 1:
            return value
        return self.accelerator.reduce(value.to(self.device), "sum") / self.accelerator.num_processes


def _floats(state: Tensors) -> list[Tensor]:
    return [value for value in state.values() if value.is_floating_point()]
