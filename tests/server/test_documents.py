"""What the editor does to a picture, through the routes that its page uses."""

import io
import tracemalloc

import numpy as np
import pytest
from images.kit import ICC, encoded, noise
from PIL import Image, ImageCms
from scenes import box, disc, error, photo
from server.kit import HOLE, IMAGE, Opened, decoded, png, seen
from tifffile import imread, imwrite

import unhole

LEFT, RIGHT = ((30, 50), (20, 40)), ((40, 60), (80, 100))


def area(*rectangles):
    return np.any([box(IMAGE.shape, *rectangle) for rectangle in rectangles], axis=0)


def try_again(document, **how):
    document.do("retry", **how)
    document.do("choose", index=1)


def seed(document):
    history = document.client.store.find(document.id).history
    return history.step(history.done[-1]).fill.seed


def tiff(array, **options):
    out = io.BytesIO()
    imwrite(out, array, **options)
    return out.getvalue()


def test_shapes_cover_what_was_drawn(editor):
    document = Opened(editor)
    document.stroke((64.5, 48.5), size=28)
    assert (document.mask() ^ HOLE).sum() < 0.06 * HOLE.sum()
    document.do("clear")
    document.do("draw", kind="lasso", points=[(0, 0), (80, 0), (0, 80)])
    assert (document.mask() ^ (np.add(*np.ogrid[:96, :128]) < 80)).sum() < 90
    document.do("clear")
    document.rectangle((50, 30), (500, 100))
    assert np.array_equal(document.mask(), area(((30, 50), (100, 128))))
    before = document.state
    assert document.stroke((-500, -500), (-400, 900), margin=3, method="auto") == before


def test_half_a_stroke_can_be_rubbed_out_and_earlier_edits_survive(editor):
    document = Opened(editor)
    document.rectangle(*LEFT, method="auto")
    first = document.pixels()
    document.stroke((30, 80), (100, 80), size=10)
    whole = document.mask()
    document.stroke((84, 80), (120, 80), size=40, paint="erase")
    assert np.array_equal(document.mask()[:, :64], whole[:, :64])
    assert whole[:, 66:].any() and not document.mask()[:, 66:].any()
    assert np.array_equal(document.pixels(), first)
    document.do("fill")
    assert np.array_equal(document.pixels(), unhole.inpaint(first, document.mask() & ~area(LEFT)))


def test_an_exported_mask_gives_the_result_of_its_strokes(editor):
    drawn, imported = Opened(editor), Opened(editor)
    drawn.stroke((30.3, 40.7), (70.1, 55.2), (90, 30), size=11, margin=2, method="auto")
    imported.load_mask(drawn.file(what="mask"))
    assert np.array_equal(imported.mask(), drawn.mask())
    imported.do("fill")
    assert imported.file() == drawn.file()
    assert np.array_equal(drawn.pixels(), unhole.inpaint(IMAGE, drawn.mask()))


def test_the_usual_margin_takes_a_soft_outline_along(editor):
    distance = np.hypot(*np.ogrid[-48:48, -64:64])[..., None]
    image = (128 + (15.5 - distance).clip(0, 1) * [127, -128, -128]).astype(np.uint8)
    for margin in (0, None):
        document = Opened(editor, png(image))
        document.stroke((64.5, 48.5), size=28, margin=document.state["margin"] if margin is None else 0, method="auto")
        assert (np.ptp(document.pixels(), axis=2).max() > 8) == (margin == 0)


def test_guides_protection_and_growth_reach_the_fill(editor):
    document, guide, far, kept = Opened(editor), ((38, 41), (0, 70)), ((90, 93), (0, 70)), ((0, 96), (42, 60))
    document.rectangle(*kept, paint="avoid")
    for line in (guide, far):
        document.rectangle(*line, paint="guide")
    document.rectangle(*LEFT)
    document.do("grow", pixels=4)
    document.do("fill")
    marks = {"grow": 4, "sketch": area(guide, far), "avoid": area(kept)}
    assert np.array_equal(document.pixels(), unhole.inpaint(IMAGE, area(LEFT), **marks))
    assert np.array_equal(seen(document.view("marks").content) > 0, area(kept, guide, far))
    try_again(document)
    assert np.array_equal(document.pixels(), unhole.inpaint(IMAGE, area(LEFT), seed=seed(document), **marks))
    try_again(document, method="telea")
    assert np.array_equal(document.pixels(), unhole.inpaint(IMAGE, area(LEFT), "telea", grow=4, avoid=area(kept)))


