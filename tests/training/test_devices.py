"""There may be no GPU here, so PyTorch is told what to report, and the work stays on the CPU."""

import pytest
import torch

from unhole import UnholeError
from unhole.cli import app
from unhole.networks.devices import torch_device
from unhole.training import loader, memory
from unhole.training.checkpoint import Checkpoint
from unhole.training.run import train
from unhole.training.trainer import Trainer

TINY = {"size": 32, "steps": 2, "stages": ["generator"], "options": {"width": 0.0625}}


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.delenv("UNHOLE_DEVICE", raising=False)
    monkeypatch.setattr(loader, "SAMPLES", 4)
    monkeypatch.setattr("unhole.training.run.export_run", lambda *_, **__: None)


@pytest.fixture
def machine(monkeypatch):
    def with_accelerator(kind, count=1):
        monkeypatch.setattr("unhole.networks.devices._accelerator", lambda: kind)
        monkeypatch.setattr(torch.accelerator, "device_count", lambda: count)

    return with_accelerator


@pytest.fixture
def batches(monkeypatch):
    seen, real = [], Trainer._step
    monkeypatch.setattr(Trainer, "_step", lambda *args: seen.append(len(args[1]["hole"])) or real(*args))
    return seen


@pytest.mark.parametrize(
    ("kind", "variable", "option", "chosen"),
    [
        ("cuda", "", None, "cpu"),
        ("mps", "", None, "cpu"),
        ("cuda", "", "gpu", "cuda"),
        ("xpu", "", "gpu", "xpu"),
        ("mps", "", "mps", "mps"),
        ("cuda", "CUDA:1", None, "cuda:1"),
        ("cuda", "cuda", "cpu", "cpu"),
    ],
)
def test_the_cpu_is_used_unless_another_device_is_asked_for(machine, monkeypatch, kind, variable, option, chosen):
    machine(kind, 2)
    monkeypatch.setenv("UNHOLE_DEVICE", variable)
    assert torch_device(option) == torch.device(chosen)


@pytest.mark.parametrize(
    ("kind", "option", "message"),
    [("", "gpu", "cpu. A GPU needs its driver"), ("mps", "gpu", "cpu, mps"), ("cuda", "cuda:1", "cpu, cuda, cuda:0.")],
)
def test_an_absent_device_is_refused_with_those_that_there_are(machine, kind, option, message):
    machine(kind)
    with pytest.raises(UnholeError, match=f"no device '{option}' here. Give one of: {message}"):
        torch_device(option)


@pytest.mark.parametrize(
    ("kind", "option", "told"), [("cuda", None, True), ("cuda", "cpu", False), ("mps", None, False)]
)
def test_a_gpu_left_idle_by_default_is_pointed_out(machine, photos, tmp_path, capsys, kind, option, told):
    machine(kind)
    train("global-local", photos, tmp_path, device=option, **TINY)
    assert ("--device gpu" in capsys.readouterr().err) == told


def test_a_default_batch_is_halved_until_it_fits():
    cards = (2, 4, 8, 16, 24, 80)
    assert [memory.fitted(64, size << 30, 1e9, 250e6) for size in cards] == [2, 8, 16, 32, 64, 64]
    assert [memory.fitted(wanted, 0, 1, 1) for wanted in (1, 6)] == [1, 2]


@pytest.mark.parametrize(
    ("spare", "batch", "right"), [(1 << 30, None, {96}), (7e6, None, {6, 12, 24}), (7e6, 50, {50})]
)
def test_on_a_card_the_default_batch_fits_and_a_given_one_stands(
    photos, tmp_path, monkeypatch, capsys, batches, spare, batch, right
):
    monkeypatch.setattr(memory, "capacity", lambda device: memory.RESERVED + spare)
    train("global-local", photos, tmp_path, batch=batch, **TINY)
    (taken,) = set(batches)
    assert taken in right
    assert (f"takes batches of {taken}" in capsys.readouterr().err) == (taken < 50)


def test_measuring_a_steps_memory_leaves_the_run_as_it_would_be(photos, tmp_path, monkeypatch):
    train("global-local", photos, tmp_path / "given", batch=2, **TINY)
    monkeypatch.setattr(memory, "capacity", lambda device: 1)
    train("global-local", photos, tmp_path / "fitted", **TINY)
    given, fitted = (Checkpoint.load(tmp_path / name).parts["recipe"] for name in ("given", "fitted"))
    torch.testing.assert_close(fitted, given, rtol=0, atol=0)


def exhaust_the_card():
    raise torch.OutOfMemoryError("CUDA")


@pytest.mark.parametrize("fail", [exhaust_the_card, lambda: torch.empty(1 << 60, dtype=torch.uint8)])
def test_running_out_of_memory_is_explained(photos, tmp_path, monkeypatch, fail):
    train("global-local", photos, tmp_path / "begun", **TINY)
    monkeypatch.setattr(Trainer, "_apply", lambda *_: fail())
    with pytest.raises(UnholeError, match=r"out of memory on cpu with batches of 8.*--batch 4, or a smaller --size\.$"):
        train("global-local", photos, tmp_path / "new", **TINY)
    with pytest.raises(UnholeError, match=r"checkpoint is kept.*--from .*begun"):
        train("global-local", photos, tmp_path / "begun", **TINY | {"steps": 3})


def test_another_failure_is_not_blamed_on_memory(photos, tmp_path, monkeypatch):
    monkeypatch.setattr(Trainer, "_apply", lambda *_: torch.ones(2) @ torch.ones(3))
    with pytest.raises(RuntimeError, match="size"):
        train("global-local", photos, tmp_path, **TINY)


def test_training_from_an_exported_file_asks_nothing_of_the_device_that_fills(photos, tmp_path, monkeypatch):
    monkeypatch.setenv("UNHOLE_DEVICE", "mps")
    train("edge-fsm", photos, tmp_path, start="edge-fsm", device="cpu", steps=1, size=64, batch=2)
    assert Checkpoint.load(tmp_path).progress.step == 1


@pytest.mark.parametrize("words", [["train", "pconv", "--data"], ["eval"]])
def test_the_commands_take_a_device(photos, tmp_path, words):
    with pytest.raises(UnholeError, match="no device 'abacus'"):
        app([*words, str(photos), "-o", str(tmp_path / "out"), "--device", "abacus"])
