"""What counts as done. The records in `format1` were written by the release that had that format."""

import json
import os
import shutil
from datetime import UTC, datetime
from pathlib import Path

import fsspec
import numpy as np
import pytest
from batch.kit import HOLE
from PIL import Image
from scenes import box, photo

import unhole
from unhole import UnholeError
from unhole.batch import resuming, worker

CORNER = box(HOLE.shape, (0, 12), (0, 12))
RELEASED = {
    "fill": ("fill", {"method": "telea", "radius": 4, "grow": 1, "avoid": "avoid.png"}),
    "unfinished": ("fill", {"method": "telea"}),
    "mask": ("mask", {"boxes": [(1, 2, 8, 9)]}),
    "restore": ("restore", {"damage": False}),
    "colorize": ("colorize", {}),
    "extend": ("extend", {"aspect": "3:2", "method": "telea"}),
}


def replace_unnoticeably(path, pixels):
    """With the same size and time of modification."""
    status = path.stat()
    Image.fromarray(pixels).save(path)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert path.stat().st_size == status.st_size


@pytest.mark.parametrize(
    ("name", "role", "stale"),
    [("in/a.bmp", "picture", 1), ("masks/a.bmp", "mask", 1), ("mask.bmp", "mask", 2), ("avoid.bmp", "avoid", 2)],
)
def test_a_result_is_stale_once_any_input_differs_whatever_its_time(archive, inline, name, role, stale):
    archive.add("a.bmp", "b.bmp")
    for mask in ("masks/a.bmp", "masks/b.bmp", "mask.bmp"):
        archive.put(mask, HOLE)
    archive.put("avoid.bmp", CORNER)
    archive.mask, avoid = archive.root / (name if name == "mask.bmp" else "masks"), archive.root / "avoid.bmp"
    assert archive.fill(avoid=avoid).done == 2
    replace_unnoticeably(archive.root / name, photo(HOLE.shape, 9) if role == "picture" else np.roll(HOLE, 14, 1))
    for _ in range(2):
        assert archive.fill(avoid=avoid)[:3] == (0, 2 - stale, stale)
        assert f"its {role} has changed" in archive.report()["a.bmp"]["message"]
    (archive.out / "a.bmp").unlink()
    assert archive.fill(avoid=avoid).done == 1
    mask = archive.mask / "a.bmp" if archive.mask.is_dir() else archive.mask
    assert archive.results()["a.bmp"] == archive.alone("a.bmp", mask, avoid=avoid)


def test_inputs_that_are_copied_back_or_touched_are_still_the_same(archive, inline):
    archive.add("a.png", "b.png")
    archive.fill()
    archive.source.rename(archive.root / "backup")
    shutil.copytree(archive.root / "backup", archive.source, copy_function=shutil.copy)
    archive.mask.touch()
    assert archive.fill()[:3] == (0, 2, 0)


def test_a_run_that_was_killed_while_overwriting_knows_the_old_results_from_the_new(archive, inline, monkeypatch):
    archive.add("a.png", "b.png", "c.png")
    archive.fill()
    real = worker.process

    def process(order):
        if order.item.name == "b.png":
            raise SystemExit
        return real(order)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(worker, "process", process)
        patch.setattr(resuming.Claim, "pause", lambda self: None)
        archive.fill(grow=3, overwrite=True, workers=1)
    for name in ("b.png", "c.png"):
        assert archive.results()[name] == archive.alone(name)
    assert archive.fill(grow=3)[:3] == (0, 1, 2)
    assert archive.fill(grow=3, overwrite=True).failed == 0
    assert archive.results() == {name: archive.alone(name, grow=3) for name in ("a.png", "b.png", "c.png")}


def test_a_job_that_made_nothing_leaves_the_earlier_jobs_record(archive, inline):
    archive.add("a.png")
    archive.fill()
    assert archive.fill(grow=500, overwrite=True).failed == 1
    assert archive.fill().skipped == 1


def test_a_record_that_cannot_be_read_is_not_guessed_at(archive, inline):
    archive.add("a.png")
    archive.fill()
    record = archive.out / ".unhole-job.json"
    stored = json.loads(record.read_text())
    assert stored["format"] == 2
    record.write_text(json.dumps(stored | {"format": 3}))
    with pytest.raises(UnholeError, match="newer unhole"):
        archive.fill(overwrite=True)
    for damaged in ("", "[]", json.dumps(stored | {"results": {"a.png": "picture;"}})):
        record.write_text(damaged)
        with pytest.raises(UnholeError, match="damaged"):
            archive.fill()
    assert archive.fill(overwrite=True).done == 1


@pytest.fixture
def released(archive, inline, monkeypatch):
    """Lay out a job as the release left it, with one result of two, and give the call that goes on with it."""
    store = fsspec.filesystem("memory")
    monkeypatch.chdir(archive.root)
    archive.put("avoid.png", CORNER)
    archive.put("grey.png", photo(HOLE.shape)[..., 0])

    def released(name):
        record = (Path(__file__).with_name("format1") / f"{name}.json").read_bytes()
        began, (job, options) = json.loads(record).get("since", 10**9), RELEASED[name]
        inputs = {"in": Path("grey.png").read_bytes(), "masks": archive.mask.read_bytes()}
        files = {f"{folder}/{file}": (data, -9) for folder, data in inputs.items() for file in ("a.png", "b.png")}
        for path, (data, age) in (files | {"out/.unhole-job.json": (record, 0), "out/a.png": (b"kept", 9)}).items():
            store.pipe_file(f"/format1/{path}", data)
            store.store[f"/format1/{path}"].modified = datetime.fromtimestamp(began + age, UTC)
        os.utime("avoid.png", (began - 9, began - 9))
        places = ["memory://format1/in", "memory://format1/out", *["memory://format1/masks"] * (job == "fill")]
        return lambda **more: unhole.process_folder(job, *places, **options | more)[:3]

    yield released
    store.rm("/format1", recursive=True)


@pytest.mark.parametrize("name", RELEASED)
def test_a_job_of_format_1_goes_on(released, name):
    go_on, store = released(name), fsspec.filesystem("memory")
    with pytest.raises(UnholeError, match="differs in its avoid"):
        go_on(avoid="grey.png")
    assert go_on() == (1, 1, 0)
    assert store.cat_file("/format1/out/a.png") == b"kept"
    assert json.loads(store.cat_file("/format1/out/.unhole-job.json"))["results"].keys() == {"a.png", "b.png"}


def test_a_job_of_format_1_goes_on_with_what_its_command_now_adds(released):
    assert released("unfinished")(overwrite=True, invert_mask=False, as_iopaint=True) == (1, 1, 0)


def test_in_format_1_a_newer_input_makes_a_result_stale(released):
    go_on = released("unfinished")
    fsspec.filesystem("memory").pipe_file("/format1/masks/a.png", Path("avoid.png").read_bytes())
    assert go_on() == (1, 0, 1)
