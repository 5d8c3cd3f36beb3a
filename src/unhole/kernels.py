"""Compiled loops.

Numba's own threading layer aborts under concurrent callers, so kernels are serial, release the GIL, and are spread
over threads by `unhole.threads`.
"""

import logging
from collections.abc import Callable
from typing import Any

import numba
from numba.core import event

# The newest Numba with which `_load_quickly` has been tried. A newer one is used only through its public interface.
TRIED = 0, 68


def kernel(function: Callable[..., Any]) -> Any:
    """Compile `function` at its first call, and keep the machine code on disk for later runs."""
    try:
        compiled = numba.njit(nogil=True, error_model="numpy", cache=True)(function)
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        return numba.njit(nogil=True, error_model="numpy")(function)
    if numba.version_info.short <= TRIED and not numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        _load_quickly(compiled._cache)  # type: ignore[attr-defined]
    return compiled


def _load_quickly(cache: Any) -> None:
    """To read its cache, Numba imports all that it can compile, and SciPy. Machine code needs only its runtime."""
    from numba.core.runtime import rtsys

    load = cache.load_overload

    def load_overload(signature: Any, context: Any) -> Any:
        context.refresh = lambda: rtsys.initialize(context)  # Numba holds its compiler's lock meanwhile
        try:
            return load(signature, context)
        finally:
            del context.refresh

    cache.load_overload = load_overload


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
