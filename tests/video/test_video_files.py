"""What a video keeps on its way through, and what is refused."""

import io
import sys
from fractions import Fraction

import av
import numpy as np
import pytest
from av.stream import Disposition
from films import SHAPE, decoded, panning, rgb, spoiled, write
from PIL import Image
from scenes import box, error
from typer.testing import CliRunner

import unhole
from unhole import UnholeError, UnholeWarning
from unhole.cli import app
from unhole.video import files

HOLE = box(SHAPE, (40, 56), (56, 72))
TRUTH = panning(16)
FRAMES = spoiled(TRUTH, HOLE)


def fill(source, destination, masks=HOLE, **options):
    unhole.inpaint_video(source, masks, destination, "telea", **options)
    return destination


def packets(path, kind):
    with av.open(str(path)) as container:
        found = container.demux(getattr(container.streams, kind)[0])
        return [(round(float(one.pts * one.time_base), 3), bytes(one)) for one in found if one.size]


def luma(frame):
    plane, kind = frame.planes[0], np.uint8 if frame.format.components[0].bits == 8 else np.uint16
    return np.frombuffer(plane, kind).reshape(plane.height, -1)[:, : plane.width]


def test_the_command_fills_from_other_frames(tmp_path):
    source, out = write(tmp_path / "in.mp4", FRAMES), tmp_path / "out.mp4"
    Image.fromarray(HOLE).save(tmp_path / "mask.png")
    words = ["fill", source, tmp_path / "mask.png", "-o", out, "--grow", 2, "--crf", 8]
    assert CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).exit_code == 0
    result = np.array(rgb(out))
    errors = error(result, np.array(TRUTH))
    assert errors[:, HOLE].mean() < 1.5 * errors[:, ~HOLE].mean()


@pytest.mark.parametrize(
    ("name", "codec", "form"),
    [
        ("a.mp4", "libx264", "yuv420p"),
        ("a.mov", "libx264", "yuvj422p"),
        ("a.mp4", "libx265", "yuv420p10le"),
        ("a.webm", "libvpx-vp9", "yuv420p"),
        ("a.mkv", "ffv1", "gray"),
        ("a.avi", "mpeg4", "yuv420p"),
        ("a.ts", "libx264", "yuv420p"),
    ],
)
def test_without_loss_only_the_hole_changes(tmp_path, name, codec, form):
    source = write(tmp_path / name, FRAMES, codec, form)
    before, after = decoded(source), decoded(fill(source, tmp_path / f"out-{name}", lossless=True))
    assert [(one.time, one.format.name) for one in after] == [(one.time, one.format.name) for one in before]
    for a, b in zip(before, after, strict=True):
        assert np.array_equal(luma(a)[~HOLE], luma(b)[~HOLE])
        assert not np.array_equal(luma(a)[HOLE], luma(b)[HOLE])


@pytest.mark.parametrize(
    ("name", "codec", "form"),
    [("a.mov", "prores_ks", "yuv422p10le"), ("a.mkv", "libsvtav1", "yuv420p"), ("a.mkv", "ffv1", "bgr0")],
)
def test_the_codec_is_kept(tmp_path, monkeypatch, name, codec, form):
    monkeypatch.setenv("SVT_LOG", "1")
    source = write(tmp_path / name, FRAMES[:4], codec, form)
    out = fill(source, tmp_path / f"out-{name}")
    assert (files.opened(out).codec, decoded(out)[0].format.name) == (files.opened(source).codec, form)
    assert np.abs(np.subtract(rgb(out), rgb(source), dtype=int))[:, ~HOLE].mean() < 3