def test_only_recent_holes_that_a_stroke_touches_are_filled_again(editor):
    document, far, bridge = Opened(editor), ((70, 90), (20, 40)), ((42, 48), (40, 80))
    document.rectangle(*LEFT)
    document.rectangle(*far, method="harmonic")
    document.rectangle(*RIGHT, method="harmonic")
    document.rectangle(*bridge, method="telea")
    wanted = unhole.inpaint(unhole.inpaint(IMAGE, area(far), "harmonic"), area(LEFT, RIGHT, bridge), "telea")
    assert np.array_equal(document.pixels(), wanted)
    document.rectangle(*(spot := ((35, 40), (25, 30))), method="harmonic")  # a touch-up
    assert np.array_equal(document.pixels(), unhole.inpaint(wanted, area(spot), "harmonic"))


def test_a_loop_may_close_outside_the_picture_but_a_painted_frame_is_no_loop(editor):
    document, loop = Opened(editor), [(40, 20), (9000, -500), (9000, 700), (40, 70)]
    document.do("draw", kind="lasso", points=2 * loop)
    assert document.mask()[22:68, 42:].all() and not document.mask()[:, :39].any()
    document.do("clear")
    document.stroke(*loop, loop[0], size=4)
    assert document.mask()[22:68, 42:].all()
    document.do("clear")
    document.stroke((0, 0), (128, 0), (128, 96), (0, 96), (0, 0), size=8)
    document.stroke((30, 30), (90, 30), (90, 60), (30, 60), size=4)
    assert not document.mask()[35:55, 10:85].any()


def test_a_stroke_does_not_copy_the_picture(editor):
    image = np.tile(photo((500, 500)).astype(np.uint16) * 257, (6, 6, 1))
    document = Opened(editor, tiff(image))
    document.stroke((100, 100), method="harmonic")
    tracemalloc.start()
    try:
        document.stroke((1500, 1500), (1540, 1520), method="harmonic")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < image.nbytes / 3


def test_undo_and_redo_retrace_every_step(editor):
    document = Opened(editor)

    def now():
        return document.file(), document.view("marks").content, document.view().content

    states = [now()]
    for action in (
        lambda: document.rectangle(*LEFT, method="telea"),
        lambda: document.rectangle(*RIGHT),
        lambda: document.do("fill"),
        lambda: try_again(document, method="harmonic"),
    ):
        action()
        states.append(now())
    assert len(set(states)) == 5
    for action, wanted in (("undo", [*states[-2::-1], states[0]]), ("redo", [*states[1:], states[-1]])):
        for state in wanted:
            document.do(action)
            assert now() == state
    document.do("undo")
    assert not document.rectangle(*LEFT)["can_redo"]


def test_a_failed_action_says_why_and_loses_nothing(editor):
    document = Opened(editor)
    for answer, cause in [
        (document.post("fill"), "Nothing is marked"),
        (document.post("retry"), "Nothing has been filled"),
        (document.post("draw", kind="stroke", points=[]), "points"),
        (document.post("draw", kind="stroke", points=[(1e300, 0)]), "points"),
        (document.load_mask(png(HOLE & False)), "marks nothing"),
        (document.load_mask(png(HOLE.T)), "on its side"),
        (document.view(x=1), "outside"),
        (document.view(level=1), "outside"),
        (document.view(y=10**30), "outside"),
        (editor.post("/api/documents", files={"file": ("notes.txt", b"words")}), "Cannot read notes.txt"),
        (document.post("draw", kind="rectangle", points=[(0, 0), (9, 9)], method="a.onnx"), "no method"),
    ]:
        assert (answer.status_code in (400, 422), cause in answer.json()["detail"]) == (True, True), answer.text
    assert np.array_equal(document.mask(), area(((0, 9), (0, 9))))
    assert len(list(editor.store.folder.iterdir())) == 1


def test_a_jpeg_is_encoded_once_and_as_the_library_would(editor, tmp_path):
    exif = Image.Exif()
    exif[274], exif[271] = 6, "A camera"
    source = tmp_path / "in.jpg"
    source.write_bytes(encoded(np.rot90(IMAGE), "JPEG", quality=70, icc_profile=ICC, exif=exif))
    document = Opened(editor, source.read_bytes())
    for rectangle in (LEFT, RIGHT):
        document.rectangle(*rectangle, method="auto")
        try_again(document, method="harmonic")
        document.file()
    unhole.inpaint_file(source, area(LEFT, RIGHT), tmp_path / "out.jpg", "harmonic")
    assert document.file() == (tmp_path / "out.jpg").read_bytes()


