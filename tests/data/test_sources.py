import shutil
import tarfile

import numpy as np
import pytest
import tifffile
from PIL import Image
from scenes import error, photo

from unhole import UnholeError, UnholeWarning
from unhole.data.pictures import load_rgb, random_square
from unhole.data.sources import find_pictures

PHOTO = photo((40, 56))


def tree(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(PHOTO).save(root / name, "PNG")
    return root


def names(*args, **options):
    return [source.name for source in find_pictures(*args, **options)]


def test_a_tree_gives_its_pictures_in_order_and_nothing_else(tmp_path):
    tree(tmp_path, "n02/b.JPEG", "a/abbey/1.jpg", "a/._1.jpg", ".cache/x.png", "run/samples/1.jpg", "notes.xml")
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    assert names(tmp_path, but=tmp_path / "run") == ["a/abbey/1.jpg", "n02/b.JPEG"]


def test_facades_label_maps_are_left_out(tmp_path):
    with pytest.warns(UnholeWarning, match="1 PNG files.*label map"):
        assert names(tree(tmp_path, "cmp_b1.jpg", "cmp_b1.png", "other.png")) == ["cmp_b1.jpg", "other.png"]


def test_shards_are_read_in_place_and_a_cut_one_as_far_as_it_goes(tmp_path):
    tree(tmp_path / "loose", "1.png", "2.png", "3.png", "._1.png")
    (shards := tmp_path / "shards").mkdir()
    with tarfile.open(shards / "a.tar", "w") as tar:
        tar.add(tmp_path / "loose", "inner")
    found = find_pictures(shards)
    assert [source.name for source in found] == [f"a.tar/inner/{n}.png" for n in (1, 2, 3)]
    assert np.array_equal(load_rgb(found[2]), PHOTO)
    (shards / "a.tar").write_bytes((shards / "a.tar").read_bytes()[: found[2].offset + 100])
    with pytest.warns(UnholeWarning, match=r"the rest of .*a\.tar"):
        assert find_pictures(shards / "a.tar")[:2] == found[:2]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line", ["{}", "/{} 364", '"{}"', "  {}\t0 ", "ROOT/{}", ".\\{}"])
def test_a_list_is_read_as_people_and_data_sets_write_it(tmp_path, encoding, line):
    files = ["a b/café 2.jpg", "z.png"]
    lines = [line.format(name).replace("ROOT", str(tmp_path)) for name in files]
    tree(tmp_path, *files).joinpath("list.txt").write_bytes("\r\n\r\n".join(["# mine", *lines, ""]).encode(encoding))
    assert [source.read() for source in find_pictures(tmp_path / "list.txt")] == [(tmp_path / "z.png").read_bytes()] * 2


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"file,label\n", "Line 1 of"),
        ("a.txt", b"caf\xe9.jpg\n", "not UTF-8"),
        ("a.txt", b"", "no pictures"),
        ("a.tar.gz", b"", "Unpack it"),
        ("a.pdf", b"", "not a folder"),
        ("missing", None, "No such file"),
    ],
)
def test_what_cannot_be_read_is_explained(tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(UnholeError, match=message):
        find_pictures(tmp_path / name)


def test_every_way_to_store_a_picture_gives_the_same_rgb(tmp_path):
    turned = Image.Exif()
    turned[274] = 6
    Image.fromarray(np.rot90(PHOTO)).save(tmp_path / "turned.png", exif=turned)
    Image.fromarray(PHOTO).convert("RGBA").save(tmp_path / "alpha.png")
    Image.fromarray(PHOTO).convert("CMYK").save(tmp_path / "ink.tif")
    tifffile.imwrite(tmp_path / "deep.tif", PHOTO.astype(np.uint16) * 257, photometric="rgb")
    shutil.copy(tmp_path / "alpha.png", tmp_path / "misnamed.JPEG")
    for source in find_pictures(tmp_path):
        assert error(load_rgb(source), PHOTO).max() == 0, source.name
    Image.fromarray(PHOTO[..., 0].astype(np.uint16) * 257).save(tmp_path / "grey.png")
    assert np.array_equal(load_rgb(find_pictures(tmp_path / "grey.png")[0]), PHOTO[..., [0, 0, 0]])


def test_a_corrupt_file_is_named(tmp_path):
    Image.fromarray(PHOTO).save(path := tmp_path / "cut.jpg")
    path.write_bytes(path.read_bytes()[:-300])
    with pytest.warns(UnholeWarning, match=r"Skipping .*cut\.jpg"):
        assert load_rgb(find_pictures(path)[0]) is None


def test_crops_come_from_all_of_a_large_picture_at_every_scale():
    rows, cols = np.mgrid[:400, :1000]
    image, rng = np.dstack([rows // 2, cols // 4, rows * 0]).astype(np.uint8), np.random.default_rng(0)
    crops = np.array([random_square(image, 32, rng, whole=False) for _ in range(200)], int)
    spans = np.ptp(crops[..., 0], axis=(1, 2))
    assert (crops[..., 1].min(), crops[..., 1].max()) == pytest.approx((0, 250), abs=8)
    assert spans.min() <= 16 < 150 < spans.max()
    assert np.ptp(random_square(image, 32, rng, whole=True)[..., 0]) > 190
