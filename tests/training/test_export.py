import numpy as np
import onnx
import pytest
import safetensors.torch
import torch
from scenes import disc
from skimage import data

from unhole.methods import neural
from unhole.methods.base import Request
from unhole.methods.registry import UNHOLE_NET
from unhole.networks.unhole_net import UnholeNet
from unhole.runtime import WEIGHTS
from unhole.training.export import export, load_weights

SHIPPED = WEIGHTS / "unhole-net.onnx"
SIZES = [(64, 96), (256, 256), (384, 576)]


def request(shape):
    hole = disc(shape, min(shape) // 6)
    return Request(data.coffee()[-shape[0] :, -shape[1] :] / np.float32(255) * ~hole[..., None], hole)


def loaded(path):
    net = UnholeNet().eval()
    load_weights(net, path)
    return net


@torch.no_grad()
def difference(net, path, shape, **options):
    """Between PyTorch and ONNX Runtime, in grey levels, in the hole."""
    case = request(shape)
    painted = (
        net(*map(torch.from_numpy, neural.inputs(case, net.inputs).values()), **options)["image"][0]
        .permute(1, 2, 0)
        .numpy()
    )
    return 255 * np.abs(neural.load(path).fill(case).image - (painted + 1) / 2)[case.hole]


@pytest.fixture(scope="module")
def net():
    return loaded(SHIPPED)


@pytest.fixture(scope="module")
def float_file(net, tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "float.onnx"
    export(net, UNHOLE_NET, path, [request((128, 160))], int8=False)
    return path


@pytest.mark.parametrize("shape", SIZES)
def test_a_float_export_matches_pytorch(net, float_file, shape):
    assert difference(net, float_file, shape, sparse=True).max() < 0.1


@pytest.mark.parametrize("shape", SIZES)
def test_the_shipped_file_stays_close_to_the_whole_network_in_pytorch(net, shape):
    # Rounding makes some cells fetch from their second-best source, so textured fills differ a little.
    assert difference(net, SHIPPED, shape).mean() < 5


def test_an_8_bit_export_runs_and_loads_back(net, tmp_path):
    export(net, UNHOLE_NET, tmp_path / "again.onnx", [request(shape) for shape in SIZES[:2]])
    onnx.checker.check_model(tmp_path / "again.onnx")
    assert difference(net, tmp_path / "again.onnx", SIZES[1]).mean() < 3
    again = loaded(tmp_path / "again.onnx").state_dict()
    for name, value in net.state_dict().items():
        assert (again[name] - value).abs().max() <= value.abs().max() / 100, name


def test_half_precision_safetensors_load(net, tmp_path):
    halves = {name: value.half() if value.dim() > 1 else value for name, value in net.state_dict().items()}
    safetensors.torch.save_file(halves, tmp_path / "net.safetensors")
    assert difference(loaded(tmp_path / "net.safetensors"), SHIPPED, SIZES[0]).mean() < 3


def test_no_pair_of_weights_can_overflow_16_bit_sums():
    weights = [t for t in onnx.load(SHIPPED).graph.initializer if t.data_type == t.INT8 and len(t.dims) > 1]
    assert len(weights) == 101
    for tensor in weights:
        values = onnx.numpy_helper.to_array(tensor).astype(int)
        rows = values.T if values.ndim == 2 else np.moveaxis(values, 1, -1)
        assert np.abs(rows.reshape(len(rows), -1, 2).sum(2)).max() <= 128, tensor.name
