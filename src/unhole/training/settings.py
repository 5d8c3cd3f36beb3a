"""What a run is asked to do."""

import dataclasses
import pkgutil
from dataclasses import dataclass, field
from typing import Any

from unhole import checks
from unhole.errors import UnholeError
from unhole.methods.registry import TRAINABLE
from unhole.networks.recipe import Recipe

LARGEST_OPTION = 1000


@dataclass(frozen=True)
class Design:
    """Which network, with which options: enough to build it again."""

    network: str
    options: dict[str, Any] = field(default_factory=dict)
    size: int = 256  # of the square pictures that it learns from

    @property
    def recipe(self) -> type[Recipe]:
        if self.network not in TRAINABLE:
            raise UnholeError(f"There is no network {self.network!r}. Give one of {', '.join(TRAINABLE)}.")
        return pkgutil.resolve_name(TRAINABLE[self.network])

    def parsed(self) -> Any:
        """The recipe's options, checked, with the defaults filled in."""
        if self.size < self.recipe.multiple or self.size % self.recipe.multiple:
            raise UnholeError(f"{self.network} needs a size that is a multiple of {self.recipe.multiple}.")
        defaults = dataclasses.asdict(self.recipe.options)
        checked: dict[str, Any] = {}
        for name, value in self.options.items():
            if name not in defaults:
                known = f"its options are: {', '.join(defaults) or 'none'}.{checks.nearest(name, defaults)}"
                raise UnholeError(f"{self.network} has no option {name!r}; {known}")
            kind = type(defaults[name])
            if kind is bool and not isinstance(value, bool):
                raise UnholeError(f"{name} must be true or false, not {value!r}.")
            check = checks.whole if kind is int else checks.number
            checked[name] = value if kind is bool else check(name, value, 0, LARGEST_OPTION)
        return self.recipe.options.replace(**checked).fitted(self.size)

    def settled(self) -> "Design":
        """With every option spelled out, so that it means the same if a default changes."""
        return dataclasses.replace(self, options=dataclasses.asdict(self.parsed()))

    def build(self) -> Any:
        """The untrained network."""
        return self.recipe.network(self.parsed())


@dataclass(frozen=True)
class Settings:
    """All that decides what a step does. A run resumes only with the same."""

    design: Design
    start: str  # "scratch", or where the first weights came from
    stages: list[str]  # the names of those to run; empty for all
    batch: int | None  # in each process; None for each stage's own
    masks: str
    whole: bool  # each picture's largest square, and not crops at every scale
    rate: float  # times the recipe's learning rates
    seed: int
    landmarks: list[int] = field(default_factory=list)  # by which to know its pictures again, wherever they are

    def flat(self) -> dict[str, Any]:
        fields = dataclasses.asdict(self)
        design, _ = fields.pop("design"), fields.pop("landmarks")
        return {"network": design["network"], "size": design["size"], **design["options"], **fields}
