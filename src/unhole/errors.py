"""What unhole raises and warns."""

import contextlib
import contextvars
import re
import warnings
from collections.abc import Iterator
from types import FrameType

# The frame that made the public call in progress.
caller: contextvars.ContextVar[FrameType | None] = contextvars.ContextVar("caller", default=None)


class UnholeError(ValueError):
    """Bad input. The message names the cause, and is meant for the person who gave it."""


class TooLarge(UnholeError):
    """A picture of more pixels than were allowed."""

    def __init__(self, message: str, pixels: int = 0) -> None:
        super().__init__(message)
        self.pixels = pixels


class OutOfMemory(UnholeError, MemoryError):
    """The job needs more memory than the process can get."""


class UnholeWarning(UserWarning):
    """The job was done, but not as the caller may expect."""


def warn(message: str) -> None:
    """Issue an `UnholeWarning` at the line that made the public call, from any depth and any of its threads."""
    if (frame := caller.get()) is None:
        warnings.warn(message, UnholeWarning, stacklevel=2)
    else:
        module, seen = frame.f_globals.get("__name__", ""), frame.f_globals.setdefault("__warningregistry__", {})
        warnings.warn_explicit(message, UnholeWarning, frame.f_code.co_filename, frame.f_lineno, module, seen)


@contextlib.contextmanager
def enough_memory() -> Iterator[None]:
    """Turn a failed allocation into `OutOfMemory`. OpenCV and ONNX Runtime tell of one only in their messages."""
    try:
        yield
    except UnholeError:
        raise
    except Exception as error:
        if isinstance(error, MemoryError) or re.search("Failed to allocate|bad_alloc|bad allocation", str(error)):
            raise OutOfMemory("There is not enough memory for this picture.") from error
        raise


def needs(extra: str) -> str:
    """The end of a sentence that tells how to install an extra."""
    return f'needs the {extra} extra: run pip install ".[{extra}]" in a clone of unhole'
