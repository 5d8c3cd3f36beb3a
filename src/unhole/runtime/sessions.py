"""Open an ONNX file with ONNX Runtime."""

import contextlib
import hashlib
import tempfile
from pathlib import Path

import onnxruntime

from unhole import threads
from unhole.atomic import publish
from unhole.errors import UnholeError
from unhole.runtime import WEIGHTS
from unhole.runtime.cache import cache_folder

CPU = "CPUExecutionProvider"
GPU_PROVIDERS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "ROCMExecutionProvider", "DmlExecutionProvider")
DEFAULT = (WEIGHTS / "unhole-net.onnx").resolve()

onnxruntime.disable_telemetry_events()  # for Windows, and for a program that imported it before unhole


def session(path: Path) -> onnxruntime.InferenceSession:
    try:
        if path == DEFAULT and providers() == [CPU]:
            with contextlib.suppress(OSError, RuntimeError):  # there is no home, or it cannot be written to
                return _prepared(path)
        return onnxruntime.InferenceSession(path, _options(), providers=providers())
    except Exception as error:  # ONNX Runtime's errors share no other base
        raise UnholeError(f"Cannot load the network {path}: {error}") from error


def providers() -> list[str]:
    """A GPU's provider if one is installed, then the CPU's. Never one that sends the picture elsewhere."""
    installed = onnxruntime.get_available_providers()
    return [*(name for name in GPU_PROVIDERS if name in installed), CPU]


def _options() -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3  # the file holds tensors that only PyTorch reads
    options.enable_mem_pattern = False  # shapes depend on the hole
    options.intra_op_num_threads = min(threads.count(), 8)
    options.add_session_config_entry("session.force_spinning_stop", "1")  # leave the cores to the next step
    return options


def _prepared(path: Path) -> onnxruntime.InferenceSession:
    """Optimising the graph for this processor takes longer than most fills, so the latest result is kept."""
    from llvmlite.binding import get_host_cpu_features

    facts = path, path.stat().st_mtime_ns, onnxruntime.__version__, get_host_cpu_features().flatten()
    kept = cache_folder("network") / f"{hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]}.onnx"
    with contextlib.suppress(Exception):  # it is missing or damaged
        options = _options()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        return onnxruntime.InferenceSession(kept, options, providers=[CPU])
    kept.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=kept.parent) as folder:
        options = _options()
        options.optimized_model_filepath = str(fresh := Path(folder, kept.name))
        try:
            loaded = onnxruntime.InferenceSession(path, options, providers=[CPU])
        except Exception as error:
            raise OSError("the disk may be full") from error
        for older in kept.parent.glob("*.onnx"):
            older.unlink(missing_ok=True)
        publish([fresh.read_bytes()], kept, overwrite=True)
    return loaded