KINDS = {
    "16-bit": tiff(noise(IMAGE.shape, np.uint16)),
    "float": tiff(np.where(HOLE, np.nan, noise(HOLE.shape, np.float32))),
    "bands": tiff(noise((*HOLE.shape, 6), np.int16), photometric="minisblack", planarconfig="contig"),
    "cmyk": encoded(Image.fromarray(IMAGE).convert("CMYK"), "TIFF"),
    "alpha": png(np.dstack([IMAGE, IMAGE[..., 0]]), icc_profile=ICC),
    "palette": encoded(Image.fromarray(IMAGE).quantize(8), "PNG"),
    "1-bit": png(IMAGE[..., 0] > 128),
}


@pytest.mark.parametrize("kind", KINDS)
def test_any_picture_is_shown_saved_and_given_as_a_layer(editor, tmp_path, kind):
    original, hole = decoded(KINDS[kind]), area(LEFT)
    (tmp_path / "in").write_bytes(KINDS[kind])
    unhole.inpaint_file(tmp_path / "in", hole, out := tmp_path / f"out.{original.format}", "harmonic")
    document = Opened(editor, KINDS[kind])
    document.rectangle(*LEFT, method="harmonic")
    assert document.file() == out.read_bytes()
    shown, saved = (seen(each.view().content) for each in (document, Opened(editor, out.read_bytes())))
    assert error(shown, saved).max() <= 1  # measurements are stretched by their range, which the fill may change
    assert seen(document.view("original").content)[..., :3].std() > 10

    layer, channels = decoded(document.file(what="layer")), original.alpha or original.pixels.shape[2]
    assert (layer.pixels.dtype, layer.metadata.icc) == (original.pixels.dtype, original.metadata.icc)
    assert np.array_equal(layer.pixels[hole][:, :channels], document.pixels()[hole][:, :channels])
    assert layer.pixels[hole][:, layer.alpha].all() and not layer.pixels[~hole].any()


def test_the_preview_follows_the_colour_profile(editor):
    swapped = ICC.replace(b"rXYZ", b"temp").replace(b"bXYZ", b"rXYZ").replace(b"temp", b"bXYZ")
    assert ImageCms.getProfileName(io.BytesIO(swapped))
    shown = seen(Opened(editor, png(IMAGE, icc_profile=swapped)).view().content)
    assert np.abs(shown.astype(int) - IMAGE[..., ::-1]).max() <= 1
    assert np.array_equal(seen(Opened(editor, png(IMAGE, icc_profile=b"damaged")).view().content), IMAGE)


def test_reduced_views_follow_an_edit_exactly(editor):
    document = Opened(editor, png(photo((701, 1301))))
    document.load_mask(png(disc((701, 1301), 40, (690, 1290))))
    assert document.do("fill", method="telea")["changed"]["picture"] == [651, 1251, 701, 1301]
    fresh, whole = Opened(editor, document.file()), {"level": 2, "width": 326, "height": 176}
    assert document.view(**whole).content == fresh.view(**whole).content != document.view("original", **whole).content
    document.rectangle((333, 334), (0, 1301), paint="guide")
    assert seen(document.view("marks", **whole).content)[83].all()


def test_a_large_16_bit_tiff_is_previewed_and_saved_whole(editor):
    ramp = np.add.outer(np.arange(8000, dtype=np.uint16) * 5, np.arange(8000, dtype=np.uint16) * 3)
    scan = ramp.copy()
    scan[4000:4020, 4000:4020] = 0
    document = Opened(editor, tiff(scan, compression="zstd", predictor=True), "scan.tif")
    preview = seen(document.view(level=4, width=500, height=500).content)
    assert np.abs(preview[..., 0] - ramp[8::16, 8::16] / 257).mean() < 1
    document.rectangle((4000, 4020), (4000, 4020), method="auto")
    saved = imread(io.BytesIO(document.file()))
    assert (saved.shape, saved.dtype) == (ramp.shape, np.uint16)
    assert np.abs(saved[4000:4020, 4000:4020].astype(int) - ramp[4000:4020, 4000:4020]).max() <= 2
    saved[4000:4020, 4000:4020] = 0
    assert np.array_equal(saved, scan)
