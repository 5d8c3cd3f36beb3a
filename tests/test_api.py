import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps
from scenes import box, disc, error, photo

import unhole

IMAGE, HOLE = photo((64, 80)), disc((64, 80), 12)


def python(code, *arguments, **environment):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, check=True, capture_output=True, text=True).stdout


def test_importing_loads_nothing_heavy_and_filling_needs_no_pytorch():
    code = """
import sys, unhole, unhole.cli
print("numpy" in sys.modules)
import numpy as np
unhole.inpaint(np.random.rand(40, 40), np.eye(40, dtype=bool))
print("torch" in sys.modules, "onnxruntime" in sys.modules)
"""
    assert python(code).split() == ["False", "False", "True"]


def test_onnx_runtime_keeps_no_telemetry(tmp_path, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    python("import unhole, numpy as np; unhole.inpaint(np.random.rand(40, 40), np.eye(40, dtype=bool))")
    assert [path.name for path in tmp_path.iterdir()] == ["unhole"]


def test_one_seed_gives_one_result_on_any_number_of_threads(tmp_path):
    image = photo((1400, 1400))
    hole = disc(image.shape, 200) | np.tile(disc((70, 70), 4), (20, 20))
    np.savez(tmp_path / "case.npz", image=image, mask=hole)
    code = "import sys, zlib, numpy, unhole; print(zlib.crc32(unhole.inpaint(**numpy.load(sys.argv[1]), seed=3)))"
    assert len({python(code, tmp_path / "case.npz", UNHOLE_THREADS=count) for count in "125"}) == 1


def test_another_seed_gives_another_fill():
    assert not np.array_equal(unhole.inpaint(IMAGE, HOLE, seed=1), unhole.inpaint(IMAGE, HOLE, seed=2))


def test_concurrent_callers_get_what_they_would_alone():
    images = [photo((600, 600), seed) for seed in range(4)]
    hole = disc((600, 600), 130)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda image: unhole.inpaint(image, hole), images))
    assert np.array_equal(together, [unhole.inpaint(image, hole) for image in images])


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "I", "I;16", "F"])
def test_a_pillow_image_comes_back_in_its_mode(mode):
    image = Image.fromarray(IMAGE).convert("L" if mode == "I;16" else mode).convert(mode)
    marked = image.copy()
    marked.paste(Image.new(mode, image.size), mask=Image.fromarray(HOLE))
    result = unhole.inpaint(marked, Image.fromarray(HOLE))
    assert (result.mode, result.size) == (mode, image.size)
    assert np.array_equal(np.asarray(result)[~HOLE], np.asarray(image)[~HOLE])
    ours, truth = (np.asarray(x if mode == "I;16" else x.convert("L"))[HOLE].mean() for x in (result, image))
    assert ours == pytest.approx(truth, abs=30)


