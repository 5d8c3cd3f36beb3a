import struct

import imagecodecs
import numpy as np
import pytest
from images.kit import box, encoded, noise, opened, refill, scene, with_segments, xmp
from PIL import Image

from unhole import UnholeError
from unhole.images import read_picture
from unhole.images.formats.jpeg import segments

PHOTO = scene(77, 101)
INK = scene(77, 101, 4)
KINDS = {
    "4:2:0": encoded(PHOTO, "JPEG"),
    "4:2:2": encoded(PHOTO, "JPEG", subsampling=1, quality=90),
    "4:4:4": encoded(PHOTO, "JPEG", subsampling=0, quality=100, optimize=True),
    "4:1:1": imagecodecs.jpeg8_encode(PHOTO, 85, subsampling="411"),
    "4:4:0": imagecodecs.jpeg8_encode(PHOTO, 85, subsampling="440"),
    "progressive": encoded(PHOTO, "JPEG", progressive=True, quality=95),
    "progressive noise": encoded(noise((77, 101, 3)), "JPEG", progressive=True, quality=98, subsampling=0),
    "restarts": encoded(PHOTO, "JPEG", restart_marker_blocks=3),
    "progressive restarts": encoded(PHOTO, "JPEG", progressive=True, restart_marker_rows=1),
    "grey": encoded(PHOTO[..., 0], "JPEG"),
    "subsampled grey": encoded(PHOTO[..., 0], "JPEG", subsampling=2, progressive=True),
    "rgb": encoded(PHOTO, "JPEG", keep_rgb=True),
    "cmyk": encoded(Image.frombytes("CMYK", (101, 77), INK.tobytes()), "JPEG"),
    "ycck": imagecodecs.jpeg8_encode(INK, 90, colorspace="CMYK", outcolorspace="YCCK"),
    "wide tables": encoded(PHOTO, "JPEG", qtables=[[2] * 40 + [300] * 24]),
}


@pytest.mark.parametrize("kind", KINDS)
def test_blocks_away_from_the_hole_are_identical(save, kind):
    source = save("a.jpg", KINDS[kind])
    hole = box(PHOTO.shape, 35, 35, 26)
    result, filled, _ = refill(source, hole=hole)
    before, after = opened(source), opened(result)
    assert np.array_equal(np.atleast_3d(before), read_picture(source).pixels)
    assert (after.mode, after.layer, after.quantization) == (before.mode, before.layer, before.quantization)
    assert after.info == before.info
    away = ~box(PHOTO.shape, 31, 31, 34)  # the units at the hole, and the pixel that chroma smoothing reaches
    assert np.array_equal(np.asarray(after)[away], np.asarray(before)[away])
    assert abs(np.atleast_3d(after)[42:54, 42:54] - filled[0, 0].astype(int)).mean() <= 3
    assert result.read_bytes().count(b"JFIF") == source.read_bytes().count(b"JFIF")
    assert 0.85 < result.stat().st_size / source.stat().st_size < 1.1

    old, new = read_picture(source).details, read_picture(result).details
    moved = np.flatnonzero((old.coefficients != new.coefficients).any(axis=1))
    assert set(moved) & set(old.grids[0].ravel()) <= set(old.grids[0][4:8, 4:8].ravel())


@pytest.mark.parametrize("kind", KINDS)
def test_scans_are_coded_as_libjpeg_codes_them(save, kind):
    picture = read_picture(save("a.jpg", KINDS[kind]))
    again = picture.details.rewrite(picture.samples, np.zeros(PHOTO.shape[:2], bool))
    assert [part.scan for part in again if part.scan] == [part.scan for part in picture.details.segments if part.scan]


@pytest.mark.parametrize("progressive", [False, True])
def test_a_fill_that_the_huffman_tables_cannot_code_gets_new_ones(save, progressive):
    flat = np.full((64, 64), 90, np.uint8)
    source = save("a.jpg", encoded(flat, "JPEG", quality=100, optimize=True, progressive=progressive))
    result, filled, _ = refill(source, value=noise((32 * 32, 1)), hole=box(flat.shape, 16, 16, 32))
    assert abs(np.asarray(opened(result)) - filled[..., 0].astype(int)).max() <= 2


