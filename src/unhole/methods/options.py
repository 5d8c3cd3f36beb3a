"""A method's options. They are the keywords of its function, whose annotations both describe and check them."""

import inspect
import os
from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

from unhole import checks
from unhole.errors import UnholeError


class Range(NamedTuple):
    """Annotates an `int` or a `float` with its limits, which are allowed."""

    low: float
    high: float
    odd: bool = False


class Option(NamedTuple):
    name: str
    type: Literal["integer", "number", "path"]  # a path must never be taken from another machine
    default: Any
    low: float | None = None
    high: float | None = None
    odd: bool = False

    def checked(self, value: Any) -> Any:
        if self.low is None or self.high is None:
            if value is not None and not isinstance(value, str | os.PathLike):
                raise UnholeError(f"{self.name} must be a path, not {value!r}.")
            return value
        value = (checks.whole if self.type == "integer" else checks.number)(self.name, value, self.low, self.high)
        if self.odd and value % 2 == 0:
            raise UnholeError(f"{self.name} must be odd, not {value}.")
        return value


def options_of(fill: Callable[..., Any]) -> dict[str, Option]:
    """Every parameter after the request. One without a `Range` is a path."""
    found = {}
    for name, parameter in list(inspect.signature(fill).parameters.items())[1:]:
        if get_origin(parameter.annotation) is Annotated:
            kind, limits = get_args(parameter.annotation)
            found[name] = Option(name, "integer" if kind is int else "number", parameter.default, *limits)
        else:
            found[name] = Option(name, "path", parameter.default)
    return found
