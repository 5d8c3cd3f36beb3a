"""What a network's file declares: the network, its options, and the stages in which it learns."""

import dataclasses
import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from torch import Tensor, nn
from torch.optim import Optimizer

from unhole.data.masks import MIXED
from unhole.methods.base import Traits

Batch = dict[str, Tensor]  # `image` from -1 to 1, `hole` as 0 or 1, and what `Recipe.annotate` adds


class Network(nn.Module):
    """The part that does the work, and is exported."""

    task = "fill"  # one of `unhole.runtime.models.TASKS`
    multiple = 4  # of the sides that it takes
    integer = False  # whether its arithmetic bears 8 bits, and not only its weights
    unexported: tuple[str, ...] = ()  # parts that only training uses

    infer: Callable[..., dict[str, Tensor]]
    """What the exported file computes. Its parameters and keys are named as in `unhole.methods.neural`."""

    @property
    def inputs(self) -> list[str]:
        return list(inspect.signature(self.infer).parameters)

    def traits(self, name: str, size: int) -> Traits:
        """How the pipeline is to run it, once it has learned from pictures of this size."""
        return Traits.of_network(name, self.multiple, max(size, 256), edges="contours" in self.inputs)


@dataclass(frozen=True)
class Options:
    """What `--set` may change. A network's file adds its own fields."""

    def fitted(self, size: int) -> "Options":
        """With the fields that depend on the pictures' size settled, so that later runs build the same network."""
        return self

    def replace(self, **changes: Any) -> Any:
        return dataclasses.replace(self, **changes)


@dataclass(frozen=True)
class Scalable(Options):
    width: float = 1.0  # times the paper's numbers of channels

    def channels(self, *published: int) -> list[int]:
        return [max(4, round(count * self.width / 4) * 4) for count in published]


class Moment(NamedTuple):
    """Where a stage stands."""

    step: int  # from 0
    progress: float  # from 0 to 1
    batch: int  # pictures in a step, over all processes


class Update(NamedTuple):
    """One backward pass, and a step of the optimisers with these names."""

    optimisers: tuple[str, ...]
    loss: Tensor
    terms: dict[str, Tensor]  # for the log

    @classmethod
    def of(cls, optimiser: str, /, **weighted: tuple[float, Tensor]) -> "Update":
        """From terms given as `name=(weight, value)`. Those of no weight are left out."""
        weighted = {name: term for name, term in weighted.items() if term[0]}
        first, *rest = (weight * value for weight, value in weighted.values())
        return cls((optimiser,), sum(rest, first), {name: value for name, (_, value) in weighted.items()})


def steady(moment: Moment, optimiser: str) -> float:
    return 1.0


def rise_and_fall(moment: Moment, optimiser: str) -> float:
    """A short warm-up, and a fall over the last 70%."""
    return min(1.0, max((moment.step + 1) / 100, moment.progress / 0.1), 0.01 + (1 - moment.progress) / 0.7)


@dataclass(frozen=True)
class Stage:
    name: str
    share: float  # of the budget, relative to the other stages'
    batch: int  # the paper's
    optimisers: Callable[[], dict[str, Optimizer]]  # called as the stage starts
    step: Callable[[Batch, Moment], Iterator[Update]]  # each update is applied before the next is asked for
    rate: Callable[[Moment, str], float] = steady  # times the learning rates of the optimiser with this name
    paints: bool = True  # false if it leaves the part that paints as it was


class Larger(NamedTuple):
    """Steps that take larger pictures than the run's size, and half as many."""

    share: float  # of the steps
    scale: float  # of the side, which is then rounded to the recipe's multiple
    limit: int  # the longest side
    mixture: Mapping[str, float]  # as `Recipe.mixture`


class Recipe(nn.Module):
    """A network, and all else that its training needs. Its state is what a checkpoint keeps."""

    options: ClassVar[Any] = Options()  # the defaults
    network: ClassVar[type[Network]]  # built from the options
    steps: ClassVar[int]  # the default budget
    start: ClassVar[str] = "scratch"  # where the weights come from by default
    multiple: ClassVar[int] = 32  # of the sizes that it can learn from
    cpu_batch: ClassVar[int] = 8  # the largest default batch without a GPU
    graphics: ClassVar[float] = 0.0  # share of drawn pictures among the photographs
    mixture: ClassVar[Mapping[str, float]] = MIXED  # each kind's share of `mixed` masks
    larger: ClassVar[Larger | None] = None

    def __init__(self, net: Any, options: Any, size: int) -> None:
        super().__init__()
        self.net = net

    def stages(self) -> list[Stage]:
        raise NotImplementedError

    def initialise(self) -> None:
        """Prepare a start from scratch, where building the network is not enough."""

    def continued(self) -> None:
        """Prepare a new run whose state has just been loaded from an earlier one."""

    def accelerate(self) -> None:
        """Compile what a step spends its time in."""
        for part in self.children():
            part.compile(dynamic=False)

    @staticmethod
    def example(image: np.ndarray, hole: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """What to learn from, given an RGB uint8 picture and a mask of the run's kind."""
        return image, hole

    @staticmethod
    def annotate(image: np.ndarray, hole: np.ndarray) -> dict[str, np.ndarray]:
        """More H×W planes for a batch, from an RGB uint8 picture. The loader's workers compute them."""
        return {}
