import os
import shutil

import numpy as np
import onnx
import pytest
from scenes import disc, photo

import unhole
from unhole.methods import neural, registry
from unhole.methods.base import Request
from unhole.runtime import WEIGHTS, models, sessions

SHIPPED = WEIGHTS / "unhole-net.onnx"
IMAGE, HOLE = photo((64, 64)), disc((64, 64), 12)


def test_only_the_latest_graphs_are_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (folder := tmp_path / "unhole" / "network").mkdir(parents=True)
    for age in range(4):
        (folder / f"{age}.onnx").touch()
        os.utime(folder / f"{age}.onnx", (0, 100 - age))
    sessions.session(sessions.DEFAULT)
    assert sorted(file.name for file in folder.iterdir() if not file.stat().st_size) == ["0.onnx", "1.onnx"]


@pytest.mark.parametrize("spoil", [lambda file: None, lambda file: file.write_bytes(file.read_bytes()[:9999])])
def test_the_kept_graph_paints_as_the_file_does_and_is_made_again_if_damaged(tmp_path, monkeypatch, spoil):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    request = Request.of(IMAGE, HOLE)
    first = neural.Network(models.Model(SHIPPED)).fill(request).image
    (kept,) = (tmp_path / "unhole" / "network").iterdir()
    size = kept.stat().st_size
    spoil(kept)
    assert np.array_equal(neural.Network(models.Model(SHIPPED)).fill(request).image, first)
    assert [file.stat().st_size for file in kept.parent.iterdir()] == [size]


def test_the_network_loads_where_nothing_can_be_kept(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert neural.Network(models.Model(SHIPPED)).traits == registry.UNHOLE_NET


def test_the_shipped_file_describes_itself_as_the_registry_does():
    assert neural.load(SHIPPED).traits == registry.UNHOLE_NET


def test_an_exported_file_is_a_method(tmp_path):
    path = shutil.copy(SHIPPED, tmp_path / "mine.onnx")
    assert np.array_equal(unhole.inpaint(IMAGE, HOLE, path), unhole.inpaint(IMAGE, HOLE, "unhole-net"))


@pytest.mark.parametrize(
    ("metadata", "message"), [({}, "not exported by unhole"), ({models.FORMAT_KEY: "99"}, "newer")]
)
def test_a_foreign_network_is_refused(tmp_path, metadata, message):
    model = onnx.parser.parse_model('<ir_version: 8, opset_import: ["": 17]> g (float x) => (float y) {y = Neg(x)}')
    onnx.helper.set_model_props(model, metadata)
    onnx.save(model, tmp_path / "other.onnx")
    with pytest.raises(unhole.UnholeError, match=message):
        unhole.inpaint(IMAGE, HOLE, tmp_path / "other.onnx")


def test_a_missing_or_broken_file_is_named(tmp_path):
    (tmp_path / "broken.onnx").write_text("no network")
    for name in ("broken.onnx", "missing.onnx"):
        with pytest.raises(unhole.UnholeError, match=name):
            unhole.inpaint(IMAGE, HOLE, tmp_path / name)