@pytest.mark.parametrize(("form", "matrix"), [("yuv420p", 1), ("yuvj444p", 5), ("yuv420p10le", 9)])
def test_frames_are_read_in_their_true_colours(tmp_path, form, matrix):
    flat = np.full((*SHAPE, 3), (200, 90, 40), np.uint8)
    source = write(tmp_path / "a.mp4", [flat] * 2, form=form, colorspace=matrix)
    pixels = files.sample(source, 1)[0].pixels
    assert np.abs(pixels / np.iinfo(pixels.dtype).max * 255 - flat).max() <= 2
    assert np.array_equal(rgb(fill(source, tmp_path / "out.mp4", lossless=True)), rgb(source))


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_sound_subtitles_chapters_tags_and_times_are_kept(tmp_path, suffix):
    def prepare(container, stream):
        container.metadata["title"] = "Été"
        chapter = {"id": 1, "start": 0, "end": 500, "time_base": Fraction(1, 1000), "metadata": {"title": "One"}}
        container.set_chapters([chapter])
        stream.cctx.sample_aspect_ratio = Fraction(4, 3)
        if suffix == ".mp4":
            text, line = container.add_mux_stream("mov_text"), av.Packet(b"\0\5Hello")
        else:
            text, line = container.add_mux_stream("subrip"), av.Packet(b"Hello")
        text.time_base = line.time_base = Fraction(1, 1000)
        line.stream, line.pts, line.dts, line.duration = text, 0, 0, 300
        return [line]

    times = np.cumsum([0, *[40, 13, 90] * 5]).tolist()
    colours = {"colorspace": 9, "color_trc": 18, "color_primaries": 9, "color_range": 1}
    source = write(tmp_path / f"in{suffix}", FRAMES, times=times, prepare=prepare, sound="aac", **colours)
    out = fill(source, tmp_path / f"out{suffix}")
    assert [frame.time for frame in decoded(out)] == [frame.time for frame in decoded(source)]
    assert {name: getattr(decoded(out)[0], name) for name in colours} == colours
    for kind in ("audio", "subtitles"):
        assert packets(out, kind) == packets(source, kind)
    with av.open(str(out)) as container, av.open(str(source)) as original:
        assert [one.type for one in container.streams] == [one.type for one in original.streams]
        assert container.metadata["title"] == "Été"
        assert container.chapters()[0]["metadata"]["title"] == "One"
        assert container.streams.audio[0].language == "fra"
        assert container.streams.video[0].display_aspect_ratio == original.streams.video[0].display_aspect_ratio > 1.7
        assert container.duration == pytest.approx(original.duration, abs=2000)


def test_hdr_levels_are_kept(tmp_path):
    levels = "master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,50):max-cll=900,300:"
    source = write(tmp_path / "in.mp4", FRAMES[:3], "libx265", "yuv420p10le", x265=levels)
    frames = decoded(source)[0], decoded(fill(source, tmp_path / "out.mp4"))[0]
    for name in ("MASTERING_DISPLAY_METADATA", "CONTENT_LIGHT_LEVEL"):
        assert bytes(frames[0].side_data[name]) == bytes(frames[1].side_data[name])


