import numpy as np
import pytest
from PIL import Image
from scenes import disc, photo
from typer.testing import CliRunner

import unhole
from unhole.cli import app
from unhole.comparison import CAPTION, GAP, NARROWEST

IMAGE, HOLE = photo((64, 80)), disc((64, 80), 12)


@pytest.fixture
def compare(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "photos").mkdir()
    for name, array in {"in": IMAGE, "mask": HOLE, "blank": HOLE & False, "photos/a": IMAGE // 2}.items():
        Image.fromarray(array).save(f"{name}.png")
    return lambda line: CliRunner().invoke(app, ["compare", *line.split()], catch_exceptions=False).stdout


def cells():
    with Image.open("sheet.png") as image:
        sheet = np.asarray(image)[GAP:, GAP:]
    rows = np.split(sheet, len(sheet) // (64 + CAPTION + GAP))
    return [cell for row in rows for cell in np.split(row, row.shape[1] // (NARROWEST + GAP), 1)]


def test_each_tile_is_what_fill_gives_and_has_a_label(compare):
    compare("in.png mask.png -o sheet.png --method tv --method patchmatch --seed 3")
    marked, *filled = cells()[:3]
    assert np.array_equal((marked[:64, :80] != IMAGE).any(2), HOLE)
    for cell, method in zip(filled, ["tv", "patchmatch"], strict=True):
        assert np.array_equal(cell[:64, :80], unhole.inpaint(IMAGE, HOLE, method, seed=3))
        assert cell[64:, :100].min() < 100 > cell[64:, 120:].min()  # the name and the time


def test_by_default_every_method_runs_and_a_library_adds_one(compare):
    printed = compare("in.png mask.png -o sheet.png --library photos")
    assert [line.split()[0] for line in printed.splitlines()] == [*unhole.list_methods(), "scene-completion"]
    assert sum(cell.min() < 255 for cell in cells()) == len(unhole.list_methods()) + 2


def test_a_large_picture_of_data_is_shown_round_its_hole(compare):
    Image.fromarray(np.indices((900, 1200), np.float32)[0] - 500).save("heights.tif")
    Image.fromarray(disc((900, 1200), 9, (880, 30))).save("gap.png")
    compare("heights.tif gap.png -o sheet.png --method harmonic --size 64")
    column = cells()[1][:64, 7, 0].astype(int)
    assert column[0] == pytest.approx(255 * 644 / 900, abs=3)
    assert set(np.diff(column)) <= {0, 1, 2}


@pytest.mark.parametrize(
    ("message", "line"),
    [
        ("no method 'nope'", "in.png mask.png -o sheet.png --method nope"),
        ("needs --library", "in.png mask.png -o sheet.png --method scene-completion"),
        ("needs --library", "in.png mask.png -o sheet.png --library absent"),
        ("mask is empty", "in.png blank.png -o sheet.png --method tv"),
        ("exists already", "in.png mask.png -o in.png"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(compare, tmp_path, message, line):
    with pytest.raises(unhole.UnholeError, match=message):
        compare(line)
    assert not (tmp_path / "sheet.png").exists()
