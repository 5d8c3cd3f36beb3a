import numpy as np
import pytest
import tifffile
from images.kit import box, noise, opened
from PIL import Image, ImageSequence

from unhole import UnholeError
from unhole.errors import TooLarge
from unhole.images import Edit, Picture, Reshape, each_page, read_mask, read_picture, write_picture

STACK = noise((3, 40, 60), np.uint16)
HOLE = box((40, 60))


def blacken(picture, mask, max_pixels):
    hole = read_mask(mask, picture.pixels.shape[:2])
    return Edit(picture, picture.pixels * ~hole[..., None], hole)


def run(source, job=blacken, mask=HOLE, page="all", suffix=".tif", max_pixels=10**6):
    edit = each_page(job, read_picture(source, page=page, max_pixels=max_pixels), mask, max_pixels)
    write_picture(edit.picture, edit.pixels, edit.changed, source.with_name("out" + suffix), overwrite=True)
    return source.with_name("out" + suffix)


@pytest.fixture
def stack(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", STACK, photometric="minisblack")
    return tmp_path / "a.tif"


@pytest.mark.parametrize(
    "options",
    [{"imagej": True}, {"ome": True}, {"bigtiff": True, "byteorder": ">", "compression": "lzw", "tile": (16, 16)}],
    ids=["imagej", "ome", "tiled"],
)
def test_every_page_is_filled_and_a_stack_stays_one(tmp_path, options):
    tifffile.imwrite(tmp_path / "a.tif", STACK, photometric="minisblack", metadata={"axes": "ZYX"}, **options)
    with tifffile.TiffFile(run(tmp_path / "a.tif")) as file:
        assert file.series[0].axes == "ZYX"
        assert np.array_equal(file.asarray(), STACK * ~HOLE)
        assert "tile" in options or file.series[0].dataoffset


def test_pages_keep_their_own_kinds_and_lose_their_reduced_copies(tmp_path):
    pages = [noise(), noise((40, 60)) > 99, noise((40, 60), np.uint16)]
    with tifffile.TiffWriter(tmp_path / "a.tif") as writer:
        for number, (page, compression) in enumerate(zip(pages, ("lzw", None, "png"), strict=True)):
            writer.write(page, compression=compression, description=f"Page {number}", metadata=None)
            writer.write(page[::2, ::2], subfiletype=1, metadata=None)
    for number, page in enumerate(ImageSequence.Iterator(opened(run(tmp_path / "a.tif")))):
        expected = pages[number].copy()
        expected[HOLE] = number == 1  # in that page, 1 is black
        assert np.array_equal(~np.asarray(page) if number == 1 else page, expected)
        assert page.tag_v2[270] == f"Page {number}"
    assert number == 2


@pytest.mark.parametrize("page", [1, 2, 3])
def test_one_page_is_filled_and_the_rest_kept(stack, page):
    expected = STACK.copy()
    expected[page - 1, HOLE] = 0
    assert np.array_equal(tifffile.imread(run(stack, page=page)), expected)


def test_a_mask_may_have_a_page_for_each(stack):
    holes = np.array([HOLE, np.roll(HOLE, 9), HOLE & False])
    tifffile.imwrite(mask := stack.with_name("mask.tif"), holes * np.uint8(255), photometric="minisblack")
    assert np.array_equal(tifffile.imread(run(stack, mask=mask)), STACK * ~holes)
    assert np.array_equal(tifffile.imread(run(stack, mask=mask, page=2))[1], STACK[1] * ~holes[1])
    tifffile.imwrite(mask, holes[:2])
    with pytest.raises(UnholeError, match="mask has 2 pages, but the picture has 3"):
        run(stack, mask=mask)


def test_jobs_that_reshape_or_make_another_picture(stack):
    def extend(picture, *_):
        reshape = Reshape(left=5)
        return Edit(picture, reshape.pixels(picture), ~reshape.padded(np.ones((40, 60), bool)), reshape)

    def threshold(picture, *_):
        mask = Picture.of((picture.pixels >> 15).astype(np.uint8))
        return Edit(mask, mask.pixels, HOLE & False)

    for job, expected in ((extend, np.pad(STACK, [(0, 0), (0, 0), (5, 0)])), (threshold, STACK >> 15)):
        assert np.array_equal([np.asarray(page) for page in ImageSequence.Iterator(opened(run(stack, job)))], expected)


def test_no_change_gives_a_copy(stack):
    assert run(stack, mask=HOLE & False).read_bytes() == stack.read_bytes()


def test_what_cannot_be_done_names_the_page(stack, tmp_path):
    for options, cause in [
        ({"page": 4}, "has 3 pages, so there is no page 4"),
        ({"page": 0}, "counted from 1"),
        ({"page": None}, "several frames or pages"),
        ({"suffix": ".png"}, "PNG cannot hold 3 pages"),
    ]:
        with pytest.raises(UnholeError, match=cause):
            run(stack, **options)
    Image.new("L", (60, 40)).save(tmp_path / "b.tif", save_all=True, append_images=[Image.new("L", (90, 90))])
    with pytest.raises(UnholeError, match=r"Page 2: .*mask"):
        run(tmp_path / "b.tif")
    with pytest.raises(TooLarge, match=r"Page 2: .*90×90"):
        run(tmp_path / "b.tif", max_pixels=5000)
    Image.new("L", (60, 40)).save(tmp_path / "b.png")
    with pytest.raises(UnholeError, match="has 1 page, so there is no page 2"):
        run(tmp_path / "b.png", page=2)
