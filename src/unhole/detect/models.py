"""The hub's models, each loaded once. PyTorch is imported only then."""

import functools
import importlib.util
import os
import pkgutil
import threading
from typing import TYPE_CHECKING, Any

from unhole.errors import UnholeError, needs

if TYPE_CHECKING:
    from unhole.detect.detector import Detector
    from unhole.detect.objects import Selector

DETECTOR, SELECTOR = "facebook/detr-resnet-50", "facebook/sam2.1-hiera-tiny"
MEMORY = 1500 << 20  # bytes that PyTorch and both models take at work
_one_at_a_time = threading.Lock()  # transformers changes PyTorch's defaults while it loads


def installed() -> bool:
    return all(importlib.util.find_spec(name) for name in ("torch", "transformers"))


def check_installed() -> None:
    if not installed():
        raise UnholeError(f"Finding people and things {needs('select')}.")


def detector() -> "Detector":
    with _one_at_a_time:
        return _loaded("detector:Detector", os.environ.get("UNHOLE_DETECT_MODEL") or DETECTOR)


def selector(model: str | None = None) -> "Selector":
    with _one_at_a_time:
        return _loaded("objects:Selector", model or os.environ.get("UNHOLE_SELECT_MODEL") or SELECTOR)


@functools.cache
def _loaded(name: str, model: str) -> Any:
    # OpenMP reads this as PyTorch is imported. On a busy machine, threads that spin while they wait starve each other.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    return pkgutil.resolve_name(f"unhole.detect.{name}")(model)
