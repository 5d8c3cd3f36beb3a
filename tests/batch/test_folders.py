import errno
import json
import os
import resource
import time

import fsspec
import numpy as np
import psutil
import pytest
import tifffile
from batch.kit import HOLE
from PIL import Image
from scenes import box, photo

import unhole
from unhole import UnholeError
from unhole.batch import places

NAMES = [f"{number:02}.png" for number in range(24)]


def test_names_and_formats_are_kept_and_each_file_is_as_if_filled_alone(archive):
    archive.add(*(names := ["a.jpg", "a.png", "sub/b.webp"]))
    assert archive.run("fill in mask.png -o out --workers 2 --seed 4 --grow 1")[0] == 0
    assert archive.results() == {name: archive.alone(name, method="auto", seed=4, grow=1) for name in names}


def test_a_bad_file_or_a_missing_mask_is_named_and_the_rest_go_on(archive):
    archive.add("a.jpg", "b.jpg", "cut.jpg", "bare.jpg")
    for name in ("a", "b_mask", "cut", "pipe"):
        archive.put(f"masks/{name}.png", HOLE)
    os.truncate(archive.source / "cut.jpg", 900)
    os.mkfifo(archive.source / "pipe.png")
    status, errors = archive.run("fill in masks -o out --method telea")
    assert status == 1
    assert [name for name in ("a.jpg", "b.jpg", "cut.jpg", "bare.jpg", "pipe.png") if name not in errors] == [
        "a.jpg",
        "b.jpg",
    ]
    assert archive.results() == {name: archive.alone(name) for name in ("a.jpg", "b.jpg")}
    assert "cut short" in archive.report()["cut.jpg"]["message"]
    assert [line["status"] for _, line in sorted(archive.report().items())] == ["done"] * 2 + ["failed"] * 3


def test_after_a_kill_no_worker_lingers_and_a_rerun_does_what_is_left(archive):
    archive.add(*NAMES, shape=(192, 256))
    with archive.start(line := "fill in mask.png -o out --workers 2 --method telea") as process:
        workers = archive.wait_for(3, process)
        process.kill()
    while any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in workers):
        time.sleep(0.01)
    standing = {path.name: path.stat().st_mtime_ns for path in archive.out.glob("*.png")}
    (archive.out / ".unhole-0123.tmp").write_bytes(b"half")
    assert len(standing) < len(NAMES)
    assert archive.run(line)[0] == 0
    assert {name for name, line in archive.report().items() if line["status"] == "skipped"} == standing.keys()
    assert all((archive.out / name).stat().st_mtime_ns == when for name, when in standing.items())
    assert archive.results() == {name: archive.alone(name) for name in NAMES}


def test_a_worker_that_is_killed_is_replaced(archive):
    archive.add(*NAMES, shape=(192, 256))
    with archive.start("fill in mask.png -o out --workers 1 --method telea") as process:
        (victim,) = (child for child in archive.wait_for(2, process) if "spawn_main" in " ".join(child.cmdline()))
        victim.kill()
        process.communicate()
    assert process.returncode == 0
    assert archive.results() == {name: archive.alone(name) for name in NAMES}


def test_a_write_that_is_cut_off_leaves_no_file(archive):
    archive.add("small.png")
    archive.add("large.png", shape=(480, 640))
    limited = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))}
    status, errors = archive.run("fill in mask.png -o out --method telea --workers 1", **limited)
    assert (status, list(archive.results())) == (1, ["small.png"])
    assert "large.png" in errors


def test_a_full_disk_stops_the_run_and_a_rerun_goes_on(archive, inline, monkeypatch):
    archive.add(*NAMES[:6])
    real = places.publish

    def publish(pieces, path, **options):
        if path.name >= "02.png" and path.suffix == ".png":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        real(pieces, path, **options)

    with monkeypatch.context() as patch, pytest.raises(UnholeError, match="No space left"):
        patch.setattr(places, "publish", publish)
        archive.fill(workers=1)
    assert archive.fill()[:3] == (4, 2, 0)


