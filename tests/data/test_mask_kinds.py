import numpy as np
import pytest
from PIL import Image
from scenes import box, disc

from unhole import UnholeError, UnholeWarning
from unhole.data.masks import BANDS, SHAPES, Masks, band_of


def make(kind, shape=(256, 256), seed=0, number=0):
    return Masks(str(kind)).make(number, shape, np.random.default_rng(seed))


@pytest.mark.parametrize("kind", [*SHAPES, "mixed", "bands"])
@pytest.mark.parametrize("shape", [(32, 32), (256, 256), (90, 300)])
def test_every_kind_is_a_seeded_partial_hole(kind, shape):
    holes = [make(kind, shape, seed) for seed in (0, 0, 1, 2, 3)]
    assert all(hole.shape == shape and hole.dtype == bool and 0.01 < hole.mean() < 0.7 for hole in holes)
    assert np.array_equal(holes[0], holes[1])
    assert np.array_equal(holes[0], holes[2]) == (kind == "centre")


def test_the_centre_is_the_papers_square():
    assert np.array_equal(make("centre"), box((256, 256), (64, 192), (64, 192)))


def test_free_form_covers_about_what_deepfills_does():
    assert np.mean([make("free-form", seed=seed).mean() for seed in range(200)]) == pytest.approx(0.15, abs=0.025)


@pytest.mark.parametrize("band", BANDS)
@pytest.mark.parametrize("size", [32, 256])
def test_a_band_holds_its_ratio_and_its_border_constraint(band, size):
    margin = size * 50 // 512
    for seed in range(5):
        for side in ("inner", "border"):
            hole = make(f"{band}-{side}", (size, size), seed)
            assert band_of(hole) == band
            assert (hole[margin:-margin, margin:-margin].sum() == hole.sum()) == (side == "inner")


def test_counting_through_the_bands_takes_each_evenly():
    assert [band_of(make("bands", (64, 64), number=n)) for n in range(12)] == 2 * BANDS


def test_a_bands_upper_bound_belongs_to_it():
    assert [band_of(np.arange(100) < count) for count in (1, 10, 11, 60)] == ["0-10", "0-10", "10-20", "50-60"]


def test_a_folders_masks_keep_their_area_when_noisy_and_resized(tmp_path):
    hole = disc((512, 512), 100) | box((512, 512), (20, 27), (0, 512))
    Image.fromarray(np.where(hole, 255, 2).astype(np.uint8)).save(tmp_path / "0.jpg", quality=70)
    assert make(tmp_path, (128, 128)).mean() == pytest.approx(hole.mean(), rel=0.03)


def test_a_useless_mask_is_named_and_the_next_one_taken(tmp_path):
    (tmp_path / "0.png").write_text("junk")
    Image.new("L", (64, 64)).save(tmp_path / "1.png")
    Image.fromarray(disc((64, 64), 9)).save(tmp_path / "2.png")
    with pytest.warns(UnholeWarning, match=r"[01]\.png") as caught:
        assert np.array_equal(make(tmp_path, (64, 64)), disc((64, 64), 9))
    assert len(caught) == 2


def test_an_unknown_kind_lists_the_known():
    with pytest.raises(UnholeError, match="free-form"):
        Masks("blobs")
