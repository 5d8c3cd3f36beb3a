"""Compiled loops.

Numba's own threading layer aborts under concurrent callers, so kernels are serial, release the GIL, and are spread
over threads by `unhole.threads`.
"""

import functools
import logging
from collections.abc import Callable
from typing import Any

import numba
from numba.core import event


def kernel(function: Callable[..., Any]) -> Any:
    """Compile `function` at its first call, and keep the machine code on disk for later runs."""
    jit = functools.partial(numba.njit, nogil=True, error_model="numpy")
    try:
        return jit(cache=True)(function)
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        return jit()(function)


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