@pytest.mark.parametrize("centre", [(40, 45), (70, 98)])
def test_no_colour_or_ringing_of_the_object_is_left(save, centre):
    y, x = np.ogrid[:77, :101]
    distance = np.hypot(y - centre[0], x - centre[1])
    page = np.full((77, 101, 3), 200, np.uint8)
    page[distance < 13] = (255, 0, 0)
    result, _, _ = refill(save("a.jpg", encoded(page, "JPEG", quality=85)), value=200, hole=distance < 15)
    assert abs(np.asarray(opened(result)).astype(int) - 200).max() <= 5


def test_the_padding_beyond_the_edge_does_not_keep_the_object(save):
    page = np.full((17, 17), 200, np.uint8)
    page[16, 16] = 0
    result, _, _ = refill(save("a.jpg", encoded(page, "JPEG", quality=100)), value=200, hole=page == 0)
    widened = result.read_bytes().replace(struct.pack(">BHH", 8, 17, 17), struct.pack(">BHH", 8, 24, 24))
    assert np.asarray(opened(save("b.jpg", widened))).min() >= 199


def test_twelve_bits_are_kept(save):
    source = save("a.jpg", imagecodecs.jpeg8_encode(PHOTO.astype(np.uint16) * 16, 95, bitspersample=12))
    result, _, _ = refill(source, value=32768, hole=box(PHOTO.shape, 32, 32, 32))
    before, after = (imagecodecs.jpeg8_decode(path.read_bytes()).astype(int) for path in (source, result))
    assert np.array_equal(after[:31], before[:31])
    assert abs(after[40:56, 40:56] - 2048).max() <= 2


def test_a_video_frame_without_huffman_tables_is_read(save):
    bare = segments.join([part for part in segments.split(KINDS["4:2:0"]) if part.marker != segments.DHT])
    result, filled, _ = refill(save("a.jpg", bare))
    assert np.array_equal(np.asarray(opened(result))[40:], filled[40:])


def test_lossless_jpeg_goes_only_to_another_format(save):
    source = save("a.jpg", imagecodecs.jpeg8_encode(PHOTO[..., 0].copy(), lossless=True))
    with pytest.raises(UnholeError, match="block by block"):
        refill(source)
    result, _, hole = refill(source, ".png")
    assert np.array_equal(np.asarray(opened(result))[~hole], PHOTO[..., 0][~hole])


@pytest.mark.parametrize("kind", ["4:2:0", "progressive", "restarts"])
def test_a_cut_file_with_an_end_marker_is_not_read_as_grey(save, kind):
    with pytest.raises(UnholeError, match=r"a\.jpg.*cut short"):
        read_picture(save("a.jpg", KINDS[kind][:-150] + b"\xff\xd9"))


def test_a_file_that_lacks_only_its_end_marker_is_read(save):
    whole = read_picture(save("a.jpg", KINDS["4:2:0"])).pixels
    assert np.array_equal(read_picture(save("b.jpg", KINDS["4:2:0"][:-2])).pixels, whole)


def test_metadata_larger_than_a_segment_is_kept(save):
    profile, story = noise(150_000).tobytes(), "a long story " * 9000
    source = save("a.webp", encoded(PHOTO, "WEBP", icc_profile=profile, xmp=xmp(elements=f"<dc:t>{story}</dc:t>")))
    result = refill(refill(source, ".jpg")[0])[0]
    assert opened(result).info["icc_profile"] == profile
    assert "Åse".encode() in opened(result).info["xmp"]
    assert story.encode() in opened(refill(result, ".webp")[0]).info["xmp"]


def test_every_comment_is_kept_as_it_was(save):
    result, _, _ = refill(save("a.jpg", with_segments(KINDS["grey"], (0xFE, b"caf\xe9"), (0xFE, b"second"))))
    assert [body for name, body in opened(result).applist if name == "COM"] == [b"caf\xe9", b"second"]
