"""Compiled loops.

Numba's own threading layer aborts under concurrent callers, so kernels are serial, release the GIL, and are spread
over threads by `unhole.threads`.
"""

import contextlib
import logging
from collections.abc import Callable
from typing import Any

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


def kernel(function: Callable[..., Any]) -> Any:
    """Compile `function` at its first call, and keep the machine code on disk for later runs."""
    compiled: Any = numba.njit(nogil=True, error_model="numpy")(function)
    with contextlib.suppress(RuntimeError):  # neither the package's folder nor the user's cache can be written
        compiled._cache = _Cache(function)
    return compiled


class _Cache(FunctionCache):
    """Numba's own first imports all that it can compile, and SciPy. Machine code needs only its runtime."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh = lambda: rtsys.initialize(context)  # Numba holds its compiler's lock meanwhile
        try:
            return super().load_overload(signature, context)
        finally:
            del context.refresh


class _Announcer(event.Listener):
    """Explains the pause, once, when a kernel is not in the cache."""

    said = False

    def on_start(self, event: event.Event) -> None:
        if not self.said and event.data["dispatcher"].py_func.__module__.startswith("unhole."):
            self.said = True
            logging.getLogger("unhole").warning(
                "unhole: compiling loops for this machine, which takes a few seconds; later runs reuse them."
            )

    def on_end(self, event: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
