"""What tags say about the pixels: which way is up, which cells are empty, and whether the sides meet."""

import numpy as np
import pytest
import tifffile
from images import kit
from images.kit import encoded, opened, refill, scene
from PIL import ImageOps

from unhole.images import from_pillow, read_picture
from unhole.images.tones import Tones


def raster(path, values, text, **options):
    tifffile.imwrite(path, values, extratags=[(42113, "s", 0, text)], **options)
    return path


@pytest.mark.parametrize(
    ("dtype", "text", "value"),
    [
        ("i2", "-32768", -32768),
        ("u2", "65535", 65535),
        ("f4", "-9999.9", -9999.9),
        ("f4", " -9999,5", -9999.5),
        ("f4", "-3.40282e+38", np.finfo("f4").min),
        ("f8", "nan", np.nan),
    ],
)
def test_cells_without_data_are_found_and_stay_so(tmp_path, dtype, text, value):
    heights, gap = (500 + kit.noise((40, 60))[..., None].astype(dtype)), kit.box((40, 60), 25, 30)
    heights[gap] = value
    picture = read_picture(refill(raster(tmp_path / "a.tif", heights[..., 0], text))[0])
    assert np.array_equal(picture.nodata, np.dtype(dtype).type(value), equal_nan=True)
    assert np.array_equal(picture.missing(), gap)
    tones = Tones(picture)
    assert 500 <= tones.black < tones.white <= 755
    assert tones.to_bytes(picture.pixels)[gap].max() == 0
    tones.write(np.ones((40, 60, 1), np.float32), picture.pixels)
    assert np.array_equal(picture.missing(), gap)


@pytest.mark.parametrize("text", ["-9999", "0.5", "none", "nan"])
def test_a_value_that_no_cell_can_hold_marks_nothing(tmp_path, text):
    picture = read_picture(raster(tmp_path / "a.tif", kit.noise((40, 60)), text))
    assert picture.nodata is None
    assert not picture.missing().any()


def test_no_data_in_colours_bands_and_palettes(tmp_path):
    values = np.uint8([[[0, 0, 0], [9, 0, 0], [9, 9, 9]]])
    cases = [
        (values, {"photometric": "rgb"}, [True, False, False]),
        (values, {"photometric": "minisblack", "planarconfig": "contig"}, [True, True, False]),
        (values[..., 0], {"photometric": "palette", "colormap": kit.noise((3, 256), np.uint16)}, [True, False, False]),
    ]
    for samples, options, expected in cases:
        assert read_picture(raster(tmp_path / "a.tif", samples, "0", **options)).missing().tolist() == [expected]


@pytest.mark.parametrize(
    ("projection", "sizes", "width", "wraps"),
    [
        ("equirectangular", (80, 80, 40), 80, True),
        ("equirectangular", (8000, 8000, 2000), 160, True),  # a band, scaled
        ("equirectangular", (), 80, True),
        ("equirectangular", (), 70, False),
        ("equirectangular", (100, 80, 40), 80, False),
        ("equirectangular", (80, 80, 40), 60, False),  # cropped since
        ("cylindrical", (80, 80, 40), 80, False),
    ],
)
@pytest.mark.parametrize("elements", [False, True])
def test_only_a_full_circle_wraps(save, projection, sizes, width, wraps, elements):
    names = "ProjectionType", "FullPanoWidthPixels", "CroppedAreaImageWidthPixels", "CroppedAreaImageHeightPixels"
    form = "<p:{0}>{1}</p:{0}>" if elements else "p:{0}='{1}' "
    tags = "".join(form.format(*pair) for pair in zip(names, (projection, *sizes), strict=False))
    packet = kit.xmp('xmlns:p="http://ns.google.com/photos/1.0/panorama/" ' + tags * (not elements), tags * elements)
    source = save("a.jpg", encoded(scene(40, width), "JPEG", xmp=packet))
    assert read_picture(source).wraps is from_pillow(opened(source)).wraps is wraps


@pytest.mark.parametrize("target", kit.WITH_METADATA)
@pytest.mark.parametrize(
    "packet", [kit.xmp('tiff:Orientation="6"'), kit.xmp(elements="<tiff:Orientation>6</tiff:Orientation>")], ids=len
)
def test_an_orientation_in_xmp_alone_is_applied(save, packet, target):
    source = save("a.jpg", encoded(scene(grain=0), "JPEG", xmp=packet))
    assert np.array_equal(read_picture(source).pixels, ImageOps.exif_transpose(opened(source)))
    result, filled, _ = refill(source, target)
    assert abs(np.asarray(ImageOps.exif_transpose(opened(result)), int) - filled).mean() < 3


def test_exif_overrules_xmp(save):
    data = encoded(scene(), "JPEG", xmp=kit.xmp('tiff:Orientation="6"'), exif=kit.camera_exif(1))
    assert read_picture(save("a.jpg", data)).pixels.shape == (40, 60, 3)
