"""Open an ONNX file with ONNX Runtime."""

import contextlib
import ctypes
import hashlib
import os
import tempfile
import threading
import weakref
from pathlib import Path
from typing import Any

import onnxruntime

from unhole import threads
from unhole.atomic import publish
from unhole.errors import UnholeError, enough_memory
from unhole.runtime import WEIGHTS, devices
from unhole.runtime.cache import cache_folder
from unhole.runtime.devices import CPU

DEFAULT = (WEIGHTS / "unhole-net.onnx").resolve()
KEPT = 3  # optimised copies of it, so that installations that share a home do not keep replacing each other's

_open: weakref.WeakSet[onnxruntime.InferenceSession] = weakref.WeakSet()


def session(path: Path) -> onnxruntime.InferenceSession:
    """On the device that was asked for."""
    provider, settings = devices.provider(devices.asked())
    try:
        with enough_memory():
            opened = _on_cpu(path) if provider == CPU else _OnGpu(path, provider, settings)
    except UnholeError:
        raise
    except Exception as error:  # ONNX Runtime's errors share no other base
        raise UnholeError(f"Cannot load the network {path}: {error}") from error
    _open.add(opened)
    return opened


def float_options() -> onnxruntime.SessionOptions:
    """With these, an 8-bit file's weights and biases turn into floats as it loads, and its layers run in floats.

    CUDA cannot dequantise the 32-bit biases. Activations are still rounded, since that also does the work of the ReLUs.
    """
    options = _options()
    options.add_session_config_entry("session.disable_quant_qdq", "1")
    return options


class _OnGpu(onnxruntime.InferenceSession):
    """It runs one window at a time: DirectML forbids more, and other cards would only need more memory."""

    def __init__(self, path: Path, provider: str, settings: dict[str, str]) -> None:
        if provider in devices.GPUS["cuda"]:
            onnxruntime.preload_dlls()  # CUDA and cuDNN, as pip or PyTorch installs them
        super().__init__(path, float_options(), providers=[(provider, settings)])  # the CPU takes what that cannot
        if provider not in self.get_providers():  # ONNX Runtime has gone on without it
            raise UnholeError(f"Cannot fill on {devices.asked()}: {provider} did not start. Check its libraries.")
        self._turn = threading.Lock()

    def run(self, *arguments: Any, **keywords: Any) -> Any:
        with self._turn:
            return super().run(*arguments, **keywords)


def _on_cpu(path: Path) -> onnxruntime.InferenceSession:
    if path == DEFAULT:
        with contextlib.suppress(OSError, RuntimeError):  # there is no home, or it cannot be written to
            return _prepared(path)
    return onnxruntime.InferenceSession(path, _options(), providers=[CPU])


def _options() -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # errors are raised anyway, and the file holds tensors that only PyTorch reads
    options.enable_mem_pattern = False  # shapes depend on the hole
    options.intra_op_num_threads = min(threads.count(), 8)
    options.add_session_config_entry("session.force_spinning_stop", "1")  # leave the cores to the next step
    return options


def _prepared(path: Path) -> onnxruntime.InferenceSession:
    """Optimising the graph for this processor takes longer than most fills, so the latest results are kept."""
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
        for older in sorted(kept.parent.glob("*.onnx"), key=os.path.getmtime)[: 1 - KEPT]:
            older.unlink(missing_ok=True)
        publish([fresh.read_bytes()], kept, overwrite=True)
    return loaded


def _abandon() -> None:
    """A forked child has none of a session's threads, and would wait for them for ever if it freed the session."""
    for inherited in _open:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(inherited))
    _open.clear()


onnxruntime.disable_telemetry_events()  # for Windows, and for a program that imported it before unhole
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon)