@pytest.mark.parametrize("degrees", [90, 180, -90])
def test_a_mask_matches_the_video_as_displayed(tmp_path, degrees):
    hole = box(SHAPE, (10, 30), (20, 40))
    source = write(tmp_path / "in.mp4", FRAMES[:3], prepare=lambda _, stream: stream.set_display_rotation(degrees))
    out = fill(source, tmp_path / "out.mp4", np.rot90(hole, degrees // 90), lossless=True)
    before, after = decoded(source)[0], decoded(out)[0]
    assert after.rotation == before.rotation != 0
    assert (luma(before) != luma(after))[hole].mean() > 0.8
    assert np.array_equal(luma(before)[~hole], luma(after)[~hole])


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_a_cover_picture_is_left_out(tmp_path, suffix):
    Image.fromarray(FRAMES[0]).save(cover := io.BytesIO(), "JPEG")

    def prepare(container, _):
        if suffix == ".mkv":
            container.add_attachment("cover.jpg", "image/jpeg", cover.getvalue())
            container.add_attachment("a.ttf", "font/ttf", b"a font's bytes")
            return []
        stream, packet = container.add_mux_stream("mjpeg", width=128, height=96), av.Packet(cover.getvalue())
        stream.disposition, packet.stream, packet.pts = Disposition.attached_pic, stream, 0
        return [packet]

    source = write(tmp_path / f"in{suffix}", FRAMES[:3], prepare=prepare)
    result = fill(source, tmp_path / f"out{suffix}").read_bytes()
    assert cover.getvalue() in source.read_bytes()
    assert cover.getvalue() not in result
    assert (b"a font's bytes" in result) == (suffix == ".mkv")


def test_sound_that_a_container_cannot_hold_is_encoded_again(tmp_path):
    with av.open(str(fill(write(tmp_path / "in.mp4", FRAMES, sound="aac"), tmp_path / "out.webm"))) as container:
        assert [stream.cctx.codec.canonical_name for stream in container.streams] == ["vp9", "opus"]
        assert sum(frame.samples for frame in container.decode(audio=0)) == pytest.approx(48 * 600, rel=0.1)


def test_odd_sides_and_transparency_survive(tmp_path):
    frames = [np.dstack([frame, np.full(SHAPE, 100, np.uint8)])[:95, :127].copy() for frame in FRAMES[:3]]
    source = write(tmp_path / "in.webm", frames, "libvpx-vp9", "yuva420p")
    pixels = files.sample(fill(source, tmp_path / "out.webm", HOLE[:95, :127]), 1)[0].pixels
    assert pixels.shape == (95, 127, 4)
    assert np.abs(pixels[..., 3] - 100.0).max() <= 2
    with pytest.warns(UnholeWarning, match="transparency"):
        assert rgb(fill(source, tmp_path / "out.mp4", HOLE[:95, :127]))[0].shape == (95, 127, 3)


@pytest.mark.parametrize("kind", ["folder", "video"])
def test_masks_go_with_their_frames_between_the_times(tmp_path, kind):
    masks = [box(SHAPE, (32, 48), (6 * number, 6 * number + 16)) for number in range(16)]
    if kind == "video":
        given = write(tmp_path / "m.mp4", [np.dstack([mask * np.uint8(255)] * 3) for mask in masks])
    else:
        (given := tmp_path / "masks").mkdir()
        for number, mask in enumerate(masks):
            Image.fromarray(mask).save(given / f"{number}.png")
    source = write(tmp_path / "in.mkv", spoiled(TRUTH, masks), "ffv1", "bgr0")
    out = fill(source, tmp_path / "out.mkv", given, start=0.2, end="0:00.48")
    for number, (a, b) in enumerate(zip(rgb(source), rgb(out), strict=True)):
        assert np.array_equal((a != b).any(2), masks[number] & (5 <= number < 12))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("out.jpg", {}, "must end in"),
        ("in.mp4", {}, "exists already"),
        ("out.mp4", {"start": 9}, "no frame to change"),
        ("out.mp4", {"start": "soon"}, "A time is"),
        ("out.mp4", {"start": 2, "end": 1}, "must be later"),
        ("out.mp4", {"crf": 5, "lossless": True}, "not both"),
        ("out.mp4", {"max_pixels": 10_000}, "over the limit"),
        ("out.mp4", {"masks": [HOLE] * 5}, "5 masks for 16 frames"),
        ("out.mp4", {"masks": None}, "Nothing is marked"),
        ("out.mp4", {"masks": HOLE[:50]}, "same aspect ratio"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(tmp_path, name, options, message):
    source = write(tmp_path / "in.mp4", FRAMES)
    with pytest.raises(UnholeError, match=message):
        fill(source, tmp_path / name, **options)
    assert list(tmp_path.iterdir()) == [source]


@pytest.mark.parametrize("name", ["a.mp4", "fast.mp4", "a.mkv", "a.avi"])
@pytest.mark.parametrize("share", [0, 0.6])
def test_a_file_that_is_cut_short_is_refused(tmp_path, name, share):
    muxing = {"movflags": "faststart"} if name == "fast.mp4" else None
    source = write(tmp_path / name, panning(60), "mpeg4", muxing=muxing)
    source.write_bytes(source.read_bytes()[: int(share * source.stat().st_size)])
    with pytest.raises(UnholeError, match=f"Cannot read .*{name}"):
        fill(source, tmp_path / "out.mp4")
    assert list(tmp_path.iterdir()) == [source]


def test_an_interruption_keeps_the_old_result(tmp_path):
    def masks():
        yield from [HOLE] * 65
        raise KeyboardInterrupt

    source, out = write(tmp_path / "in.mp4", panning(70)), tmp_path / "out.mp4"
    out.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        fill(source, out, masks(), overwrite=True)
    assert (sorted(tmp_path.iterdir()), out.read_bytes()) == ([source, out], b"old")


def test_a_playlist_is_not_followed(tmp_path):
    write(tmp_path / "other.mp4", FRAMES)
    (source := tmp_path / "in.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with pytest.raises(UnholeError, match="Cannot read"):
        fill(source, tmp_path / "out.mp4")


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "unhole.video.decoding", raising=False)
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(UnholeError, match="needs the video extra"):
        fill(tmp_path / "in.mp4", tmp_path / "out.mp4")


def test_an_option_for_video_is_refused_for_a_picture(tmp_path):
    result = CliRunner().invoke(app, ["fill", "a.png", "m.png", "-o", "b.png", "--crf", "0"])
    assert "--crf is for one video" in str(result.exception)
