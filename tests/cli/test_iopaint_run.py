import numpy as np
import pytest
from PIL import Image
from scenes import box, photo
from typer.testing import CliRunner

from unhole import UnholeWarning, images
from unhole.cli import app
from unhole.images.masks import iopaint_run_mask
from unhole.images.picture import as_stored

SHAPE = 40, 60
CORNER = box(SHAPE, (0, 10), (0, 20))


def saved(path, pixels, orientation=1):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(pixels).save(path, exif=exif)
    return path


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_mask_lies_on_the_picture_as_both_are_stored(tmp_path, orientation):
    picture = images.read_picture(saved(tmp_path / "a.jpg", photo(SHAPE), orientation))
    mask = saved(tmp_path / "mask.png", CORNER * np.uint8(255), 9 - orientation)
    assert np.array_equal(as_stored(iopaint_run_mask(mask, picture), orientation), CORNER)


def test_it_is_stretched_cut_at_127_and_blind_to_alpha():
    mask = np.uint8([[[127, 0], [126, 255], [0, 255]], *[[[0, 255]] * 3] * 3])
    assert np.array_equal(iopaint_run_mask(mask, images.from_array(photo(SHAPE))), CORNER)


def test_the_command_takes_iopaints_options_and_says_what_stands_in(tmp_path, monkeypatch):
    monkeypatch.setenv("UNHOLE_DEVICE", "")
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        saved(tmp_path / f"in/{name}.png", photo(SHAPE), 3)
    saved(tmp_path / "masks/a.png", CORNER[::2] * np.uint8(255))
    line = "run --model cv2 --device mps --model-dir weights --image in --mask masks --output out --workers 1"
    with pytest.warns(UnholeWarning) as heard:
        assert CliRunner().invoke(app, line, catch_exceptions=False).exit_code == 0
    assert [str(one.message) for one in heard] == [
        "There is no mps device to fill on, so the CPU is used.",
        "telea runs in place of cv2.",
    ]
    assert [path.name for path in tmp_path.glob("out/*.png")] == ["a.png"]
    changed = (images.read_picture(tmp_path / "out/a.png").samples != photo(SHAPE)).any(2)
    assert changed[CORNER].mean() > 0.9
    assert not changed[~CORNER].any()
