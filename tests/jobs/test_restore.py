import cv2
import numpy as np
import pytest
from PIL import Image
from scenes import box, cracked, error
from skimage import data

import unhole
from unhole import UnholeError, images

CLEAN = data.coffee()[40:296, 150:470]
OFF = {"damage": False, "denoise": False, "fading": False}


def only(step):
    return OFF | {step: True}


def noisy(image, sigma=12):
    return (image + np.random.default_rng(0).normal(0, sigma, image.shape)).round().clip(0, 255).astype(np.uint8)


def faded(image):
    return (image * [0.55, 0.5, 0.45] + [90, 70, 55]).astype(np.uint8)


@pytest.mark.parametrize("width", [1, 5, 25])
@pytest.mark.parametrize("drawn", [False, True])
def test_cracks_of_every_width_are_filled_whether_found_or_drawn(width, drawn):
    spoiled, crack = cracked(CLEAN, width)
    restored = unhole.restore(spoiled, crack if drawn else None, **only("damage"))
    assert error(restored, CLEAN)[crack].mean() < 0.25 * error(spoiled, CLEAN)[crack].mean()
    assert np.mean((restored != spoiled).any(2) & ~crack) <= (0 if drawn else 0.03)


@pytest.mark.parametrize("image", [CLEAN, CLEAN[..., 1]])
def test_noise_is_reduced(image):
    assert (
        error(unhole.restore(noisy(image), **only("denoise")), image).mean() < 0.55 * error(noisy(image), image).mean()
    )


def test_coarse_grain_is_reduced_too():
    grain = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 25, CLEAN.shape[:2]), (0, 0), 0.8)
    grainy = (CLEAN[..., 1] + grain).clip(0, 255).astype(np.uint8)
    cleaned = unhole.restore(grainy, **only("denoise"))
    assert error(cleaned, CLEAN[..., 1]).mean() < 0.8 * error(grainy, CLEAN[..., 1]).mean()


def test_bands_of_rows_leave_no_trace(monkeypatch):
    whole = unhole.restore(noisy(faded(CLEAN)), damage=False)
    monkeypatch.setattr(images.tones, "BAND", 10_000)
    assert error(unhole.restore(noisy(faded(CLEAN)), damage=False), whole).max() <= 2


def test_fading_and_its_cast_are_corrected():
    assert error(unhole.restore(faded(CLEAN), **only("fading")), CLEAN).mean() < 0.3 * error(faded(CLEAN), CLEAN).mean()


@pytest.mark.parametrize("tones", [[0], [250], [5, 200], [245, 30]])
@pytest.mark.parametrize("margins", [(20, 20), (0, 12)])
def test_borders_and_mounts_are_not_measured(tones, margins):
    framed, inner = faded(CLEAN), np.ones(CLEAN.shape, bool)
    for tone in tones if margins[0] else tones[:1]:
        framed = np.pad(framed, [margins, margins, (0, 0)], constant_values=tone)
        inner = np.pad(inner, [margins, margins, (0, 0)])
    restored = unhole.restore(framed, **only("fading"))[inner].reshape(CLEAN.shape)
    assert error(restored, unhole.restore(faded(CLEAN), **only("fading"))).mean() < 3


def test_small_shadows_keep_their_detail():
    portrait = np.tile(np.linspace(110, 190, 300).astype(np.uint8), (300, 1))
    portrait[100:108, 100:116] = np.arange(92, 108)
    restored = unhole.restore(portrait, **only("fading"))
    assert np.ptp(restored) > 180
    assert np.ptp(restored[100, 100:116]) >= 14
    assert restored.min() >= 10


@pytest.mark.parametrize("stains", [0, 2.5])
def test_a_toned_print_gains_contrast_and_keeps_its_tone(stains):
    sepia = noisy(CLEAN[..., 1:2] * 0.4 + [110, 95, 75], stains)
    restored = unhole.restore(sepia, **only("fading")).astype(int)
    assert restored.std() > 1.5 * sepia.std()
    assert np.median(restored[..., 0] - restored[..., 2]) > 25


@pytest.mark.parametrize("image", [data.chelsea(), data.camera(), np.full((64, 64), 128, np.uint8), CLEAN[:3, :5]])
def test_a_picture_without_noise_or_fading_is_unchanged(image):
    assert np.array_equal(unhole.restore(image, damage=False), image)


def test_with_every_step_off_nothing_changes():
    spoiled = noisy(faded(cracked(CLEAN, 5)[0]))
    assert np.array_equal(unhole.restore(spoiled, **OFF), spoiled)


@pytest.mark.parametrize(("kind", "white"), [(np.uint16, 65535), (np.float32, 1), (np.float64, 1)])
def test_deeper_pictures_get_the_same_repair_and_keep_their_alpha(kind, white):
    spoiled = np.dstack([noisy(faded(CLEAN)), np.full(CLEAN.shape[:2], 200, np.uint8)])
    deep = (spoiled * (white / 255)).astype(kind)
    restored = unhole.restore(deep, damage=False)
    assert restored.dtype == kind
    assert np.array_equal(restored[..., 3], deep[..., 3])
    assert error(restored * (255 / white), unhole.restore(spoiled, damage=False)).mean() < 1


def test_no_data_stays():
    image = (noisy(faded(CLEAN)) / 255).astype(np.float32)
    image[10:20, 10:20] = np.nan
    assert np.array_equal(np.isnan(unhole.restore(image, damage=False)), np.isnan(image))


def test_a_palette_gives_way_to_full_colour(tmp_path):
    Image.fromarray(faded(CLEAN)).quantize(200).save(tmp_path / "in.png", dpi=(300, 300))
    unhole.restore_file(tmp_path / "in.png", tmp_path / "out.png", **only("fading"))
    with Image.open(tmp_path / "out.png") as restored:
        assert (restored.mode, round(restored.info["dpi"][0])) == ("RGB", 300)
        assert error(np.asarray(restored), CLEAN).mean() < 12


def test_a_jpeg_keeps_its_tables_and_tags(tmp_path):
    exif = Image.Exif()
    exif[315] = "Ada"
    Image.fromarray(faded(CLEAN)).save(tmp_path / "in.jpg", quality=90, exif=exif)
    unhole.restore_file(tmp_path / "in.jpg", tmp_path / "out.jpg", **only("fading"))
    with Image.open(tmp_path / "in.jpg") as before, Image.open(tmp_path / "out.jpg") as after:
        assert (after.quantization, after.getexif()[315]) == (before.quantization, "Ada")
        assert error(np.asarray(after), np.asarray(unhole.restore(before, **only("fading")))).mean() < 3


@pytest.mark.parametrize(
    ("image", "options", "cause"),
    [
        (np.zeros((9, 9, 7)), {}, "other data"),
        (CLEAN, {"mask": box(CLEAN.shape, (0, 4), (0, 4)), "damage": False}, "turned off"),
        (CLEAN, {"find": "ghosts"}, "ghosts"),
        ("photo.jpg", {}, "restore_file"),
    ],
)
def test_bad_input_is_explained(image, options, cause):
    with pytest.raises(UnholeError, match=cause):
        unhole.restore(image, **options)
