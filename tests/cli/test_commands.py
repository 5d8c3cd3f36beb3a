import subprocess
import sys

import numpy as np
import pytest
import tifffile
from PIL import Image
from scenes import box, disc, photo
from typer.testing import CliRunner

import unhole
from unhole.cli import app
from unhole.images import masks
from unhole.methods import registry

IMAGE, HOLE = photo((64, 80)), disc((64, 80), 12)
SKETCH, AVOID = box(HOLE.shape, (30, 32), (0, 80)), box(HOLE.shape, (0, 64), (60, 80))


@pytest.fixture
def run(tmp_path):
    files = {"in": IMAGE, "mask": HOLE, "inverse": ~HOLE, "blank": HOLE & False, "sketch": SKETCH, "avoid": AVOID}
    for name, array in files.items():
        Image.fromarray(array).save(tmp_path / f"{name}.png")

    def run(line):
        command = [sys.executable, "-m", "unhole", *line.split()]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    return run


def read(path):
    with Image.open(path) as image:
        return np.asarray(image)


def test_the_command_gives_the_pixels_that_the_library_does(run, tmp_path):
    done = run(
        "fill in.png inverse.png -o out.png --invert-mask --grow 2 --seed 5 --sketch sketch.png --avoid avoid.png"
    )
    assert done.returncode == 0
    assert np.array_equal(
        read(tmp_path / "out.png"), unhole.inpaint(IMAGE, HOLE, grow=2, seed=5, sketch=SKETCH, avoid=AVOID)
    )


def test_a_file_is_replaced_only_when_asked(run, tmp_path):
    refused = run("fill in.png mask.png -o in.png --method telea")
    assert (refused.returncode, "--overwrite" in refused.stderr) == (1, True)
    assert np.array_equal(read(tmp_path / "in.png"), IMAGE)
    assert run("fill in.png mask.png -o in.png --method telea --overwrite").returncode == 0
    assert np.array_equal(read(tmp_path / "in.png"), unhole.inpaint(IMAGE, HOLE, "telea"))


