import csv
import json
import shutil

import numpy as np
import pytest
from PIL import Image
from scenes import disc

import unhole
from unhole import UnholeError, UnholeWarning
from unhole.data.masks import BANDS
from unhole.evaluation.contestants import contestants
from unhole.evaluation.run import evaluate
from unhole.methods import registry
from unhole.methods.base import Request

QUICK = {"size": 64, "pixels_only": True}


def untimed(found):
    return [{key: value for key, value in row.items() if key != "seconds"} for row in found["cases"]]


def test_a_report_has_every_metric_for_every_method_and_band(photos, tmp_path):
    found = evaluate(photos, ["telea", "unhole-net"], tmp_path, masks="10-20,40-50", size=64, count=6, keep_fills=True)
    assert found == json.loads((tmp_path / "report.json").read_text())
    assert "dinov2" in found["protocol"]["metrics"]["fid"]
    entries = {(entry["method"], entry["band"]): entry for entry in found["summary"]}
    assert [entries["telea", band]["count"] for band in ("all", "10-20", "40-50")] == [6, 4, 2]
    ours, theirs = entries["unhole-net", "all"], entries["telea", "all"]
    names = {name + part for name in ("psnr", "ssim", "l1", "lpips", "fid") for part in ("", "_hole")}
    assert ours["scores"].keys() == names | {"seconds"}
    value, low, high = ours["scores"]["lpips"].values()
    assert low < value < high
    assert value == pytest.approx(np.mean([row["lpips"] for row in found["cases"] if row["method"] == "unhole-net"]))
    assert ours["against_first"]["lpips"]["value"] == pytest.approx(value - theirs["scores"]["lpips"]["value"])
    with (tmp_path / "cases.csv").open() as file:
        assert [float(row["psnr"]) for row in csv.DictReader(file)] == [row["psnr"] for row in found["cases"]]
    truth, hole, fill = (
        np.array(Image.open(tmp_path / "fills" / n / "000000.png")) for n in ("original", "mask", "1-telea")
    )
    assert np.array_equal(fill, unhole.inpaint(truth, hole, "telea"))


def test_one_seed_gives_one_report_with_even_bands(photos, tmp_path):
    a, b, c = (evaluate(photos, ["telea"], tmp_path / str(n), seed=seed, **QUICK) for n, seed in enumerate((5, 5, 6)))
    assert untimed(a) == untimed(b) != untimed(c)
    assert [(entry["band"], entry["count"]) for entry in a["summary"]] == [("all", 24), *((band, 4) for band in BANDS)]


def test_a_method_never_sees_the_hole_and_is_judged_on_nothing_else(photos, tmp_path):
    def copy(image, hole):
        assert not image[hole].any()
        return image

    def spoil(image, hole):
        image[:], hole[:] = 0, False
        return image

    rows = untimed(evaluate(photos, {"spoil": spoil, "copy": copy}, tmp_path, count=3, **QUICK))
    assert [row | {"method": "copy"} for row in rows[::2]] == rows[1::2]
    assert max(row["psnr_hole"] for row in rows) < 30


def test_bare_is_the_network_alone_and_auto_keeps_its_pipeline(photos):
    image, hole = np.array(Image.open(photos / "coffee1.png"))[:64, :64] // 8, disc((64, 64), 15)
    fillers = contestants(["unhole-net", "auto", "telea"], bare=True, seed=3)
    assert list(fillers) == ["unhole-net (bare)", "auto", "telea"]
    raw = registry.find("unhole-net").fill(Request.of(image, hole, 3)).over(image, hole)
    assert np.array_equal(fillers["unhole-net (bare)"](image, hole), raw)
    assert not np.array_equal(raw, unhole.inpaint(image, hole, "unhole-net", seed=3))
    assert np.array_equal(fillers["auto"](image, hole), unhole.inpaint(image, hole, seed=3))


def test_masks_named_after_the_pictures_are_theirs(photos, tmp_path):
    (masks := tmp_path / "masks").mkdir()
    paths = sorted(photos.iterdir())
    for radius, path in enumerate(paths, 4):
        Image.fromarray(disc((72, 80), radius)).save(masks / f"{path.stem}{'_mask' * (radius % 2)}.png")
    rows = evaluate(photos, ["telea"], tmp_path / "a", masks=masks, pixels_only=True)["cases"]
    expected = {path.name: disc((72, 80), radius).mean() for radius, path in enumerate(paths, 4)}
    assert {row["picture"]: row["hole"] for row in rows} == expected
    (masks / paths[0].name).unlink()
    with pytest.raises(UnholeError, match=paths[0].name):
        evaluate(photos, ["telea"], tmp_path / "b", masks=masks, pixels_only=True)


def test_a_pool_of_masks_is_sampled_from_end_to_end(photos, tmp_path):
    for number in range(40):
        Image.fromarray(disc((64, 64), 3 + number * 0.6)).save(tmp_path / f"{number:05}.png")
    rows = evaluate(photos, ["telea"], tmp_path / "report", masks=tmp_path, count=4, **QUICK)["cases"]
    assert [row["hole"] for row in rows] == [disc((64, 64), 3 + n * 0.6).mean() for n in (0, 10, 20, 30)]


def test_names_stay_text_and_a_corrupt_file_is_skipped(photos, tmp_path):
    (data := tmp_path / "data").mkdir()
    shutil.copy(photos / "coffee1.png", data / "=1+1<script>x.png")
    (data / "bad.png").write_text("junk")
    with pytest.warns(UnholeWarning, match=r"bad\.png"):
        found = evaluate(data, {"@<b>$x^$": "telea"}, tmp_path, **QUICK)
    assert (found["protocol"]["pictures"], found["protocol"]["skipped"]) == (1, 1)
    with (tmp_path / "cases.csv").open() as file:
        (row,) = csv.DictReader(file)
    assert (row["method"], row["picture"], row["band"][-1]) == ("'@<b>$x^$", "'=1+1<script>x.png", "%")
    page = (tmp_path / "index.html").read_text()
    assert "=1+1&lt;script&gt;x.png" in page
    assert "<b>" not in page


def test_a_report_is_not_overwritten_unasked(photos, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(UnholeError, match="exists already"):
        evaluate(photos, ["telea"], tmp_path, **QUICK)
    assert (tmp_path / "index.html").read_text() == "mine"


def test_a_network_without_weights_gives_the_command_that_trains_it(photos, tmp_path):
    with pytest.raises(UnholeError, match="unhole train pconv"):
        evaluate(photos, ["pconv"], tmp_path, **QUICK)