@pytest.mark.parametrize("kind", ["?", "i1", ">u2", "i4", "u4", "i8", "u8", "f2"])
def test_unusual_array_types_come_back(kind):
    image = (IMAGE[..., 0] > 128 if kind == "?" else IMAGE[..., 0] // 2).astype(kind)
    results = [unhole.inpaint(np.where(HOLE, paint, image).astype(kind), HOLE) for paint in (0, 127)]
    assert results[0].dtype == image.dtype
    assert np.array_equal(*results)
    assert np.array_equal(results[0][~HOLE], image[~HOLE])
    known, filled = (part.astype(float) for part in (image[~HOLE], results[0][HOLE]))
    assert filled.mean() == pytest.approx(known.mean(), abs=known.std())
    assert filled.std() > 0.2 * known.std()


def test_an_empty_mask_changes_nothing_and_says_so():
    with pytest.warns(unhole.UnholeWarning, match="empty"):
        result = unhole.inpaint(IMAGE, np.zeros_like(HOLE), grow=3)
    assert np.array_equal(result, IMAGE)
    assert not np.shares_memory(result, IMAGE)


def test_a_nearly_full_mask_is_questioned_and_inverting_it_gives_the_usual_result():
    mask = ~disc(HOLE.shape, 8)
    with pytest.warns(unhole.UnholeWarning, match="invert"):
        unhole.inpaint(IMAGE, mask)
    assert np.array_equal(unhole.inpaint(IMAGE, mask, invert_mask=True), unhole.inpaint(IMAGE, ~mask))


@pytest.mark.parametrize(("wrap", "corners"), [(None, 1), ("none", 1), ("x", 2), ("xy", 4)])
def test_a_hole_grows_across_sides_that_meet(wrap, corners):
    hole = unhole.find_mask(IMAGE, boxes=[(0, 0, 3, 3)], grow=2, wrap=wrap)
    assert hole[::63, ::79].sum() == corners


def test_a_panorama_wraps_unless_told_not_to():
    packet = '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    packet += '<rdf:Description xmlns:GPano="http://ns.google.com/photos/1.0/panorama/" '
    packet += 'GPano:ProjectionType="equirectangular"/></rdf:RDF></x:xmpmeta>'
    pixels, hole = photo((64, 128)), box((64, 128), (20, 40), (0, 12))
    (image := Image.fromarray(pixels)).info["xmp"] = packet.encode()
    wrapped, flat = unhole.inpaint(pixels, hole, "harmonic", wrap="x"), unhole.inpaint(pixels, hole, "harmonic")
    assert not np.array_equal(wrapped, flat)
    assert np.array_equal(unhole.inpaint(image, hole, "harmonic"), wrapped)
    assert np.array_equal(unhole.inpaint(image, hole, "harmonic", wrap="none"), flat)


def test_growth_stops_at_what_is_avoided():
    avoid = box(HOLE.shape, (0, 64), (54, 80))
    changed = (unhole.inpaint(IMAGE, HOLE, grow=6, avoid=avoid) != IMAGE).any(2)
    assert changed[disc(HOLE.shape, 17) & ~avoid].mean() > 0.95
    assert not changed[avoid | ~disc(HOLE.shape, 19)].any()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"mask": np.ones_like(HOLE)}, "whole picture"),
        ({"grow": 10**9}, "whole picture"),
        ({"mask": HOLE[:30]}, "80×30.*80×64"),
        ({"sketch": HOLE[:30]}, "sketch is 80×30"),
        ({"sketch": HOLE, "method": "telea"}, "cannot follow a sketch"),
        ({"image": np.zeros((4, 64, 80, 3))}, "shape"),
        ({"image": "photo.jpg"}, "inpaint_file"),
        ({"method": "magic"}, "no method 'magic'.*harmonic"),
        ({"method": None}, "no method"),
        ({"grow": -1}, "grow"),
        ({"seed": 0.5}, "seed"),
        ({"wrap": "y"}, "wrap must be 'x' or 'xy'"),
        ({"invert_mask": "no"}, "True or False"),
        ({"sketch": ~HOLE}, "mostly white"),
        ({"label": "car"}, "no such label"),
        ({"mask": None, "find": "alpha", "label": "car"}, "no mask to take a label from"),
    ],
)
def test_bad_input_is_explained(arguments, message):
    with pytest.raises(unhole.UnholeError, match=message):
        unhole.inpaint(**{"image": IMAGE, "mask": HOLE} | arguments)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_dot_masked_as_displayed_is_gone_in_every_orientation(tmp_path, orientation):
    stored, exif = np.full((40, 60, 3), 200, np.uint8), Image.Exif()
    stored[4:10, 4:10], exif[0x0112] = 0, orientation
    Image.fromarray(stored).save(tmp_path / "in.jpg", exif=exif, quality=90)
    with Image.open(tmp_path / "in.jpg") as image:
        dot = np.asarray(ImageOps.exif_transpose(image))[..., 0] < 100
    unhole.inpaint_file(tmp_path / "in.jpg", dot, tmp_path / "out.jpg", grow=1)
    with Image.open(tmp_path / "out.jpg") as result:
        assert (result.size, result.getexif()[0x0112]) == ((60, 40), orientation)
        assert error(np.asarray(result), 200).max() < 12


@pytest.mark.parametrize("kind", ["u1", "u2", "f4"])
def test_a_file_gets_the_pixels_that_an_array_does(tmp_path, kind):
    image = (IMAGE * {"u1": 1, "u2": 257.0, "f4": 1 / 255}[kind]).astype(kind)
    tifffile.imwrite(tmp_path / "in.tif", image, photometric="rgb")
    unhole.inpaint_file(tmp_path / "in.tif", HOLE, tmp_path / "out.tif", seed=4)
    assert np.array_equal(tifffile.imread(tmp_path / "out.tif"), unhole.inpaint(image, HOLE, seed=4))
