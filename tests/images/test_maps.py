"""Gain maps and depth maps are filled with the picture."""

import base64
import io
import re
import struct

import imagecodecs
import numpy as np
import pillow_heif
import pytest
from images import kit
from images.kit import opened
from PIL import Image

from unhole import UnholeError, UnholeWarning
from unhole.images import Reshape, decode_picture, read_picture, write_picture
from unhole.images.formats.boxes import Container
from unhole.images.maps.guided import fill_map
from unhole.images.picture import as_displayed

Y, X = np.mgrid[:128, :192]
SKY, THING = Y < 50 + X // 8, (abs(Y - 60) < 22) & (abs(X - 70) < 18)
BEHIND = np.where(SKY[..., None], (150, 190, 240), (70, 90, 40)).astype(np.uint8)
PHOTO = np.where(THING[..., None], np.uint8(255), BEHIND)
TRUTH = np.where(SKY, 170, 40).astype(np.uint8)[::2, ::2]
GAIN = np.where(THING[::2, ::2], np.uint8(255), TRUTH)


def removed(source, suffix=".jpg", **options):
    picture, result = read_picture(source), source.with_name(f"{source.stem}-out{suffix}")
    behind, hole = (as_displayed(array, picture.metadata.orientation) for array in (BEHIND, THING))
    write_picture(picture, np.where(hole[..., None], behind, picture.pixels), hole, result, **options)
    return result


def maps_of(path):
    return [decode_picture(io.BytesIO(item.data), "a map").pixels[..., 0] for item in read_picture(path).maps]


def assert_filled(values):
    assert values.max() < 200
    assert abs(values.astype(int) - TRUTH)[THING[::2, ::2]].mean() < 6


@pytest.mark.parametrize("apple", [False, True])
@pytest.mark.parametrize("orientation", [1, 6, 7])
def test_a_jpeg_keeps_its_gain_map_without_the_thing(save, orientation, apple):
    source = save("a.jpg", kit.ultra_hdr(PHOTO, GAIN, apple=apple, exif=kit.camera_exif(orientation)))
    data = removed(source).read_bytes()
    index = opened(save("b.jpg", data))._getmp()
    first, second = (entry["Size"] for entry in index[0xB002])
    assert (first + second, index[0xB002][1]["DataOffset"]) == (len(data), first - data.index(b"MPF\0") - 4)
    gain = Image.open(io.BytesIO(data[first:]))
    assert_filled(np.asarray(gain))
    assert np.array_equal(np.asarray(gain)[:, 56:], maps_of(source)[0][:, 56:])
    assert (kit.APPLE if apple else kit.GAINS).encode() in gain.info["xmp"]
    assert apple or f'Item:Length="{second}"'.encode() in data[:first]


def test_the_reference_decoder_shows_the_fill_as_bright_as_its_surroundings(save):
    def hdr(pixels):
        light = (pixels / 255) ** 2.2 * np.where(pixels[..., 2:] > 200, 4, 1)
        return bytes(imagecodecs.ultrahdr_encode(np.dstack([light, np.ones(SKY.shape)]).astype(np.float16), gamut=0))

    source, wanted = save("a.jpg", hdr(PHOTO)), hdr(BEHIND)
    picture = read_picture(source)
    filled = np.where(THING[..., None], imagecodecs.jpeg8_decode(wanted), picture.pixels)
    write_picture(picture, filled, THING, result := source.with_name("b.jpg"))
    before, after = (imagecodecs.ultrahdr_decode(path.read_bytes()).astype(float) for path in (source, result))
    assert np.array_equal(after[:, 120:], before[:, 120:])
    for inside, outside in ((np.s_[42:50, 60:80], np.s_[10:20, 60:80]), (np.s_[68:78, 60:80], np.s_[100:110, 60:80])):
        assert after[inside].mean(axis=(0, 1)) == pytest.approx(before[outside].mean(axis=(0, 1)), rel=0.15, abs=0.02)


@pytest.mark.parametrize("suffix", [".avif", ".heic"])
def test_a_gain_map_goes_into_avif_and_heic_and_comes_back(save, suffix):
    first = removed(save("a.jpg", kit.ultra_hdr(PHOTO, GAIN, exif=kit.camera_exif(6))), suffix)
    again = removed(first, suffix)
    assert opened(again).load() is not None
    for path in (first, again, removed(again)):
        assert_filled(*maps_of(path))
        numbers = np.frombuffer(read_picture(path).maps[0].iso[5:], ">i4").reshape(-1, 2)
        assert (numbers[:7, 0] / numbers[:7, 1]).tolist() == [0, 2, 0, 2, 1, 1 / 64, 1 / 64]
    assert re.search(b"altr.{8}" + struct.pack(">I", 2), again.read_bytes(), re.DOTALL)
    assert imagecodecs.ultrahdr_decode(removed(first, ".jpeg").read_bytes()).shape[:2] == SKY.shape


