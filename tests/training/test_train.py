import os
import shutil
import signal
import subprocess
import sys
import time

import filelock
import numpy as np
import onnx
import pytest
import safetensors.torch
import torch
from PIL import Image
from scenes import disc, error, photo
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import unhole
from unhole import UnholeError, UnholeWarning
from unhole.data.sources import find_pictures
from unhole.methods import neural
from unhole.methods.base import Request
from unhole.methods.trainable import RECIPES
from unhole.training import loader
from unhole.training.checkpoint import FORMAT_KEY, NAME, Checkpoint
from unhole.training.export import export_run, load_weights
from unhole.training.monitor import Monitor
from unhole.training.run import train
from unhole.training.settings import Design
from unhole.training.trainer import Trainer

TINY = {"size": 32, "batch": 2, "options": {"width": 0.0625}}
COMMAND = ["-m", "unhole", "train", "global-local", "--size", "32", "--batch", "2", "--width", "0.0625"]
ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}


@pytest.fixture(autouse=True)
def few_samples(monkeypatch):
    monkeypatch.setattr(loader, "SAMPLES", 4)


def tiny(name):
    recipe = Design(name).recipe
    return TINY | {"size": recipe.multiple, "options": TINY["options"] if hasattr(recipe.options, "width") else {}}


def interrupted(monkeypatch, step, *args, **options):
    """Train, saving at every step, and stop in the middle of this one."""
    real = Trainer._step

    def failing(self, *arguments):
        terms = real(self, *arguments)
        if self.progress.step == step:
            raise KeyboardInterrupt
        return terms

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Trainer, "_step", failing)
        train(*args, **options, save_minutes=0)


def same(a, b, part):
    ours, theirs = (Checkpoint.load(run).parts[part] for run in (a, b))
    return ours.keys() == theirs.keys() and all(torch.equal(ours[name], theirs[name]) for name in ours)


