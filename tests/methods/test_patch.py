import numpy as np
from scenes import box

from unhole.geometry import Box
from unhole.methods.patch.field import Field, clean_corners


def test_the_search_finds_a_planted_copy_and_blending_reproduces_it():
    features = np.random.default_rng(0).integers(0, 256, (64, 96, 4), np.uint8)
    features[8:56, 52:92] = features[10:58, 4:44]
    hole = box(features.shape, (20, 44), (62, 82))
    area = Box.around(hole)
    field = Field(hole[area.slices], area, clean_corners(hole))
    field.improve(features, np.random.default_rng(1), passes=200, reach=96, coherence=1.0)
    assert (field.offsets[field.active] == (2, -48)).all()
    source = features.astype(np.float32) * ~hole[..., None]
    assert np.allclose(field.blend(source)[0], features[area.slices], atol=1e-3)


def test_clean_corners_keep_patches_inside_the_image_and_off_the_hole():
    expected = box((20, 20), (0, 13), (0, 13)) & ~box((20, 20), (3, 11), (0, 3))
    assert np.array_equal(clean_corners(box((20, 20), (10, 11), (2, 3))), expected)
