import os
import subprocess
import sys

import numpy as np
import onnx
import onnxruntime
import pytest
from scenes import disc
from skimage import data

import unhole
from unhole.methods import neural
from unhole.methods.base import Request
from unhole.runtime import devices, models, sessions

IMAGE, HOLE = data.astronaut()[:128, 160:288], disc((128, 128), 24)


@pytest.fixture
def with_cuda(monkeypatch):
    """ONNX Runtime claims a CUDA provider, and one that would send the picture elsewhere."""
    installed = ["AzureExecutionProvider", "CUDAExecutionProvider", devices.CPU]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: installed)
    monkeypatch.setenv("UNHOLE_DEVICE", "")


def test_the_cpu_is_used_unless_a_gpu_is_asked_for(with_cuda, monkeypatch):
    assert sessions.session(sessions.DEFAULT).get_providers() == [devices.CPU]
    monkeypatch.setenv("UNHOLE_DEVICE", "GPU")
    assert devices.provider(devices.asked())[0] == "CUDAExecutionProvider"
    devices.use("cuda:1")
    assert devices.provider(devices.asked())[1] == {"device_id": "1", "cudnn_conv_algo_search": "HEURISTIC"}


@pytest.mark.parametrize(("device", "cause"), [("directml", "no provider"), ("mps", "Give cpu"), ("cuda:x", "cuda:1")])
def test_a_device_that_is_not_there_is_refused(with_cuda, monkeypatch, device, cause):
    monkeypatch.setenv("UNHOLE_DEVICE", device)
    with pytest.raises(unhole.UnholeError, match=cause):
        unhole.inpaint(IMAGE, HOLE)


def test_the_graph_for_a_gpu_has_float_weights_and_biases(tmp_path):
    options = sessions.float_options()
    options.optimized_model_filepath = str(tmp_path / "floats.onnx")
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC  # what every provider gets
    onnxruntime.InferenceSession(sessions.DEFAULT, options, providers=[devices.CPU])
    graph = onnx.load(tmp_path / "floats.onnx").graph
    types = {tensor.name: tensor.data_type for tensor in graph.initializer}
    convolutions = [node for node in graph.node if node.op_type == "Conv"]
    assert len(convolutions) > 50
    assert {types.get(name) for node in convolutions for name in node.input[1:]} == {onnx.TensorProto.FLOAT}
    assert not [node for node in graph.node if node.op_type == "DequantizeLinear" and node.input[0] in types]


def test_that_graph_paints_what_the_cpus_does():
    model = models.load(sessions.DEFAULT)
    feed = neural.inputs(Request.of(IMAGE, HOLE), model.inputs)
    (floats,) = sessions._OnGpu(sessions.DEFAULT, devices.CPU, {}).run(["painted"], feed)
    assert 127.5 * np.abs(floats - model.run(feed)["painted"])[..., HOLE].mean() < 3  # levels


def run(code):
    environment = os.environ | {"UNHOLE_THREADS": "2"}  # one thread has no pool
    start = "import os, sys, numpy as np, unhole\n"
    start += "image, hole = np.random.rand(200, 200), np.pad(np.ones((80, 80), bool), 60)\n"
    start += "first = unhole.inpaint(image, hole)\n"
    return subprocess.run([sys.executable, "-c", start + code], env=environment, capture_output=True, timeout=120)


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork and a limit on address space")
def test_a_forked_child_fills_and_exits():
    done = run("""
if not os.fork():
    sys.exit(0 if np.array_equal(unhole.inpaint(image, hole), first) else 1)
sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
""")
    assert done.returncode == 0, done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")
def test_running_out_of_memory_is_one_sentence():
    done = run("""
import psutil, resource
image, hole = np.zeros((6000, 6000, 3), np.uint8), np.pad(np.ones((4000, 4000), bool), 1000)
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 2**26, -1))
try:
    unhole.inpaint(image, hole)
except unhole.UnholeError as error:
    print(error)
""")
    assert done.stdout == b"There is not enough memory for this picture.\n", done.stderr
