import numpy as np
import pytest
import tifffile
from scenes import box, disc, texture
from scipy import ndimage

import unhole

SHAPE = (200, 260)
HOLE = disc(SHAPE, 28) | box(SHAPE, (30, 33), (0, 260))


def class_map(codes, kind, shape=SHAPE):
    fields = np.dstack([texture(shape, seed, (48,))[..., 0] for seed in range(len(codes))])
    return np.array(codes, kind)[fields.argmax(2)]


MAPS = [
    class_map([1, 2, 3, 4], "u1"),
    class_map([11, 12, 21, 41, 42, 82, 90], "u1"),
    class_map([0, 255], "u1"),
    class_map(range(7, 2800, 70), "u2"),
    class_map([-5, 16_777_217, 16_777_219, 2_000_000_001], "i4"),
    class_map([0.1, 0.7, 1 / 3], "f8"),
    class_map([(0, 0, 142), (128, 64, 128), (70, 70, 70), (107, 142, 35), (0, 0, 70)], "u1"),
]


@pytest.mark.parametrize("method", ["auto", "nearest"])
@pytest.mark.parametrize("image", MAPS)
def test_a_class_map_gets_only_its_own_codes_and_mostly_the_right_ones(image, method):
    result = unhole.inpaint(image, HOLE, method)
    codes = [{*map(tuple, np.atleast_3d(x)[where])} for x, where in ((result, HOLE), (image, ~HOLE))]
    assert codes[0] <= codes[1]
    assert np.mean(result[HOLE] == image[HOLE]) > 0.6


def test_no_third_class_appears_along_the_border_of_two():
    image = np.where(np.indices(SHAPE).sum(0) < 230, np.uint8(10), np.uint8(30))
    image[60:75, 100:120] = 20
    assert set(np.unique(unhole.inpaint(image, disc(SHAPE, 15, (105, 125)))[85:125])) == {10, 30}


def test_nearest_takes_the_nearest():
    image, hole = np.zeros((40, 100)), box((40, 100), (0, 40), (20, 60))
    image[:, 40:] = 0.3
    assert np.array_equal(unhole.inpaint(image, hole, "nearest"), image)


@pytest.mark.parametrize("kind", ["f4", "u2"])
@pytest.mark.parametrize("seed", range(3))
def test_a_star_field_gets_the_skys_level_and_noise(seed, kind):
    rng, shape = np.random.default_rng(seed + 1), (400, 400)
    holes = [
        disc(shape, r, at)
        for r, at in zip((7, 11, 18, 28), [(100, 100), (100, 300), (300, 100), (300, 300)], strict=True)
    ]
    hole, stars = np.any(holes, 0), np.zeros(shape)
    stars[*rng.integers(0, 400, (2, 220))] = 10 ** rng.uniform(3, 5.9, 220)
    stars[ndimage.binary_dilation(hole, iterations=10)] = 0
    sky = 1000 + ndimage.gaussian_filter(stars, 1.6) + rng.normal(0, 15, shape)
    result = unhole.inpaint(sky.clip(0, 65535).astype(kind), hole)
    for one in holes:
        assert result[one].mean() == pytest.approx(1000, abs=7.5)
        assert result[one].std() == pytest.approx(15, abs=5)


@pytest.mark.parametrize("method", ["auto", "harmonic", "patchmatch", "nearest"])
@pytest.mark.parametrize(("kind", "nodata"), [("f4", -9999), ("i2", -32768), ("u2", 0), ("i2", 600)])
def test_cells_tagged_as_no_data_are_never_read_or_written(tmp_path, method, kind, nodata):
    y, x = np.indices(SHAPE)
    heights = (550 + 0.4 * x + 10 * np.sin(y / 20)).astype(kind)
    given = np.where(x < 104, np.array(nodata, kind), heights)
    hole = disc(SHAPE, 28) & (x >= 104)
    tifffile.imwrite(tmp_path / "in.tif", given, extratags=[(42113, "s", 0, str(nodata), True)])
    unhole.inpaint_file(tmp_path / "in.tif", hole, tmp_path / "out.tif", method)
    result = tifffile.imread(tmp_path / "out.tif")
    assert np.array_equal(result[~hole], given[~hole])
    assert np.abs(result[hole] - heights[hole].astype(float)).max() < 50
    assert nodata not in result[hole]
