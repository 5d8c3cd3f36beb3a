import errno
import os
import stat
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
from images import kit
from images.kit import box, encoded, refill, scene
from PIL import Image

from unhole import UnholeError, UnholeWarning
from unhole.images import check_destination, read_picture, write_picture
from unhole.images.formats import result_format, result_suffix

SUFFIXES = (*kit.WITH_METADATA, ".bmp")


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """One small picture with metadata in each format."""
    source = tmp_path_factory.mktemp("files") / "a.jpg"
    extras = {"exif": kit.camera_exif(6), "xmp": kit.xmp(), "icc_profile": kit.ICC, "comment": "Hello"}
    resources = (0xED, b"Photoshop 3.0\0" + kit.resource(0x404, kit.dataset(120, b"A caption")))
    source.write_bytes(kit.with_segments(encoded(scene(64, 96), "JPEG", progressive=True, **extras), resources))
    files = {suffix: refill(source, suffix)[0] for suffix in kit.WITH_METADATA}
    scene_path = source.with_suffix(".bmp")
    Image.fromarray(scene(64, 96)).quantize(20).save(scene_path)
    return files | {".bmp": scene_path}


@pytest.fixture
def job(files):
    picture = read_picture(files[".png"])
    return picture, picture.pixels, box(picture.pixels.shape)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_no_change_gives_a_copy_whatever_the_source_is_called(files, save, suffix):
    data = files[suffix].read_bytes()
    source = save("misnamed.gif", data)
    shape = read_picture(source).pixels.shape[:2]
    assert refill(source, suffix.upper(), hole=np.zeros(shape, bool))[0].read_bytes() == data


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_truncated_file_is_refused(files, save, suffix):
    data = files[suffix].read_bytes()
    for length in (*range(1, len(data) - 5, len(data) // 40), len(data) - 5):
        with pytest.raises(UnholeError, match=r"Cannot read .*cut\.img"):
            read_picture(save("cut.img", data[:length]))


@pytest.mark.parametrize(("data", "cause"), [(b"", "empty"), (b"BM is not a picture, but text", "not a picture")])
def test_what_is_not_a_picture_is_named(save, data, cause):
    with pytest.raises(UnholeError, match=rf"a\.png: it is {cause}"):
        read_picture(save("a.png", data))


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    for path in (tmp_path / "gone.png", tmp_path):
        with pytest.raises(UnholeError, match=path.name):
            read_picture(path)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_limit_is_ours_and_not_pillows(files, save, suffix, monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    assert read_picture(refill(save("a" + suffix, files[suffix].read_bytes()))[0], max_pixels=6144).bits == 8
    with pytest.raises(UnholeError, match=r"(96×64|64×96) pixels, over the limit of 6,143"):
        read_picture(files[suffix], max_pixels=6143)


def test_size_is_judged_from_the_header(save):
    header = kit.chunk(b"IHDR", struct.pack(">IIBBxxx", 30_000, 20_000, 8, 2))
    with pytest.raises(UnholeError, match="30000×20000 pixels, over the limit of 500,000,000"):
        read_picture(save("a.png", b"\x89PNG\r\n\x1a\n" + header))


def test_a_bad_destination_is_refused_early(tmp_path, save):
    (tmp_path / "folder.png").mkdir()
    save("taken.png", b"mine")
    causes = {"taken.png": "--overwrite", "folder.png": "a folder", "a.psd": r"\.jpg", "no/a.png": "does not exist"}
    for name, cause in causes.items():
        with pytest.raises(UnholeError, match=f"Cannot write .*{Path(name).name}: .*{cause}"):
            check_destination(None, tmp_path / name, overwrite=False)


@pytest.mark.parametrize("links", [True, False])
def test_a_file_that_appears_meanwhile_is_not_overwritten(job, tmp_path, monkeypatch, links):
    def refuse(*_):
        raise PermissionError

    if not links:
        monkeypatch.setattr(Path, "hardlink_to", refuse)
    write_picture(*job, tmp_path / "free.png")
    monkeypatch.setattr(os, "fsync", lambda _: (tmp_path / "a.png").write_bytes(b"mine"))
    with pytest.raises(UnholeError, match="exists already"):
        write_picture(*job, tmp_path / "a.png")
    assert (tmp_path / "a.png").read_bytes() == b"mine"
    assert np.array_equal(read_picture(tmp_path / "free.png").pixels, job[1])
    assert len(list(tmp_path.iterdir())) == 2


def test_a_full_disk_leaves_the_old_file_and_nothing_else(job, save, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    old = save("a.png", b"mine")
    with pytest.raises(UnholeError, match=r"a\.png: No space left"):
        write_picture(*job, old, overwrite=True)
    assert [path.read_bytes() for path in old.parent.iterdir()] == [b"mine"]


@pytest.mark.skipif(os.name != "posix", reason="needs Unix permissions and links")
def test_the_source_can_be_replaced_and_keeps_its_permissions_and_links(files, save, tmp_path):
    source = save("a.tif", files[".tif"].read_bytes())
    usual = source.stat().st_mode
    source.chmod(0o640)
    (tmp_path / "link.tif").symlink_to(source)
    picture = read_picture(source)
    filled = np.zeros_like(picture.pixels)
    write_picture(picture, filled, np.ones(filled.shape[:2], bool), tmp_path / "link.tif", overwrite=True)
    assert not read_picture(source).pixels.any()
    assert stat.S_IMODE(source.stat().st_mode) == 0o640
    assert refill(source)[0].stat().st_mode == usual


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
def test_threads_can_share_a_picture(files, tmp_path, suffix):
    picture = read_picture(files[suffix])

    def work(index):
        filled, hole = read_picture(files[suffix]).pixels.copy(), box(picture.pixels.shape, 8 * (index % 4))
        filled[hole] = 0
        write_picture(picture, filled, hole, tmp_path / f"{index}{suffix}")
        return (tmp_path / f"{index}{suffix}").read_bytes()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4, 20))) == [work(index) for index in range(4)] * 4


def test_heic_without_its_extra_is_read_and_saved_as_jpeg(files, save, tmp_path, monkeypatch):
    deep = save("deep.avif", imagecodecs.avif_encode(scene().astype(np.uint16) << 2, 90, bitspersample=10))
    deep, expected = refill(deep, ".heic")[0], read_picture(files[".heic"]).pixels
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    monkeypatch.delitem(sys.modules, "unhole.images.formats.heic")
    assert np.array_equal(read_picture(files[".heic"]).pixels, expected)
    assert (result_format("HEIC").name, result_suffix(".HEIC"), result_suffix(".PNG")) == ("JPEG", ".jpg", ".PNG")
    with pytest.warns(UnholeWarning, match="10 bits were rounded"):
        result, filled, _ = refill(deep, ".jpg")
    assert abs(read_picture(result).pixels - filled / 257).mean() < 2.5
    with pytest.raises(UnholeError, match=r'use \.jpg.*pip install "\.\[heif\]"'):
        check_destination(None, tmp_path / "a.heic", overwrite=False)


def test_importing_loads_no_codec():
    code = "import sys, unhole.images; print(*{'PIL', 'cv2', 'imagecodecs', 'numba', 'tifffile'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""
