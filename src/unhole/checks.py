"""Refuse a bad argument by name."""

import difflib
import math
import numbers
from collections.abc import Collection, Hashable, Iterable
from typing import Any

from unhole.errors import UnholeError


def whole(name: str, value: Any, low: float = 0, high: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not low <= int(value) <= high:
        span = f", {low} or more" if high == math.inf else f" from {low} to {high}"
        raise UnholeError(f"{name} must be a whole number{span}, not {value!r}.")
    return int(value)


def number(name: str, value: Any, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not low <= float(value) <= high:
        raise UnholeError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}.")
    return float(value)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, Hashable) or value not in (False, True):
        raise UnholeError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


class UnknownName(UnholeError):
    """A keyword that nothing takes. The message suggests the nearest of those that are `known`."""

    def __init__(self, refusal: str, name: str = "", known: Iterable[str] = ()) -> None:
        self.refusal, self.name, self.known = refusal, name, list(known)
        super().__init__(refusal + nearest(name, self.known))

    def among(self, more: Iterable[str]) -> "UnknownName":
        """The same, for a caller who may have meant one of these too."""
        return UnknownName(self.refusal, self.name, [*self.known, *more])


def names(owner: str, given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            listed = ", ".join(known) or "none"
            raise UnknownName(f"{owner} has no option {name!r}; its options are: {listed}.", name, known)


def nearest(word: str, known: Iterable[str]) -> str:
    """A sentence, after a space, that suggests what was meant; or nothing, if none of them is near."""
    matches = difflib.get_close_matches(word[:80], [name for name in known if name != word], 1)
    return f" Did you mean {matches[0]!r}?" if matches else ""
