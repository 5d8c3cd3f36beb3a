import io

import cv2
import numpy as np
import pytest
from images.kit import camera_exif, encoded, noise, scene
from PIL import Image
from scenes import page
from skimage import data

from unhole import UnholeError
from unhole.images import read_mask

SHAPE = (120, 160)
Y, X = np.ogrid[:120, :160]
DISC = np.hypot(Y - 50, X - 45) < 27
BAR = (abs(Y - 80) < 12) & (abs(X - 125) < 15)
HOLE = DISC | BAR
WHITE = HOLE * np.uint8(255)


def painted(colour, background, where=HOLE):
    return np.where(where[..., None], np.uint8(colour), np.uint8(background))


def indexed(palette, **info):
    image = Image.fromarray((~HOLE).astype(np.uint8))
    image.putpalette(palette)
    image.info = info
    return image


DRAWN = {
    "0/255": WHITE,
    "0/1": HOLE.astype(np.uint8),
    "1 bit": HOLE,
    "16 bit": HOLE * np.uint16(65535),
    "16 bit 0/255": HOLE * np.uint16(255),
    "labels": DISC * np.uint8(1) + BAR * np.uint8(2),
    "labels far apart": DISC * np.uint8(1) + BAR * np.uint8(255),
    "two greys": DISC * np.uint8(255) + BAR * np.uint8(70),
    "grey background": painted([255], [60])[..., 0],
    "palette": indexed([255, 255, 255, 0, 0, 0]),
    "palette on transparent": indexed([0, 0, 0, 255, 255, 255], transparency=1),
    "alpha only": painted((255, 255, 255, 255), (255, 255, 255, 0)),
    "alpha over noise": np.dstack([noise((*SHAPE, 3)), WHITE]),
    "black on transparent": painted((0, 0, 0, 255), (0, 0, 0, 0)),
    "faint blue on transparent": painted((0, 0, 90, 80), (255, 255, 255, 0)),
    "grey and alpha": painted((0, 255), (0, 0)),
    "blue on black": painted((0, 0, 100), (0, 0, 0)),
    "two colours on black": painted((255, 0, 0), (0, 0, 0), DISC) + painted((0, 0, 90), (0, 0, 0), BAR),
    "opaque": painted((255, 255, 255, 255), (0, 0, 0, 255)),
    "opaque with a clear margin": painted((255, 255, 255, 255), (0, 0, 0, 255)) * (X < 150)[..., None],
    "noisy background": np.maximum(WHITE, noise(SHAPE, top=4)),
}


@pytest.mark.parametrize("kind", DRAWN)
def test_a_mask_reads_the_same_as_file_image_and_array(save, kind):
    mask = DRAWN[kind]
    image = mask if isinstance(mask, Image.Image) else Image.fromarray(mask)
    for form in (mask, image, save("a.png", encoded(image, "PNG"))):
        result = read_mask(form, SHAPE)
        assert result.dtype == bool
        assert result.flags.c_contiguous
        assert np.array_equal(result, HOLE)
        assert np.array_equal(read_mask(form, SHAPE, invert=True), ~HOLE)


@pytest.mark.parametrize(
    "mask",
    [
        HOLE * 1.0,
        HOLE * 255.0,
        HOLE * 0.8 + 0.1,
        HOLE.astype(np.int64),
        HOLE[..., None],
        np.asfortranarray(HOLE),
        HOLE.tolist(),
        DRAWN["black on transparent"].astype(int),
        Image.fromarray(WHITE).convert("CMYK"),
    ],
)
def test_other_types_and_layouts(mask):
    assert np.array_equal(read_mask(mask, SHAPE), HOLE)


def test_a_boolean_array_is_not_copied():
    assert read_mask(HOLE, SHAPE) is HOLE


@pytest.mark.parametrize(
    "ground", [(255, 255, 255), np.where((X + Y) % 9 < 2, 0, 240)[..., None]], ids=["white", "page"]
)
def test_colour_on_a_light_ground_is_the_stroke(ground):
    assert np.array_equal(read_mask(painted((255, 0, 0), ground), SHAPE), HOLE)


def test_logits_are_cut_at_zero():
    assert np.array_equal(read_mask(np.where(HOLE, 10.0, -10.0) + np.cos(X + Y), SHAPE), HOLE)


def test_strokes_of_different_colours_may_touch():
    patch = (abs(Y - 50) < 10) & (abs(X - 80) < 20) & ~DISC
    mask = painted((255, 255, 255), (0, 0, 0), DISC) + painted((0, 0, 90), (0, 0, 0), patch)
    assert np.array_equal(read_mask(mask, SHAPE), DISC | patch)


@pytest.mark.parametrize("strength", [255, 90])
def test_a_soft_edge_is_cut_half_way(strength):
    soft = cv2.GaussianBlur(DISC * np.uint8(strength), (0, 0), 3)
    for mask in (soft, soft / 255, soft * np.uint16(257), np.dstack([np.zeros((*SHAPE, 3), np.uint8), soft])):
        assert (read_mask(mask, SHAPE) ^ DISC).sum() < 0.025 * DISC.sum()