@pytest.mark.parametrize("name", RECIPES)
def test_every_network_trains_resumes_exactly_exports_and_fills(name, photos, tmp_path, monkeypatch):
    options, sides, real = tiny(name) | {"steps": 6}, [], Trainer._step
    if name == "unhole-net":  # with this seed, it resumes into a step of each size
        options |= {"steps": 3, "size": 64, "seed": 0}
        monkeypatch.setattr(loader, "ROOMY", 0.5)
    monkeypatch.setattr(Trainer, "_step", lambda *args: sides.append(args[1]["hole"].shape[2]) or real(*args))
    model = train(name, photos, tmp_path / "whole", **options)
    assert set(sides[1:]) == ({64, 96} if name == "unhole-net" else {options["size"]})
    monkeypatch.setattr("unhole.training.run.export_run", lambda *_, **__: None)  # equal weights need no second one
    monkeypatch.setattr(Monitor, "show", lambda *_, **__: None)
    for step in (options["steps"] // 3, options["steps"] - 1):
        interrupted(monkeypatch, step, name, photos, tmp_path / "broken", **options)
    train(name, photos, tmp_path / "broken", **options)
    assert all(same(tmp_path / "whole", tmp_path / "broken", part) for part in ("recipe", "average", "optimiser"))

    saved = Checkpoint.load(tmp_path / "whole")
    net, again = (saved.settings.design.build().eval() for _ in range(2))
    net.load_state_dict(saved.parts["average"])
    load_weights(again, model)
    request = Request.of(photo((128, 192)), disc((128, 192), 30))
    feed = [torch.from_numpy(value) for value in neural.inputs(request, net.inputs).values()]
    exported = neural.load(model).fill(request).image
    with torch.no_grad():
        for module, limit in ((net, 0.5), (again, 3)):
            ours = module.infer(*feed)["painted"][0].permute(1, 2, 0).numpy() / 2 + 0.5
            assert 255 * error(exported, ours)[request.hole].mean() < (8 if net.integer else limit)

    image, hole = photo((300, 420)), disc((300, 420), 100)
    filled = unhole.inpaint(image, hole, model)
    assert np.array_equal(filled[~hole], image[~hole])
    assert np.array_equal(filled, unhole.inpaint(image * ~hole[..., None], hole, model))


def test_training_lowers_the_loss_and_leaves_its_records(photos, tmp_path):
    train("global-local", photos, tmp_path, steps=240, stages=["generator"], size=32, options={"width": 0.125})
    board = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    losses = [event.value for event in board.Scalars("generator/reconstruction")]
    assert len(losses) == 12
    assert losses[-1] < 0.7 * losses[0]
    assert board.Scalars("held-out/psnr")[-1].step == board.Images("samples")[-1].step == 240
    assert [path.name for path in (tmp_path / "samples").iterdir()] == ["00000240.jpg"]


def test_a_run_killed_outright_ends_as_an_unbroken_one(photos, tmp_path):
    command = [sys.executable, *COMMAND, "--data", photos, "--steps", "30", "--out"]
    subprocess.run([*command, tmp_path / "whole"], check=True, env=ONE_THREAD)
    with subprocess.Popen([*command, tmp_path / "killed", "--save-minutes", "0"], env=ONE_THREAD) as process:
        while len(list(tmp_path.glob("killed/samples/*.jpg"))) < 7 and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    (leftover := tmp_path / "killed" / ".unhole-0.tmp").write_text("half a checkpoint")
    subprocess.run([*command, tmp_path / "killed", "--workers", "1"], check=True, env=ONE_THREAD)
    assert same(tmp_path / "whole", tmp_path / "killed", "average")
    assert not leftover.exists()


def test_two_processes_take_different_pictures_and_keep_one_network(photos, tmp_path):
    script = tmp_path / "each.py"
    script.write_text(f"""
import os, torch
from unhole.training import run, trainer
real, seen = trainer.Trainer._step, {{}}
def noting(self, batch, moment):
    terms = real(self, batch, moment)
    seen.update(image=batch["image"], batch=moment.batch, step=self.progress.step, state=self.recipe.state_dict())
    return terms
trainer.Trainer._step = noting
run.train("global-local", {str(photos)!r}, {str(tmp_path / "run")!r}, minutes=0.01, **{TINY!r})
torch.save(seen, {str(tmp_path)!r} + "/" + os.environ["RANK"])
""")
    launcher = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    launcher += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    loopback = ONE_THREAD | ({"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else {})
    subprocess.run([sys.executable, *launcher, script], check=True, env=loopback)
    first, second = (torch.load(tmp_path / rank) for rank in "01")
    assert (first["batch"], first["step"]) == (4, second["step"])
    assert not torch.equal(first["image"], second["image"])
    assert all(torch.equal(value, second["state"][name]) for name, value in first["state"].items())
    assert (tmp_path / "run" / "model.onnx").exists()


def test_edge_fsms_options_for_short_runs_reach_its_losses(photos, tmp_path, capsys):
    options = TINY["options"] | {"smooth": True, "edge_entropy": 1, "perceptual": 1, "drawn": 0.5}
    model = train("edge-fsm", photos, tmp_path, steps=3, **TINY | {"options": options})
    log = capsys.readouterr().out
    assert "edges/entropy" in log
    assert "image/perceptual" in log
    flat, hole = np.full((64, 64, 3), 200, np.uint8), disc((64, 64), 15)
    assert error(neural.load(model).fill(Request.of(flat, hole)).over(flat, hole), flat).max() < 10


def test_context_encoder_explains_that_one_picture_is_too_small_a_batch(photos, tmp_path):
    with pytest.raises(UnholeError, match="batch of 2 or more"):
        train("context-encoder", photos, tmp_path, steps=1, **TINY | {"batch": 1})


def test_mixed_precision_trains_and_keeps_full_weights(photos, tmp_path):
    for precision in ("bf16", "fp32"):
        train("edge-fsm", photos, tmp_path / precision, steps=3, precision=precision, **TINY)
    assert not same(tmp_path / "bf16", tmp_path / "fp32", "average")
    assert {value.dtype for value in Checkpoint.load(tmp_path / "bf16").parts["average"].values()} == {torch.float32}


@pytest.fixture(scope="module")
def finished(photos, tmp_path_factory):
    return train("edge-fsm", photos, tmp_path_factory.mktemp("run"), steps=6, **TINY).parent


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


def test_a_larger_budget_carries_on_and_the_same_one_does_nothing(run, finished, photos):
    train("edge-fsm", photos, run, steps=6, **TINY)
    assert same(run, finished, "recipe")
    train("edge-fsm", photos, run, steps=30, **TINY)
    at = Checkpoint.load(run).progress
    assert (at.step, at.stage) == (30, 2)


@pytest.mark.parametrize("change", [{"batch": 3}, {"seed": 1}, {"options": {"width": 0.0625, "fsm": False}}])
def test_other_settings_do_not_overwrite_a_run(run, finished, photos, change):
    with pytest.raises(UnholeError, match=r"holds a run with (batch 2|seed 0|fsm True)"):
        train("edge-fsm", photos, run, steps=9, **TINY | change)
    assert same(run, finished, "recipe")


def test_a_run_knows_its_own_pictures_when_they_move_and_change_a_little(run, photos, tmp_path):
    moved = shutil.copytree(photos, tmp_path / "moved")
    (moved / "coffee1.png").unlink()
    train("edge-fsm", moved, run, steps=7, **TINY)
    for path in moved.iterdir():
        Image.fromarray(photo((40, 40))).save(path)
    with pytest.raises(UnholeError, match="other pictures"):
        train("edge-fsm", moved, run, steps=7, **TINY)


def test_two_trainers_cannot_share_a_folder(run, photos):
    with filelock.FileLock(run / ".lock"), pytest.raises(UnholeError, match="Another run"):
        train("edge-fsm", photos, run, steps=9, **TINY)


@pytest.mark.parametrize("start", ["", "model.onnx"])
def test_a_new_run_goes_on_from_weights_with_their_options(run, photos, tmp_path, start):
    options = {"steps": 1, "size": 64, "batch": 1, "start": run / start, "rate": 1e-6}
    train("edge-fsm", photos, tmp_path / "next", **options)
    before, after = Checkpoint.load(run), Checkpoint.load(tmp_path / "next")
    assert after.settings.design.options == before.settings.design.options
    name = "painter.down.1.1.weight"
    torch.testing.assert_close(after.parts["average"][name], before.parts["average"][name])
    name = "image_critic.0.0.parametrizations.weight.original"
    assert torch.allclose(after.parts["recipe"][name], before.parts["recipe"][name]) == (not start)
    shutil.rmtree(run)
    train("edge-fsm", photos, tmp_path / "next", **options | {"steps": 2})


def test_weights_that_do_not_fit_are_refused(run, photos, tmp_path):
    with pytest.raises(UnholeError, match="holds edge-fsm, not pconv"):
        train("pconv", photos, tmp_path / "a", start=run)
    with pytest.raises(UnholeError, match="do not fit"):
        train("edge-fsm", photos, tmp_path / "a", start=run, size=32, options={"width": 0.125})


def test_only_an_exported_file_of_a_known_format_is_started_from(run, photos, tmp_path):
    model = onnx.load(path := run / "model.onnx")
    onnx.helper.set_model_props(model, {"unhole.format": "99"})
    for content, message in (
        (model.SerializeToString(), "newer unhole"),
        (b"junk", "Cannot load"),
        (b"", "Cannot load"),
    ):
        path.write_bytes(content)
        with pytest.raises(UnholeError, match=message):
            train("edge-fsm", photos, tmp_path / "next", start=path)


def test_an_8_bit_export_is_small_and_close(run, tmp_path):
    export_run(run, small := tmp_path / "small.onnx", bits=8)
    assert small.stat().st_size < 0.6 * (run / "model.onnx").stat().st_size
    request = Request.of(photo((64, 64)), disc((64, 64), 15))
    assert 255 * error(*(neural.load(path).fill(request).image for path in (small, run / "model.onnx"))).mean() < 2
    with pytest.raises(UnholeError, match="exists already"):
        export_run(run, small)


def test_a_network_that_never_learned_to_paint_is_not_exported(photos, tmp_path):
    assert train("edge-fsm", photos, tmp_path, steps=1, stages=["edges"], **TINY) is None
    with pytest.raises(UnholeError, match="not reached the stage"):
        export_run(tmp_path, tmp_path / "a.onnx")


def test_a_diverged_run_keeps_its_last_checkpoint(run, finished, photos, monkeypatch):
    monkeypatch.setattr(Trainer, "_share", lambda self, tensors: [t.fill_(torch.nan) for t in tensors])
    with pytest.raises(UnholeError, match="diverged"):
        train("edge-fsm", photos, run, steps=7, **TINY)
    assert same(run, finished, "recipe")


def test_only_a_checkpoint_of_a_known_format_is_loaded(run):
    torch.save({"pickled": print}, run / NAME)
    with pytest.raises(UnholeError, match="Cannot read the checkpoint"):
        Checkpoint.load(run)
    for metadata, message in (({}, "not a checkpoint"), ({FORMAT_KEY: "99"}, "newer unhole")):
        safetensors.torch.save_file({"a": torch.zeros(1)}, run / NAME, metadata | {"other": ""})
        with pytest.raises(UnholeError, match=message):
            Checkpoint.load(run)


def test_a_corrupt_file_is_named_once_and_skipped(photos, tmp_path):
    (data := tmp_path / "data").mkdir()
    (data / "bad.jpg").write_text("junk")
    with pytest.warns(UnholeWarning), pytest.raises(UnholeError, match="None of the pictures"):
        train("global-local", data, tmp_path / "run", steps=3, **TINY)
    shutil.copy(photos / "coffee1.png", data)
    with pytest.warns(UnholeWarning, match=r"bad\.jpg") as caught:
        assert train("global-local", data, tmp_path / "run", steps=6, **TINY).exists()
    assert len(caught) == 1


def test_held_out_pictures_are_not_learned_from(photos):
    learned, held = loader.split(find_pictures([photos, photos]))
    assert len(held) >= 1
    assert not set(learned) & set(held)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("lama", {}, "no network 'lama'"),
        ("pen-net", {"size": 96}, "multiple of 64"),
        ("unhole-net", {"size": 640}, "at most 576"),
        ("pconv", {"options": {"fsm": False}}, "no option 'fsm'"),
        ("edge-fsm", {"options": {"fsm": 2}}, "true or false"),
        ("edge-fsm", {"options": {"levels": 9}}, "levels must be"),
        ("cra", {"options": {"side": 512}}, "side must be 32 or 64 or 128 or 256"),
        ("cra", {"options": {"critic_steps": 0}}, "1 or more"),
        ("rfr-net", {"options": {"recurrences": 0}}, "1 or more"),
        ("pconv", {"steps": 0}, "steps must be a whole number, 1 or more"),
        ("pconv", {"batch": 2.5}, "batch must be a whole number"),
        ("pconv", {"size": 64.0}, "size must be a whole number"),
        ("pconv", {"seed": -1}, "seed must be a whole number"),
        ("pconv", {"rate": 0}, "more than 0"),
        ("pconv", {"device": "abacus"}, "no device 'abacus'"),
        ("pconv", {"steps": 1, "minutes": 1}, "not both"),
        ("pconv", {"start": "nowhere"}, "Cannot start from"),
        ("global-local", TINY | {"stages": ["warm-up"]}, "the stages are: generator"),
    ],
)
def test_bad_settings_are_explained_before_anything_is_written(photos, tmp_path, name, options, message):
    with pytest.raises(UnholeError, match=message):
        train(name, photos, tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()