def test_results_of_another_job_or_of_older_pictures_are_not_passed_off_as_done(archive, inline):
    archive.add("a.png", "b.png", "theirs.png")
    archive.put("out/theirs.png", HOLE)
    os.utime(archive.out / "theirs.png", (0, 0))
    assert archive.fill()[:3] == (2, 0, 1)
    kept = archive.results()
    with pytest.raises(UnholeError, match="differs in its grow"):
        archive.fill(grow=2)
    archive.put("in/b.png", photo(HOLE.shape, 9))
    assert archive.fill()[:3] == (0, 1, 2)
    assert "its picture has changed" in archive.report()["b.png"]["message"]
    assert archive.results() == kept
    assert archive.fill(grow=2, overwrite=True)[:3] == (3, 0, 0)
    assert archive.fill(grow=2)[:3] == (0, 3, 0)
    assert archive.results()["b.png"] == archive.alone("b.png", grow=2)


def test_an_output_folder_inside_the_input_is_not_read_again(archive, inline):
    archive.add("a.png")
    archive.out = archive.source / "out"
    assert [archive.fill()[:4], archive.fill()[:4]] == [(1, 0, 0, 0), (0, 1, 0, 0)]
    archive.out = archive.source / "other"
    assert archive.fill(grow=1)[:4] == (1, 0, 0, 1)
    assert list(archive.results()) == ["a.png"]


def test_a_png_that_is_named_as_a_jpeg_stays_lossless(archive, inline):
    archive.add("a.png")
    wanted = archive.alone("a.png")
    (archive.source / "a.png").rename(archive.source / "a.JPG")
    archive.fill()
    assert archive.results() == {"a.JPG": wanted}


def test_a_run_that_made_nothing_can_be_corrected(archive, inline):
    archive.add("a.png")
    archive.put("mask.png", HOLE | True)
    assert archive.fill().failed == 1
    assert archive.fill(invert_mask=True).done == 1


def test_a_picture_too_large_for_a_workers_share_is_still_done(archive, inline):
    archive.add("a.png")
    archive.add("huge.png", shape=(1200, 1600))
    assert archive.fill(workers=2, memory_mb=810)[:3] == (2, 0, 0)
    assert archive.fill(overwrite=True, max_pixels=10**6)[:3] == (1, 0, 1)


@pytest.mark.parametrize(
    ("job", "options"),
    [("restore", {"damage": False}), ("colorize", {}), ("extend", {"aspect": "2:1", "method": "telea"})],
)
def test_every_job_gives_the_files_that_its_own_call_does(archive, inline, job, options):
    archive.put("in/a.jpg", photo(HOLE.shape)[..., 0])
    unhole.process_folder(job, archive.source, archive.out, **options)
    getattr(unhole, f"{job}_file")(archive.source / "a.jpg", archive.root / "alone.jpg", **options)
    assert archive.results() == {"a.jpg": (archive.root / "alone.jpg").read_bytes()}


def test_masks_are_made_for_review_and_a_clean_picture_is_unchanged(archive, inline):
    stamp = box(HOLE.shape, (30, 40), (5, 25))
    archive.add("clean.jpg")
    archive.put("in/stamped.png", np.where(stamp[..., None], np.uint8([255, 0, 255]), photo(HOLE.shape)))
    archive.mask = archive.root / "masks"
    unhole.process_folder("mask", archive.source, archive.mask, find="color:magenta")
    with Image.open(archive.mask / "stamped.png") as mask:
        assert np.array_equal(mask, stamp)
    assert archive.fill()[:4] == (2, 0, 0, 0)
    assert archive.results()["clean.jpg"] == (archive.source / "clean.jpg").read_bytes()
    assert archive.report()["clean.jpg"]["warnings"] == ["The mask is empty, so the picture is unchanged."]


def test_a_picture_without_a_mask_can_be_ignored(archive, inline, capsys):
    archive.add("a.png", "bare.png")
    archive.put("masks/a.png", HOLE)
    archive.mask = archive.root / "masks"
    assert archive.fill(ignore_unmasked=True, progress=True)[:4] == (1, 0, 0, 1)
    assert "bare.png: It has no mask" in capsys.readouterr().err


