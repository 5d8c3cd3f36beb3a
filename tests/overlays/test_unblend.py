import functools
import io
import tracemalloc

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageSequence
from scenes import box
from skimage import data
from typer.testing import CliRunner

import unhole
from unhole import UnholeError, UnholeWarning
from unhole.cli import app
from unhole.geometry import dilate
from unhole.overlays.sharing import estimate

SHAPE = 128, 176


@functools.cache
def photographs(count=16):
    rng, whole = np.random.default_rng(0), [data.astronaut(), data.coffee(), data.chelsea(), data.rocket()]
    corners = [rng.integers(np.subtract(whole[n % 4].shape[:2], SHAPE)) for n in range(count)]
    return [whole[n % 4][y : y + SHAPE[0], x : x + SHAPE[1]].copy() for n, (y, x) in enumerate(corners)]


def logo(ink=(255, 255, 255), alpha=90, scale=1):
    pen = ImageDraw.Draw(sheet := Image.new("RGBA", (384, 160), (*ink, 0)))
    pen.ellipse((8, 20, 128, 140), None, (*ink, alpha), 30)
    pen.text((140, 20), "Mark", (*ink, alpha), font_size=104, stroke_width=3)
    return sheet.resize((round(96 * scale), round(40 * scale)), Image.LANCZOS)


def stamped(image, mark, *corners):
    """With the pixels that are covered."""
    sheet = Image.new("RGBA", image.shape[1::-1])
    for corner in corners or [(60, 70)]:
        sheet.paste(mark, tuple(map(int, corner)))
    picture = Image.alpha_composite(Image.fromarray(image).convert("RGBA"), sheet).convert("RGB")
    return np.asarray(picture), np.asarray(sheet)[..., 3] > 8


def compressed(image, quality=90):
    Image.fromarray(image).save(file := io.BytesIO(), "JPEG", quality=quality)
    return np.asarray(Image.open(file))


def psnr(results, truths, masks):
    errors = [((np.asarray(a, float) - b)[m] ** 2).mean() for a, b, m in zip(results, truths, masks, strict=True)]
    return 10 * np.log10(255**2 / np.mean(errors))


def all_stamped(mark):
    return zip(*(stamped(image, mark) for image in photographs()), strict=True)


@pytest.mark.parametrize("ink", [(255, 255, 255), (0, 0, 0), (220, 30, 30)])
def test_a_shared_logo_is_undone_and_nothing_else_changes(ink):
    spoiled, masks = all_stamped(logo(ink))
    results = unhole.unblend(spoiled)
    assert psnr(results, photographs(), masks) > 35
    assert all(np.array_equal(a[~dilate(masks[0], 12)], b[~dilate(masks[0], 12)]) for a, b in zip(results, spoiled))  # noqa: B905


def test_it_may_lie_anywhere_at_any_scale_in_jpegs():
    rng = np.random.default_rng(1)
    pairs = [stamped(one, logo(scale=rng.uniform(0.9, 1.3)), rng.integers((50, 70))) for one in photographs()]
    results = unhole.unblend([compressed(image, 95) for image, _ in pairs])
    assert psnr(results, photographs(), [mask for _, mask in pairs]) > 31


def test_an_opaque_logo_is_filled():
    spoiled, masks = all_stamped(logo(alpha=255))
    filled = [unhole.inpaint(image, dilate(masks[0], 2)) for image in spoiled[:4]]
    scores = [psnr(results[:4], photographs()[:4], masks[:4]) for results in (unhole.unblend(spoiled), filled)]
    assert scores[0] > scores[1] - 1.5


def test_a_few_pictures_are_enough():
    spoiled, masks = all_stamped(logo())
    assert psnr(unhole.unblend(spoiled[:6]), photographs()[:6], masks[:6]) > 28


def test_a_picture_without_the_logo_is_spared():
    with pytest.warns(UnholeWarning, match="overlay was not found"):
        results = unhole.unblend([*list(all_stamped(logo()))[0][1:], photographs()[0]])  # noqa: RUF015
    assert np.array_equal(results[-1], photographs()[0])


def one_scene():
    rng = np.random.default_rng(0)
    return [
        (photographs()[0] * rng.uniform(0.7, 1) + rng.normal(0, 2, (*SHAPE, 3))).clip(0, 255).astype(np.uint8)
        for _ in range(8)
    ]


def framed():
    return [np.pad(image, [(14, 14), (9, 9), (0, 0)]) for image in photographs()[:10]]


@pytest.mark.parametrize(
    "made", [lambda: photographs()[:8], one_scene, framed, lambda: [np.zeros((1, 1), np.uint8)] * 4]
)
def test_pictures_that_share_no_mark_are_unchanged(made):
    with pytest.warns(UnholeWarning, match="No shared or tiled mark"):
        assert all(map(np.array_equal, unhole.unblend(made()), made()))