def test_libavif_finds_the_gain_map(save):
    data = removed(save("a.jpg", kit.ultra_hdr(PHOTO, GAIN)), ".avif").read_bytes()
    with pytest.raises(imagecodecs.AvifError, match="tone mapped"):  # it checks only a map that it would use
        imagecodecs.avif_decode(data.replace(struct.pack(">2I", 10**6, 10**6), struct.pack(">2I", 0, 10**6)))


def iphone_heic():
    def coded(mode, pixels):
        pillow_heif.encode(mode, pixels.shape[1::-1], pixels.tobytes(), out := io.BytesIO(), quality=70)
        return Container.read(out.getvalue())

    container, grey = coded("RGB", PHOTO), coded("L", GAIN)
    for role in (b"urn:com:apple:photo:2020:aux:hdrgainmap", b"urn:mpeg:hevc:2015:auxid:2", b"tag:a:styles"):
        item = container.items[container.adopt(grey, grey.primary)]
        item.flags, item.references = 1, [(b"auxl", [container.primary])]
        item.properties.append((b"auxC", bytes(4) + role + b"\0"))
    return b"".join(container.serialise())


def test_an_iphones_maps_are_filled_and_what_is_unknown_is_named(save):
    source = save("a.heic", iphone_heic())
    with pytest.warns(UnholeWarning, match="result: the auxiliary picture 'styles'.$"):
        file = pillow_heif.open_heif(removed(source, ".heic"))
    ((gain,),) = file.info["aux"].values()
    assert_filled(np.array(file.get_aux_image(gain)))
    assert_filled(np.array(file.info["depth_images"][0]))
    with pytest.warns(UnholeWarning, match="'styles' and the depth map"):
        result = removed(source)
    assert_filled(*maps_of(result))
    assert b"aux:hdrgainmap" in result.read_bytes()


def test_an_android_depth_map_is_filled_and_the_unblurred_picture_goes(save):
    original = base64.b64encode(kit.encoded(PHOTO, "JPEG")).decode()
    with pytest.warns(UnholeWarning, match="result: a second picture.$"):
        packet = opened(removed(save("a.jpg", kit.depth_photo(PHOTO, GAIN, f'GImage:Data="{original}"')))).info["xmp"]
    assert b"GImage" not in packet
    assert b'GDepth:Near="1.5"' in packet
    assert_filled(imagecodecs.png_decode(base64.b64decode(re.search(b'GDepth:Data="(.*?)"', packet)[1])))


@pytest.mark.parametrize("reshape", [Reshape(32, 16, 7, 0), Reshape(13, 0, 0, 9)])
@pytest.mark.parametrize("suffix", [".jpg", ".avif"])
@pytest.mark.filterwarnings("ignore:These margins")
def test_margins_move_the_gain_map_with_the_picture(save, suffix, reshape):
    source = read_picture(removed(save("a.jpg", kit.ultra_hdr(PHOTO, GAIN)), suffix))
    pixels = np.pad(source.pixels, [*reshape.margins, (0, 0)], mode="edge")
    result = source.path.with_name("wide" + suffix)
    write_picture(reshape.of(source), pixels, ~reshape.padded(np.ones(SKY.shape, bool)), result)
    gain = np.asarray(Image.fromarray(*maps_of(result)).resize(pixels.shape[1::-1]))
    assert np.mean((gain > 105) != (pixels[..., 2] > 140)) < 0.01


def test_a_map_that_cannot_be_kept_is_named_and_its_source_is_spared(save):
    data = kit.ultra_hdr(PHOTO, GAIN)
    source, everything = save("a.jpg", data), np.ones(SKY.shape, bool)
    picture = read_picture(source)
    with pytest.raises(UnholeError, match="would lose the HDR gain map for good"):
        write_picture(picture, BEHIND, everything, source, overwrite=True)
    assert source.read_bytes() == data
    with pytest.warns(UnholeWarning, match="result: the HDR gain map"):
        write_picture(picture, BEHIND, everything, source.with_name("b.jpg"))
    assert b"hdrgm" not in source.with_name("b.jpg").read_bytes()
    turned, cut = kit.ultra_hdr(PHOTO, GAIN.T), data[:-300] + b"\xff\xd9"
    for path, suffix in ((source, ".png"), (save("turned.jpg", turned), ".jpg"), (save("cut.jpg", cut), ".jpg")):
        with pytest.warns(UnholeWarning, match="result: the HDR gain map"):
            assert not read_picture(removed(path, suffix)).maps
    write_picture(picture, BEHIND, THING, source, overwrite=True)
    assert_filled(*maps_of(source))


def test_a_large_map_follows_the_pictures_edges_and_ignores_what_was_in_the_hole():
    truth, hole, guide = (np.repeat(np.repeat(a, 6, 0), 6, 1) for a in (np.where(SKY, 900, 100), THING, BEHIND))
    values = truth.astype(np.uint16)[..., None]
    first, second = (fill_map(np.where(hole[..., None], was, values), hole, guide, reach=0.1) for was in (0, 65535))
    assert np.array_equal(first, second)
    assert abs(first[..., 0] - truth)[hole].mean() < 10
    assert np.array_equal(first[~hole], values[~hole])