@pytest.mark.parametrize("quality", [20, 50, 90])
@pytest.mark.parametrize("colour", [(255, 255, 255), (255, 0, 0), (0, 255, 0)])
def test_jpeg_noise_does_not_grow_the_mask(save, quality, colour):
    file = encoded(np.maximum(painted(colour, (0, 0, 0)), noise((*SHAPE, 1), top=4)), "JPEG", quality=quality)
    for mask in (save("a.jpg", file), np.asarray(Image.open(io.BytesIO(file)))):
        result = read_mask(mask, SHAPE)
        assert result.sum() == pytest.approx(HOLE.sum(), rel=0.02)
        assert not result[cv2.dilate(WHITE, np.ones((5, 5))) == 0].any()


def test_noise_alone_is_empty(save):
    speckle = noise(SHAPE, top=4)
    files = [save(f"{top}.jpg", encoded(noise(SHAPE, top=top), "JPEG")) for top in (2, 4, 12)]
    clear = np.zeros((*SHAPE, 4), np.uint8)
    for mask in (speckle, speckle + 1, speckle / 255, speckle * np.uint16(257), np.zeros(SHAPE), clear, *files):
        assert not read_mask(mask, SHAPE).any()


def test_white_all_over_is_full():
    for mask in (np.ones(SHAPE), np.full((*SHAPE, 4), 255, np.uint8), 255 - noise(SHAPE, top=4)):
        assert read_mask(mask, SHAPE).all()


def test_the_mask_files_own_orientation_counts(save):
    path = save("a.png", encoded(np.rot90(WHITE), "PNG", exif=camera_exif(6)))
    assert np.array_equal(read_mask(path, SHAPE), HOLE)


def test_a_small_mask_is_enlarged():
    assert np.array_equal(read_mask(WHITE, (360, 480)), HOLE.repeat(3, 0).repeat(3, 1))
    assert read_mask(WHITE, (1001, 1333)).mean() == pytest.approx(HOLE.mean(), rel=0.01)


@pytest.mark.parametrize("row", range(500, 508))
def test_a_thin_line_survives_reduction(row):
    mask = np.zeros((900, 1200), np.uint8)
    mask[row], mask[:, row] = 255, 255
    result = read_mask(mask, SHAPE)
    assert result.all(axis=1).sum() == result.all(axis=0).sum() == 1
    assert abs(result.all(axis=1).argmax() - row / 7.5) < 1


@pytest.mark.parametrize("shape", [(160, 120), (120, 161), (119, 160), (60, 84)])
def test_another_aspect_ratio_is_an_error_with_both_sizes(shape):
    with pytest.raises(UnholeError, match=f"The sketch is {shape[1]}×{shape[0]} .* 160×120"):
        read_mask(np.zeros(shape, bool), SHAPE, name="sketch")


def test_a_photograph_with_an_erased_part_needs_inverting():
    erased = np.dstack([scene(*SHAPE), ~WHITE])
    with pytest.raises(UnholeError, match="Invert"):
        read_mask(erased, SHAPE)
    assert np.array_equal(read_mask(erased, SHAPE, invert=True), HOLE)


@pytest.mark.parametrize(
    ("mask", "cause"),
    [
        (scene(*SHAPE), "photograph"),
        (np.full(SHAPE, np.nan), "NaN"),
        (noise((*SHAPE, 6)), "6 channels"),
        (None, "None"),
    ],
)
def test_what_is_not_a_mask_is_refused(mask, cause):
    with pytest.raises(UnholeError, match=f"The avoid mask .*{cause}"):
        read_mask(mask, SHAPE, name="avoid mask")


@pytest.mark.parametrize("bands", [2, 3, 4, 6])
def test_a_gap_in_any_band_of_data_is_a_hole(bands):
    gaps = np.zeros((20, 30, bands), bool)
    gaps[2:5, 3:9, 0] = gaps[12:, 20:, -1] = True
    assert np.array_equal(read_mask(gaps, (20, 30)), gaps.any(2))
    assert np.array_equal(read_mask(np.dstack([gaps, np.ones((20, 30), bool)]), (20, 30)), gaps.any(2))


def tiles(count, side, gap, dtype):
    """Squares numbered from 1, in rows."""
    labels, across = np.zeros(SHAPE, dtype), SHAPE[1] // (side + gap)
    for number in range(count):
        top, left = (side + gap) * np.array(divmod(number, across))
        labels[top : top + side, left : left + side] = number + 1
    return labels


