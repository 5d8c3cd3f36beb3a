"""The device on which PyTorch works: the CPU, unless another is asked for."""

import os

import torch

from unhole.errors import UnholeError
from unhole.runtime import devices

CARDS = ("cuda", "xpu")  # what `gpu` may mean. Apple's MPS lacks some operations, so it must be asked for by name


def torch_device(device: str | None) -> torch.device:
    """The device with this name, or else the one in `UNHOLE_DEVICE`. One that is absent is refused."""
    name, present = devices.asked(device), _accelerator()
    if name == "cpu":
        return torch.device("cpu")
    count = torch.accelerator.device_count() if present else 0
    names = [present, *(f"{present}:{index}" for index in range(count))] if present else []
    if name == "gpu" and present in CARDS:
        return torch.device(present)
    if name not in names:
        hint = "" if present else " A GPU needs its driver, and a build of PyTorch for it."
        raise UnholeError(f"PyTorch has no device {name!r} here. Give one of: {', '.join(['cpu', *names])}.{hint}")
    return torch.device(name)


def idle_card(device: str | None) -> bool:
    """Whether there is a GPU, and no device was asked for."""
    return not (device or os.environ.get(devices.VARIABLE)) and _accelerator() in CARDS


def _accelerator() -> str:
    found = torch.accelerator.current_accelerator(check_available=True)
    return found.type if found else ""
