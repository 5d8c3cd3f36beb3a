"""The jobs: finding, removing, restoring, colourising and extending. Every interface builds one and calls it."""

import dataclasses
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from unhole import checks
from unhole.errors import UnholeError
from unhole.images import MAX_PIXELS, Edit, Picture
from unhole.parameters import Parameter, parameters_of


@dataclass(frozen=True)
class Job(ABC):
    """What is done to each picture. Making one checks its arguments; it holds only those, and so can be pickled."""

    makes_mask: ClassVar[bool] = False  # the result is a mask, not a version of the picture

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        """What an interface offers, with those of any job that this one holds."""
        return parameters_of(cls)

    @classmethod
    def of(cls, **arguments: Any) -> Self:
        """From the keywords of the job's public call."""
        inner = {field.name for field in dataclasses.fields(cls)} - cls.parameters().keys()
        checks.names(cls.__name__.lower(), arguments.keys() - inner, cls.parameters())
        return cls(**arguments)

    def __post_init__(self) -> None:
        for name, parameter in parameters_of(type(self)).items():
            if (value := getattr(self, name)) is parameter.default:
                continue
            if parameter.kind == "count":
                checks.whole(name, value)
            elif parameter.kind == "flag":
                checks.flag(name, value)
            elif parameter.kind == "choice" and not (isinstance(value, str) and value in parameter.choices):
                raise UnholeError(f"{name} must be {' or '.join(map(repr, parameter.choices))}, not {value!r}.")

    def arguments(self) -> dict[str, Any]:
        """The job's settings by name, with those of any job that it holds."""
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def check(self, *, masked: bool) -> None:
        """Refuse to run with a mask, or without one, before any picture is read."""
        if masked:
            raise UnholeError(f"This {type(self).__name__.lower()} takes no masks.")

    @property
    def model_bytes(self) -> int:
        """The memory that a process needs for this job's models, beyond the small networks that any job has."""
        return 0

    def saved_as(self, suffix: str) -> Self:
        """The same job, for a result that will be written to a file with this suffix."""
        return self

    @abstractmethod
    def __call__(self, picture: Picture, mask: Any = None, max_pixels: int = MAX_PIXELS, /) -> Edit: ...