LABELS = {
    "one is small": DISC * np.uint8(1) + (np.hypot(Y - 100, X - 100) < 2) * np.uint8(2),
    "one is a line": DISC * np.uint8(200) + (X == Y + 100) * np.uint8(2),
    "all are lines": (X == 5) * (Y < 50) * np.uint8(1) + (Y == 90) * np.uint8(2),
    "all are points": tiles(9, 1, 9, np.uint8),
    "1 and 400": DISC * np.uint16(1) + BAR * np.uint16(400),
    "1 and a million": DISC * np.int32(1) + BAR * np.int32(10**6),
    "floats": DISC * np.float32(1) + BAR * np.float32(90),
    "500 small ones": tiles(500, 4, 2, np.uint16),
    "40 that touch": tiles(40, 16, 0, np.uint8),
    "within a bright border": np.where(DISC, 3, (np.hypot(Y - 50, X - 45) < 30) * 255).astype(np.uint8),
    "a thin grey one beside white": np.maximum(WHITE, (Y == 50) * np.uint8(60)),
}


@pytest.mark.parametrize("kind", LABELS)
def test_every_label_is_part_of_the_hole(save, kind):
    labels = LABELS[kind]
    for mask in (labels, save("a.tif", encoded(labels, "TIFF"))):
        assert np.array_equal(read_mask(mask, SHAPE, invert=None), labels > 0)


def test_labels_are_chosen_by_value_or_by_index():
    assert np.array_equal(read_mask(LABELS["1 and 400"], SHAPE, labels=400), BAR)
    assert np.array_equal(read_mask(LABELS["1 and 400"], SHAPE, labels=["1", "400"]), HOLE)
    assert np.array_equal(read_mask(indexed([0, 0, 0, 9, 9, 9]), SHAPE, labels=0), HOLE)


@pytest.mark.parametrize(
    "background", [noise(SHAPE, top=2), (noise(SHAPE) < 3) * np.uint8(5)], ids=["dither", "specks"]
)
def test_faint_noise_is_not_a_label(background):
    assert np.array_equal(read_mask(np.maximum(WHITE, background), SHAPE), HOLE)


def test_a_very_wide_soft_edge_is_cut_half_way_too():
    ramp = np.tile((np.arange(1400) / 4 - 50).clip(0, 255).astype(np.uint8), (30, 1))
    assert np.array_equal(read_mask(ramp, ramp.shape), ramp > 127)


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_black_strokes_count_beside_coloured_ones_on_white(save, kind):
    mask = np.minimum(painted((255, 0, 0), (255, 255, 255), DISC), painted((0, 0, 0), (255, 255, 255), BAR))
    found = read_mask(save("a.png", encoded(mask, kind)), SHAPE, invert=None)
    assert (found ^ HOLE).sum() <= (kind == "JPEG") * 0.03 * HOLE.sum()


@pytest.mark.parametrize(
    ("pixels", "kind"),
    [(~WHITE, "PNG"), (~WHITE, "JPEG"), (~HOLE, "PNG"), (painted((0, 0, 0, 0), (0, 0, 0, 255)), "PNG")],
)
def test_a_file_that_is_white_round_black_islands_needs_a_decision(save, pixels, kind):
    path = save("a.png", encoded(pixels, kind))
    for file in (path, Image.open(io.BytesIO(path.read_bytes()))):
        with pytest.raises(UnholeError, match=r"mostly white.*--invert-mask.*--no-invert-mask"):
            read_mask(file, SHAPE, invert=None)
    assert np.array_equal(read_mask(path, SHAPE, invert=True), HOLE)
    assert np.array_equal(read_mask(path, SHAPE, invert=False), ~HOLE)
    assert read_mask(pixels, SHAPE, invert=None).mean() > 0.8  # a program means what it says


def test_a_large_hole_that_does_not_surround_the_rest_needs_none(save):
    sky = np.broadcast_to(Y < 80, SHAPE).copy()
    assert np.array_equal(read_mask(save("a.png", encoded(sky, "PNG")), SHAPE, invert=None), sky)


@pytest.mark.parametrize("zoom", [1, 4])
@pytest.mark.parametrize("name", ["camera", "moon", "coins", "page", "clock"])
def test_a_grey_photograph_needs_a_decision(name, zoom):
    grey = cv2.resize(getattr(data, name)(), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    for mask in (grey, np.dstack([grey] * 3), grey * np.uint16(257)):
        with pytest.raises(UnholeError, match="grey photograph"):
            read_mask(mask, grey.shape, invert=None)
    assert read_mask(grey, grey.shape, invert=False).any()


def test_soft_and_compressed_masks_are_not_taken_for_photographs(save):
    lettering = 255 - page(SHAPE, (255, 255, 255))[..., 0]
    soft = [cv2.GaussianBlur(WHITE, (0, 0), sigma) for sigma in (1, 4, 10)]
    for mask in (*soft, *DRAWN.values(), save("a.jpg", encoded(lettering, "JPEG", quality=30))):
        assert np.array_equal(read_mask(mask, SHAPE, invert=None), read_mask(mask, SHAPE))
