"""Run slow jobs away from the event loop, and hand each one's warnings to the client that caused them."""

import asyncio
import contextlib
import contextvars
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from unhole.errors import UnholeWarning, enough_memory

Result = TypeVar("Result")
_heard = contextvars.ContextVar[list[str]]("heard")


class Work:
    def __init__(self, workers: int) -> None:
        self.pool = ThreadPoolExecutor(workers, "unhole")
        self.admitted = 0  # requests that are uploading, waiting, running or being answered

    async def run(self, job: Callable[[], Result]) -> Result:
        def listened() -> Result:
            _heard.set([])
            with enough_memory():
                return job()

        return await asyncio.wrap_future(self.pool.submit(contextvars.Context().run, listened))

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """For the server's lifetime. `catch_warnings` is global, so it cannot be used job by job."""
        with warnings.catch_warnings(), self.pool:
            show = warnings.showwarning

            def route(message: Warning | str, *details: Any, **more: Any) -> None:
                if isinstance(message, UnholeWarning):
                    heard().append(str(message))
                else:
                    show(message, *details, **more)

            warnings.simplefilter("always", UnholeWarning)
            warnings.showwarning = route
            yield


def heard() -> list[str]:
    """The warnings of the job that is running on this thread."""
    return _heard.get([])
