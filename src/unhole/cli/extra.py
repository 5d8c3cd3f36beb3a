"""Explain a missing extra."""

import contextlib
from collections.abc import Iterator

from unhole.errors import UnholeError


@contextlib.contextmanager
def needing(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        advice = f'run pip install ".[{extra}]" in a clone of unhole'
        raise UnholeError(f"This needs the {extra} extra ({error.name} is missing): {advice}.") from error