def test_an_empty_mask_gives_a_copy_and_one_line(run, tmp_path):
    done = run("fill in.png blank.png -o out.png")
    assert (done.returncode, done.stderr) == (0, "unhole: The mask is empty, so the picture is unchanged.\n")
    assert (tmp_path / "out.png").read_bytes() == (tmp_path / "in.png").read_bytes()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fill missing.png mask.png -o out.png", "missing.png"),
        ("fill cut.png mask.png -o out.png", "cut.png"),
        ("fill in.png mask.png -o out.png --method magic", "magic"),
        ("fill in.png mask.png -o out.xyz", "xyz"),
        ("fill in.png -o out.png", "Nothing is marked"),
        ("fill in.png mask.png -o out.png --set overwrite=true", "no option"),
        ("extend in.png -o out.png", "--aspect"),
        ("fill in.png mask.png -o out.png --device tpu", "Cannot fill on"),
        ("fill big.png mask.png -o out.png --max-megapixels 1", "limit"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(run, tmp_path, line, cause):
    (tmp_path / "cut.png").write_bytes((tmp_path / "in.png").read_bytes()[:3000])
    Image.new("1", (2000, 1600)).save(tmp_path / "big.png")
    done = run(line)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert cause in done.stderr
    assert not list(tmp_path.glob("out.*"))


def test_methods_and_version_are_listed(run):
    assert [line.split()[0] for line in run("methods").stdout.splitlines()] == unhole.list_methods()
    assert run("--version").stdout == f"unhole {unhole.__version__}\n"


def test_an_edge_map_goes_out_and_comes_back(run, tmp_path):
    assert run("edges in.png mask.png -o edges.png").returncode == 0
    assert np.array_equal(read(tmp_path / "edges.png"), 255 * unhole.repair_edges(IMAGE, HOLE))
    assert run("fill in.png mask.png -o out.png --method edge-fsm --edges sketch.png").returncode == 0
    assert np.array_equal(read(tmp_path / "out.png"), unhole.inpaint(IMAGE, HOLE, "edge-fsm", edges=SKETCH))


def test_train_export_and_evaluate_are_one_command_each(run, tmp_path, photos):
    (tmp_path / "photos").symlink_to(photos)
    trained = run("train edge-fsm --data photos --out run --steps 3 --size 32 --width .0625 --set fsm=False")
    assert "--method run/model.onnx" in trained.stdout
    assert run("export run -o small.onnx --bits 8").returncode == 0
    scored = run("eval photos --method run/model.onnx --method small.onnx --bare --size 32 --pixels-only -o report")
    assert [line.split("  ")[0] for line in scored.stdout.splitlines()[1:3]] == ["run (bare)", "small (bare)"]
    assert (tmp_path / "report" / "index.html").exists()


def test_a_found_mask_is_written_and_fills_as_finding_does(run, tmp_path):
    painted = np.where(HOLE[..., None], np.uint8([255, 0, 255]), IMAGE)
    Image.fromarray(painted).save(tmp_path / "painted.png")
    marks = "--find color:#ff00ff --box 2,3,10,5 --grow 1"
    assert run(f"mask painted.png {marks} -o found.png").returncode == 0
    assert run(f"fill painted.png {marks} -o out.png --method telea --set radius=5").returncode == 0
    found = read(tmp_path / "found.png")
    assert found[HOLE | box(HOLE.shape, (3, 8), (2, 12))].all()
    assert np.array_equal(read(tmp_path / "out.png"), unhole.inpaint(painted, found, "telea", radius=5))


def test_the_other_jobs_give_the_pixels_that_the_library_does(run, tmp_path):
    Image.fromarray(grey := IMAGE[..., 0]).save(tmp_path / "grey.png")
    for line, wanted in {
        "restore grey.png --mask mask.png --no-denoise": unhole.restore(grey, HOLE, denoise=False),
        "colorize grey.png": unhole.colorize(grey),
        "extend grey.png --aspect 2:1 --seed 3": unhole.extend(grey, aspect=2, seed=3),
    }.items():
        assert run(f"{line} -o out.png --overwrite").returncode == 0
        assert np.array_equal(read(tmp_path / "out.png"), wanted)


def test_a_mostly_white_mask_stops_the_fill_until_a_flag_settles_it(run, tmp_path):
    refused = run("fill in.png inverse.png -o out.png --method harmonic")
    assert (refused.returncode, "--no-invert-mask" in refused.stderr) == (1, True)
    done = run("fill in.png inverse.png -o out.png --method harmonic --no-invert-mask")
    assert (done.returncode, done.stderr) == (0, "")
    assert np.array_equal(read(tmp_path / "out.png"), unhole.inpaint(IMAGE, ~HOLE, "harmonic", invert_mask=False))


def test_one_page_is_filled_and_each_mask_and_the_method_are_looked_up_once(run, tmp_path, monkeypatch):
    tifffile.imwrite(tmp_path / "in.tif", np.stack([IMAGE] * 2))
    calls = []
    for module, name in ((registry, "find"), (masks, "read_picture")):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda x, real=real, **more: calls.append(str(x)) or real(x, **more))
    monkeypatch.chdir(tmp_path)
    line = "fill in.tif mask.png -o out.tif --page 2 --avoid avoid.png --box 1,1,4,4 --method telea --set radius=5"
    assert CliRunner().invoke(app, line, catch_exceptions=False).exit_code == 0
    assert sorted(calls) == ["avoid.png", "mask.png", "telea"]
    wanted = unhole.inpaint(IMAGE, HOLE, "telea", avoid=AVOID, boxes=[(1, 1, 4, 4)], radius=5)
    with tifffile.TiffFile(tmp_path / "out.tif") as result:
        assert np.array_equal([page.asarray() for page in result.pages], [IMAGE, wanted])


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_during_an_import_is_neither_lost_nor_a_traceback(tmp_path):
    (tmp_path / "greedy.py").write_text(
        "import contextlib, signal\nwith contextlib.suppress(KeyboardInterrupt): signal.raise_signal(signal.SIGINT)"
    )
    code = """
import signal, time, unhole.cli
signal.signal(signal.SIGINT, signal.default_int_handler)
unhole.cli.app.command("wait")(lambda: time.sleep(20 * bool(__import__("greedy"))))
unhole.cli.main()
"""
    done = subprocess.run([sys.executable, "-c", code, "wait"], cwd=tmp_path, capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (130, b"")
