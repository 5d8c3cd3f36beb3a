"""Files of format 1, which every later release must open. Commit ec8c0ea made them: never make them again.

| File in `released` | What |
|---|---|
| `checkpoint.safetensors` | A run of `RUN` on the picture that `data` writes, stopped after step 296 |
| `model.onnx`, `model-8.onnx` | Its exports, in 32 and 8 bits |
| `fills.png` | From the top: the fills of `IMAGE` by those two, and by the export at the run's end |
"""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from scenes import box
from skimage.data import astronaut

import unhole
from unhole.methods import neural
from unhole.methods.base import Request
from unhole.training.checkpoint import NAME, Checkpoint
from unhole.training.export import export_run
from unhole.training.run import train

RELEASED = Path(__file__).with_name("released")
RUN = {"steps": 300, "size": 32, "batch": 2, "rate": 10.0, "options": {"width": 0.01, "levels": 4, "edge_width": 0.01}}
IMAGE, HOLE = astronaut()[64:256:4, 128:384:4], box((48, 64), (12, 36), (20, 44))
FILLS = dict(
    zip(("model.onnx", "model-8.onnx", "end"), np.split(np.array(Image.open(RELEASED / "fills.png")), 3), strict=True)
)


@pytest.fixture
def data(tmp_path):
    Image.fromarray(astronaut()[::8, ::8]).save(path := tmp_path / "astronaut.bmp")
    return path


def gap(model, expected):
    """In mean grey levels. The stored fills differ from one another by 0.6 or more."""
    filled = neural.load(model).fill(Request.of(IMAGE, HOLE)).over(IMAGE, HOLE)
    return np.abs(filled.astype(int) - FILLS[expected])[HOLE].mean()


def test_a_checkpoint_resumes_to_the_same_end(data, tmp_path):
    (run := tmp_path / "run").mkdir()
    shutil.copy(RELEASED / NAME, run)
    assert gap(train("edge-fsm", data, run, **RUN), "end") < 0.1
    before, after = Checkpoint.load(RELEASED), Checkpoint.load(run)
    assert (before.progress.step, after.progress.step) == (296, 300)
    counts = [name for name in before.parts["optimiser"] if name.endswith(".step")]
    assert {int(after.parts["optimiser"][name] - before.parts["optimiser"][name]) for name in counts} == {4}


@pytest.mark.parametrize(("bits", "name"), [(32, "model.onnx"), (8, "model-8.onnx")])
def test_a_checkpoint_exports_the_same_network(tmp_path, bits, name):
    export_run(RELEASED, tmp_path / name, bits=bits)
    assert gap(tmp_path / name, name) < 0.05


@pytest.mark.parametrize("name", ["model.onnx", "model-8.onnx"])
def test_an_exported_network_fills_as_it_did(name):
    assert gap(RELEASED / name, name) < 0.05
    filled = unhole.inpaint(IMAGE * ~HOLE[..., None], HOLE, RELEASED / name)
    assert np.array_equal(filled[~HOLE], IMAGE[~HOLE])
    assert np.array_equal(filled, unhole.inpaint(IMAGE, HOLE, RELEASED / name))  # the pipeline's pixels may change


@pytest.mark.parametrize(("name", "within"), [(NAME, 0.001), ("model.onnx", 0.001), ("model-8.onnx", 0.01)])
def test_each_file_can_be_fine_tuned(data, tmp_path, name, within):
    options = {"steps": 1, "size": 32, "batch": 2, "stages": ["image"]}
    train("edge-fsm", data, tmp_path / "run", start=RELEASED / name, **options)
    before, after = (Checkpoint.load(run).parts["average"] for run in (RELEASED, tmp_path / "run"))
    moves = [(after[key] - value).abs().max() for key, value in before.items() if value.ndim == 4 and "painter" in key]
    assert 0 < torch.stack(moves).max() < within
