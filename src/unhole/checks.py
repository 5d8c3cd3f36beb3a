"""Refuse a bad argument by name."""

import difflib
import math
import numbers
from collections.abc import Iterable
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


def nearest(word: str, known: Iterable[str]) -> str:
    """A sentence, after a space, that suggests what was meant; or nothing, if none of them is near."""
    return "".join(f" Did you mean {match!r}?" for match in difflib.get_close_matches(word, list(known), 1))
