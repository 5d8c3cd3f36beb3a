"""Finding in measurements, where a value next to the key is another reading."""

import numpy as np
import pytest
import tifffile
from PIL import Image
from scenes import disc

import unhole

SHAPE = 60, 80
GAP = disc(SHAPE, 9)
RAMP = np.arange(1, 4801).reshape(SHAPE)


@pytest.mark.parametrize(
    "readings",
    [
        RAMP.astype(np.uint16),
        (RAMP - 100.5).astype(np.float32),
        (RAMP / 4800).astype(np.float32),
        RAMP.astype(np.int32),
        np.dstack([RAMP] * 3).astype(np.uint16),
        np.dstack([RAMP] * 6).astype(np.uint16),
        (1 + RAMP // 700).astype(np.uint8),
    ],
    ids=["depth", "heights", "reflectance", "signed", "three bands", "six bands", "classes"],
)
@pytest.mark.parametrize("find", ["value:0", "color:black"])
def test_zeros_are_found_and_nothing_else(readings, find):
    given = readings.copy()
    given[GAP] = 0
    assert np.array_equal(unhole.find_mask(given, find), GAP)
    assert not unhole.find_mask(readings, find).any()


@pytest.mark.parametrize(
    ("value", "kind"), [(-9999, "i2"), (-9999.9, "f4"), (np.nan, "f4"), (2**62 + 1, "i8"), (-3.4028235e38, "f4")]
)
def test_a_value_is_matched_as_the_picture_holds_it(value, kind):
    heights = RAMP.astype(kind)
    heights[GAP], heights[0, 0] = value, value - 1 if kind[0] == "i" else 0
    assert np.array_equal(unhole.find_mask(heights, f"value:{value}"), GAP)


def test_a_value_that_the_type_cannot_hold_is_nowhere():
    for number in ("-1", "256", "0.5", "nan", "1e99"):
        assert not unhole.find_mask(RAMP.astype(np.uint8), f"value:{number}").any()


def test_in_a_palette_a_value_is_an_index():
    image = Image.fromarray(np.where(GAP, 2, 1).astype(np.uint8))
    image.putpalette([0, 0, 0, 2, 2, 2, 200, 0, 0])
    assert np.array_equal(unhole.find_mask(image, "value:2"), GAP)


@pytest.mark.parametrize("kind", ["i2", "f4"])
def test_the_cells_that_a_files_tag_marks_are_found_and_filled(tmp_path, kind):
    heights = np.where(GAP, -9999, 500 + RAMP % 80).astype(kind)
    tifffile.imwrite(tmp_path / "dem.tif", heights, extratags=[(42113, "s", 0, "-9999", True)])
    assert np.array_equal(unhole.find_mask(tmp_path / "dem.tif", "nodata"), GAP)
    unhole.inpaint_file(tmp_path / "dem.tif", None, tmp_path / "out.tif", find="nodata")
    assert tifffile.imread(tmp_path / "out.tif") == pytest.approx(500 + RAMP % 80, abs=1)


def test_without_a_tag_no_data_is_what_is_not_a_number():
    assert np.array_equal(unhole.find_mask(np.where(GAP, np.nan, RAMP), "nodata"), GAP)
    for find, cause in (
        ("nodata", "no no-data tag.*value:0"),
        ("value:zero", "not a number"),
        ("value", "not a number"),
    ):
        with pytest.raises(unhole.UnholeError, match=cause):
            unhole.find_mask(RAMP, find)
