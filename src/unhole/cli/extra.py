"""Explain a missing extra."""

import contextlib
from collections.abc import Iterator

from unhole.errors import UnholeError, needs


@contextlib.contextmanager
def needing(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise UnholeError(f"{error.name} is missing. This {needs(extra)}.") from error