@pytest.mark.parametrize(("scale", "alpha"), [(1, 90), (0.6, 255), (1.7, 255)])
def test_the_users_own_logo_is_found_at_its_scale_and_opacity(scale, alpha):
    mark = logo(scale=1.5).resize((round(144 * scale), round(60 * scale)), Image.BICUBIC)
    spoiled, mask = stamped(data.coffee(), mark, (301, 187))
    assert psnr(unhole.unblend([spoiled], logo(alpha=alpha, scale=1.5)), [data.coffee()], [mask]) > 36


def test_ringing_is_cleaned():
    sky = np.full((*SHAPE, 3), (60, 90, 140), np.uint8)
    spoiled, mask = stamped(sky, logo())
    alpha = stamped(np.zeros_like(sky), logo())[0] / 255
    inverted = (compressed(spoiled, 80) - 255 * alpha) / (1 - alpha)
    assert psnr(unhole.unblend([compressed(spoiled, 80)], logo()), [sky], [mask]) > psnr([inverted], [sky], [mask]) + 4


def test_a_tiled_mark_is_estimated_from_one_picture():
    corners = [(10 + 145 * x + 12 * (y % 2), 15 + 80 * y) for x in range(4) for y in range(5)]
    spoiled, mask = stamped(data.coffee(), logo(), *corners)
    assert psnr(unhole.unblend([spoiled]), [data.coffee()], [mask]) > 31


@pytest.mark.parametrize("image", [data.brick(), data.page(), data.coins(), data.checkerboard()])
def test_what_repeats_in_the_scene_stays(image):
    with pytest.warns(UnholeWarning, match="unchanged"):
        assert np.array_equal(unhole.unblend([image])[0], image)


def test_types_channels_and_protection_are_kept():
    spoiled, mask = stamped(truth := photographs()[1], logo())
    deep = np.dstack([spoiled, np.full(SHAPE, 255, np.uint8)]) * np.uint16(257)
    result, grey = unhole.unblend([deep, Image.fromarray(spoiled).convert("L")], logo())
    assert (result.dtype, grey.mode, result[..., 3].min()) == (np.uint16, "L", 65535)
    assert psnr([result[..., :3] / 257, grey], [truth, Image.fromarray(truth).convert("L")], [mask] * 2) > 42
    kept = box(SHAPE, (0, 128), (0, 100))
    [result] = unhole.unblend([np.moveaxis(spoiled / 255, 2, 0)], logo(), avoid=kept, channel_axis=0)
    assert np.array_equal(result[:, kept].T, spoiled[kept] / 255)
    assert psnr([np.moveaxis(result, 0, 2) * 255], [truth], [mask & ~kept]) > 42


def test_memory_is_level_with_the_number_of_pictures():
    def peak(count):
        tracemalloc.start()
        assert estimate(lambda: (stamped(photographs(32)[n % 32], logo())[0] for n in range(count))) is not None
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    few = peak(32)
    assert peak(3000) < 1.1 * few


def test_the_command_saves_an_overlay_that_gives_the_same_result(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    spoiled, masks = all_stamped(logo())
    for number, image in enumerate(spoiled):
        Image.fromarray(image).save(f"in/{number}.png")
    for line in ("in -o out --save-overlay mark.png --workers 1", "in/3.png -o one.png --overlay mark.png"):
        assert CliRunner().invoke(app, ["unblend", *line.split()], catch_exceptions=False).exit_code == 0
    assert psnr([Image.open(f"out/{number}.png") for number in range(16)], photographs(), masks) > 35
    assert np.array_equal(Image.open("one.png"), Image.open("out/3.png"))
    assert abs(np.percentile(np.asarray(Image.open("mark.png"))[..., 3], 90) - 90) < 10
    with pytest.raises(UnholeError, match="exists"):
        unhole.unblend(spoiled, save_overlay="mark.png")


def test_a_video_is_undone_in_the_frames_that_bear_the_mark(tmp_path):
    clean = [
        np.ascontiguousarray(data.coffee()[6 * n : 6 * n + SHAPE[0], 10 * n : 10 * n + SHAPE[1]]) for n in range(40)
    ]
    spoiled, masks = zip(*(stamped(frame, logo()) for frame in clean[4:]), strict=True)
    frames = [Image.fromarray(frame) for frame in [*clean[:4], *spoiled]]
    frames[0].save(tmp_path / "in.png", save_all=True, append_images=frames[1:], duration=40)
    CliRunner().invoke(app, ["unblend", f"{tmp_path}/in.png", "-o", f"{tmp_path}/out.png"], catch_exceptions=False)
    with Image.open(tmp_path / "out.png") as film:
        results = [np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(film)]
    assert np.array_equal(results[:4], clean[:4])
    assert psnr(results[4:], clean[4:], masks) > 33


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"images": np.zeros((9, 9, 3))}, "list"),
        ({"images": ["a.png"]}, "for files"),
        ({"images": [Image.new("CMYK", (9, 9))]}, "CMYK"),
        ({"overlay": Image.new("RGB", (9, 9))}, "with alpha"),
        ({"overlay": Image.new("RGBA", (9, 9))}, "wholly transparent"),
        ({"save_overlay": "mark.jpg"}, "PNG or TIFF"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(UnholeError, match=message):
        unhole.unblend(**{"images": photographs()[:1]} | arguments)