def test_labelme_files_may_lie_beside_their_pictures_and_one_coco_file_serves_all(archive, inline):
    archive.add("a.png", "sub/b.png")
    corners = {"a.png": [[5, 5], [30, 5], [5, 30]], "sub/b.png": [[40, 10], [60, 10], [50, 40]]}
    coco = {"images": [], "annotations": [], "categories": [{"id": 1, "name": "cat"}]}
    for number, (name, points) in enumerate(corners.items()):
        shapes = [{"label": "cat", "points": points, "shape_type": "polygon"}]
        labelme = {"shapes": shapes, "imageHeight": 48, "imageWidth": 64}
        (archive.source / name).with_suffix(".json").write_text(json.dumps(labelme))
        coco["images"].append({"id": number, "file_name": name, "height": 48, "width": 64})
        coco["annotations"].append({"image_id": number, "category_id": 1, "segmentation": [np.ravel(points).tolist()]})
    (archive.root / "coco.json").write_text(json.dumps(coco))
    archive.mask = archive.source
    assert archive.fill(label="cat")[:4] == (2, 0, 0, 0)
    assert archive.results() == {n: archive.alone(n, (archive.source / n).with_suffix(".json")) for n in corners}
    archive.mask = archive.root / "coco.json"
    assert archive.fill(overwrite=True).done == 2
    assert archive.results() == {name: archive.alone(name) for name in corners}


@pytest.mark.parametrize(("page", "filled"), [(None, [True, True]), (2, [False, True])])
def test_every_page_is_filled_or_one(archive, inline, page, filled):
    pages = np.stack([photo(HOLE.shape, seed) for seed in range(2)])
    archive.source.mkdir()
    tifffile.imwrite(archive.source / "a.tif", pages, photometric="rgb", metadata=None)
    archive.fill(page=page)
    wanted = [unhole.inpaint(one, HOLE, "telea") if fills else one for one, fills in zip(pages, filled, strict=True)]
    assert np.array_equal(tifffile.imread(archive.out / "a.tif", key=[0, 1]), wanted)


def test_single_pictures_may_share_a_folder_of_results(archive, inline):
    archive.add("a.png", "b.png")
    for name, failed in (("a.png", 0), ("b.png", 0), ("a.png", 1)):
        assert unhole.process_folder("fill", archive.source / name, archive.out, archive.mask).failed == failed
    assert sorted(archive.results()) == ["a.png", "b.png"]


def test_pictures_masks_and_results_may_be_at_urls(archive, inline):
    archive.add("a.jpg", "sub/b.png")
    store, root = fsspec.filesystem("memory"), f"memory://{archive.root.name}"
    store.put(f"{archive.root}/", root, recursive=True)
    places = f"{root}/in", f"{root}/out", f"{root}/mask.png"
    for counts in ((2, 0, 0), (0, 2, 0)):
        assert unhole.process_folder("fill", *places, method="telea", report=archive.root / "report")[:3] == counts
    assert store.cat(f"{root}/out/sub/b.png") == archive.alone("sub/b.png")
    assert len(store.find(f"{root}/out")) == 3


@pytest.mark.parametrize(
    ("job", "places", "options", "cause"),
    [
        ("fill", ("missing", "out", "mask.png"), {}, "missing"),
        ("fill", ("in", "out", "none.png"), {}, "none.png"),
        ("fill", ("in", "out", "empty/notes.txt"), {}, "notes.txt"),
        ("fill", ("empty", "out", "mask.png"), {}, "no pictures"),
        ("fill", ("in", "in", "mask.png"), {"overwrite": True}, "place of the pictures"),
        ("fill", ("in", "out.png", "mask.png"), {}, "into a folder"),
        ("fill", ("in", "out"), {}, "Nothing is marked"),
        ("fill", ("in", "out", "mask.png"), {"method": "magic"}, "magic"),
        ("colorize", ("in", "out", "mask.png"), {}, "no masks"),
        ("fill", ("in", "out", "mask.png"), {"overwite": True}, "Did you mean 'overwrite'"),
        ("extend", ("in", "out"), {"lefft": 4}, "Did you mean 'left'"),
        ("fill", ("in", "out", "mask.png"), {"page": 0}, "page must be"),
        ("sharpen", ("in", "out"), {}, "no job"),
    ],
)
def test_a_job_that_cannot_start_writes_nothing(archive, job, places, options, cause):
    archive.add("a.png")
    (archive.root / "empty").mkdir()
    (archive.root / "empty/notes.txt").write_text("no picture")
    before = set(archive.root.rglob("*"))
    with pytest.raises(UnholeError, match=cause):
        unhole.process_folder(job, *(archive.root / place for place in places), **options)
    assert set(archive.root.rglob("*")) == before
