"""Which device runs the networks: the CPU, unless another is asked for. It is one choice for the whole process."""

import os
import re

from unhole.errors import UnholeError

VARIABLE = "UNHOLE_DEVICE"
CPU = "CPUExecutionProvider"
# ONNX Runtime's providers for each device, best first. None of them sends the picture elsewhere.
GPUS = {
    "cuda": ("CUDAExecutionProvider",),
    "rocm": ("MIGraphXExecutionProvider", "ROCMExecutionProvider"),
    "directml": ("DmlExecutionProvider",),
}
GPUS["gpu"] = sum(GPUS.values(), ())


def asked(device: str | None = None) -> str:
    """`device`, or else `UNHOLE_DEVICE`, or else the CPU. The name is not checked: PyTorch knows others."""
    return (device or os.environ.get(VARIABLE) or "cpu").strip().lower()


def use(device: str | None) -> None:
    """Fill on this device from now on, in this process and in its workers. One that is not there is refused."""
    provider(asked(device))
    if device:
        os.environ[VARIABLE] = asked(device)


def provider(device: str) -> tuple[str, dict[str, str]]:
    """ONNX Runtime's provider for a device such as `cuda:1`, with its options."""
    if device == "cpu":
        return CPU, {}
    if not (parts := re.fullmatch(rf"({'|'.join(GPUS)})(?::(\d+))?", device)):
        raise UnholeError(f"Cannot fill on {device!r}. Give cpu, {', '.join(GPUS)}, or a numbered one, such as cuda:1.")
    import onnxruntime

    if not (found := [name for name in GPUS[parts[1]] if name in onnxruntime.get_available_providers()]):
        raise UnholeError(
            f"Cannot fill on {device}: this build of ONNX Runtime has no provider for it. "
            "For CUDA, run pip uninstall onnxruntime && pip install onnxruntime-gpu"
        )
    options = {"device_id": parts[2] or "0"}
    if found[0] in GPUS["cuda"]:  # each window has a new shape, and the exhaustive search would run again for each
        options["cudnn_conv_algo_search"] = "HEURISTIC"
    return found[0], options
