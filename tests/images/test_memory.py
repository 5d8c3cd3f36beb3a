import numpy as np
import pytest
from images.kit import box, camera_exif, noise
from PIL import Image

from unhole import UnholeError
from unhole.images import Edit, from_array, from_pillow, to_pillow


@pytest.mark.parametrize(
    ("array", "colour", "alpha"),
    [
        (noise((5, 6)) > 9, "grey", None),
        (noise((5, 6, 2), np.uint16), "grey", 1),
        (noise((5, 6, 3), np.float32)[::-1, ::2], "rgb", None),
        (noise((5, 6, 4)), "rgb", 3),
        (noise((5, 6, 4)) / 255, "rgb", 3),
        (np.where(noise((5, 6, 4)) > 99, np.nan, 1), "rgb", 3),
        (noise((5, 6, 2), np.int16), "grey", None),
        (noise((5, 6, 5)), "data", None),
    ],
)
def test_an_array_is_described_and_not_copied(array, colour, alpha):
    picture = from_array(array)
    assert (picture.colour, picture.alpha, picture.pixels.ndim) == (colour, alpha, 3)
    assert np.shares_memory(picture.pixels, array)


def test_an_array_gets_the_native_byte_order():
    pixels = from_array(np.full((2, 2), 258, np.dtype(np.uint16).newbyteorder())).pixels
    assert pixels.dtype == np.uint16
    assert (pixels == 258).all()


@pytest.mark.parametrize(
    "array",
    [np.zeros((2, 3, 4, 3)), np.zeros(5), np.zeros((0, 4)), np.zeros((3, 3), complex), None, "a.png", [[1], [1, 2]]],
)
def test_what_is_not_a_picture_is_refused(array):
    with pytest.raises(UnholeError, match="The picture"):
        from_array(array)


@pytest.mark.parametrize("mode", sorted({*Image.MODES} - {"BGR;15", "BGR;16", "BGR;24"}))
def test_every_pillow_mode_comes_back(mode):
    size = len(Image.new(mode, (60, 40)).tobytes())
    image = Image.frombytes(mode, (60, 40), noise(size, top=127).tobytes())
    if mode in ("P", "PA"):
        image.putpalette(noise(768).tobytes())
    image.info = {"dpi": (72, 72), "note": "kept"}
    before, picture = image.tobytes(), from_pillow(image)
    hole, filled = box((40, 60)), picture.pixels.copy()
    filled[hole] = filled[0, 0]
    result = to_pillow(image, Edit(from_pillow(image), filled, hole))
    assert (result.mode, result.size, result.info, result.getpalette()) == (
        mode,
        (60, 40),
        image.info,
        image.getpalette(),
    )
    assert image.tobytes() == before
    assert np.array_equal(np.asarray(result)[~hole], np.asarray(image)[~hole])
    assert np.allclose(from_pillow(result).pixels, filled, atol=4 if mode in ("YCbCr", "HSV") else 0)


@pytest.mark.parametrize("transparency", [1, b"\xff\x00"])
def test_a_transparent_palette_entry_is_alpha(transparency):
    image = Image.fromarray(np.array([[0, 1, 2]], np.uint8))
    image.putpalette([9, 0, 0, 0, 9, 0, 0, 0, 9])
    image.info["transparency"] = transparency
    assert from_pillow(image).pixels.tolist() == [[[9, 0, 0, 255], [0, 9, 0, 0], [0, 0, 9, 255]]]


def test_a_pillow_image_is_not_turned():
    image = Image.fromarray(noise())
    image.info["exif"] = camera_exif(6).tobytes()
    pixels = from_pillow(image).pixels
    assert np.array_equal(pixels, noise())
    assert to_pillow(image, Edit(from_pillow(image), pixels, box(pixels.shape))).getexif()[274] == 6
