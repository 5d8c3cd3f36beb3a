"""Remove anything from a picture: see `inpaint` and `inpaint_file`."""

import os
from typing import TYPE_CHECKING, Any

from unhole.errors import UnholeError, UnholeWarning

if TYPE_CHECKING:
    from unhole.api import (
        colorize,
        colorize_file,
        extend,
        extend_file,
        find_mask,
        find_scratches,
        find_text,
        inpaint,
        inpaint_file,
        inpaint_frames,
        inpaint_video,
        list_methods,
        mask_file,
        process_folder,
        repair_edges,
        restore,
        restore_file,
        unblend,
    )

# ONNX Runtime reports to its makers, with a lasting device number, unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__version__ = "0.1.0"
__all__ = [
    "UnholeError",
    "UnholeWarning",
    "colorize",
    "colorize_file",
    "extend",
    "extend_file",
    "find_mask",
    "find_scratches",
    "find_text",
    "inpaint",
    "inpaint_file",
    "inpaint_frames",
    "inpaint_video",
    "list_methods",
    "mask_file",
    "process_folder",
    "repair_edges",
    "restore",
    "restore_file",
    "unblend",
]


def __getattr__(name: str) -> Any:
    """The calls are imported at first use, which keeps `import unhole` and `unhole --help` instant."""
    if name not in __all__:
        raise AttributeError(f"module 'unhole' has no attribute {name!r}")
    from unhole import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
