"""LaMa and MI-GAN, on small files that have their contracts: each fills with the mean of what it is told to keep."""

import hashlib

import huggingface_hub.constants
import numpy as np
import onnx
import pytest
from scenes import disc, error, photo

import unhole
from unhole.methods import downloaded, registry
from unhole.methods.base import Request

IMAGE, HOLE = photo((120, 150)), disc((120, 150), 20)
HEAD = '<ir_version: 8, opset_import: ["": 17]>'
MEAN = """
    seen = Mul(picture, keep)  total = GlobalAveragePool(seen)  share = GlobalAveragePool(keep)
    mean = Div(total, share)  gap = Sub(one, keep)  fill = Mul(mean, gap)  whole = Add(seen, fill)
"""
GRAPHS = {
    "lama": f"""{HEAD} g (float[n,3,512,512] image, float[n,1,512,512] mask) => (float[n,3,512,512] output)
        <float one = {{1}}, float white = {{255}}>
        {{ picture = Identity(image)  keep = Sub(one, mask) {MEAN} output = Mul(whole, white) }}""",
    # As in the real file, the input shows through for three pixels inside the hole.
    "migan": f"""{HEAD} g (uint8[n,3,h,w] image, uint8[n,1,h,w] mask) => (uint8[n,3,h,w] result)
        <float one = {{1}}, float white = {{255}}>
        {{ picture = Cast<to=1>(image)  levels = Cast<to=1>(mask)  kept = Div(levels, white)
        keep = MaxPool<kernel_shape=[7,7], pads=[3,3,3,3]>(kept) {MEAN} result = Cast<to=2>(whole) }}""",
}
pytestmark = pytest.mark.parametrize("name", GRAPHS)


@pytest.fixture
def file(name, tmp_path):
    onnx.save(onnx.parser.parse_model(GRAPHS[name]), tmp_path / "theirs.onnx")
    return tmp_path / "theirs.onnx"


@pytest.fixture
def cached(name, file, tmp_path, monkeypatch):
    """Where the hub's cache would hold the file. Downloads are turned off."""
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    model = downloaded.DOWNLOADED[name]._replace(sha256=hashlib.sha256(file.read_bytes()).hexdigest())
    monkeypatch.setitem(downloaded.DOWNLOADED, name, model)
    folder = tmp_path / "hub" / f"models--{model.repository.replace('/', '--')}" / "snapshots" / model.revision
    folder.mkdir(parents=True)
    return folder / model.file


def test_the_contract_is_kept(name, file):
    method, image = registry.find(file), np.full((64, 96, 3), (200, 100, 30), np.uint8)
    assert method.traits.name == name
    assert error(255 * method.fill(Request.of(image, disc((64, 96), 20))).image, image).max() <= 1


@pytest.mark.parametrize("shape", [(120, 150), (900, 1300)])
def test_it_gains_windows_and_detail(name, file, shape):
    image, hole = photo(shape), disc(shape, shape[0] // 4)
    filled = unhole.inpaint(image, hole, file)
    assert np.array_equal(filled[~hole], image[~hole])
    assert np.array_equal(unhole.inpaint(image * ~hole[..., None], hole, file), filled)
    assert abs(filled[hole].mean() - image[~hole].mean()) < 10
    assert shape[0] < 512 or filled[disc(shape, 150)].std() > 2


def test_offline_it_runs_from_the_cache_or_names_the_missing_file(name, file, cached):
    assert name not in unhole.list_methods()
    with pytest.raises(unhole.UnholeError, match=cached.name):
        unhole.inpaint(IMAGE, HOLE, name)
    cached.write_bytes(file.read_bytes())
    assert name in unhole.list_methods()
    assert np.array_equal(unhole.inpaint(IMAGE, HOLE, name), unhole.inpaint(IMAGE, HOLE, file))


def test_a_file_with_another_checksum_is_refused(name, file, cached):
    cached.write_bytes(file.read_bytes() + b"\x30\x01")
    with pytest.raises(unhole.UnholeError, match="checksum"):
        unhole.inpaint(IMAGE, HOLE, name)
