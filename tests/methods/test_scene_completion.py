import os

import cv2
import numpy as np
import pytest
from PIL import Image
from scenes import box, disc, error, photo

import unhole
from unhole.methods.patch import library as indexing
from unhole.server.methods import known_method

SCENE = photo((110, 140), 99)
IMAGE = SCENE[4:100, 9:129]
HOLE = disc(IMAGE.shape, 16)


@pytest.fixture
def library(tmp_path, monkeypatch):
    """Decoys, and in a subfolder the same scene: wider, duller and brighter."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (folder := tmp_path / "photos" / "holiday").mkdir(parents=True)
    for seed in range(5):
        Image.fromarray(photo((90, 130), seed)).save(folder.parent / f"{seed}.bmp")
    Image.fromarray(np.uint8(0.8 * SCENE + 45)).save(folder / "same.bmp")
    return folder.parent


def completed(library, image=IMAGE, hole=HOLE, **options):
    return unhole.inpaint(image, hole, "scene-completion", library=library, **{"candidates": 2} | options)


def miss(library, **options):
    return error(completed(library, **options), IMAGE)[HOLE].mean()


def test_the_like_scene_ranks_first_and_restores_the_hole(library):
    assert miss(library, candidates=1) < 1
    assert miss(library, candidates=6) < 1 < 10 < miss(library, rank=2)


def test_a_larger_copy_is_aligned_to_the_pixel(library):
    image = photo((300, 420), 7)
    Image.fromarray(np.roll(cv2.resize(image, None, fx=2, fy=2, interpolation=0), 22, 1) // 2).save(library / "a.bmp")
    hole = disc(image.shape, 30) | box(image.shape, (0, 9), (0, 20))
    assert error(completed(library, image, hole), image)[hole].mean() < 1.5


@pytest.mark.parametrize("channels", [0, [0, 1], [0, 1, 2], [0, 1, 2, 0, 1]])
@pytest.mark.parametrize(("kind", "unit"), [("u1", 1), ("u2", 257), ("i2", 30), ("f4", 1 / 255), ("f8", 1e5)])
def test_every_type_is_filled_and_only_in_the_hole(library, kind, unit, channels):
    image = (IMAGE[..., channels] * float(unit)).astype(kind)
    result = completed(library, image, candidates=1)
    assert (result.shape, result.dtype) == (image.shape, image.dtype)
    assert np.array_equal(result[~HOLE], image[~HOLE])
    assert np.atleast_3d(error(result, image))[HOLE, 0].mean() < 8 * unit


def test_what_is_masked_or_avoided_has_no_influence(library):
    avoid = box(HOLE.shape, (0, 96), (80, 90))
    spoiled = np.where((HOLE | avoid)[..., None], 255 - IMAGE, IMAGE)
    assert np.array_equal(completed(library, spoiled, avoid=avoid)[HOLE], completed(library, avoid=avoid)[HOLE])


@pytest.mark.parametrize("shape", [(1, 2), (50, 1), (5, 5), (3, 700)])
def test_a_constant_of_any_size_is_continued(library, shape):
    hole = box(shape, (shape[0] // 2, None), (shape[1] // 2, None))
    assert (completed(library, np.full(shape, 77, np.uint8), hole) == 77).all()


def test_the_index_is_kept_outside_the_library_and_only_changed_files_are_read_again(library, monkeypatch):
    before, read, photograph = sorted(library.rglob("*")), [], indexing.photograph
    indexing.index(library)
    monkeypatch.setattr(indexing, "photograph", lambda path, longest: read.append(path) or photograph(path, longest))
    Image.fromarray(IMAGE).save(library / "3.bmp")
    indexing.index(library)
    assert read == [library / "3.bmp"]
    assert sorted(library.rglob("*")) == before


def test_a_file_that_changes_but_keeps_its_size_and_date_is_noticed(library):
    same, decoy = library / "holiday" / "same.bmp", library / "decoy.bmp"
    Image.fromarray(photo(SCENE.shape[:2], 50)).save(decoy)
    assert miss(library, candidates=1) < 1
    for path, data in ((same, decoy.read_bytes()), (decoy, same.read_bytes())):
        status = path.stat()
        path.write_bytes(data)
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert miss(library, candidates=1) < 1


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-5], lambda data: data[:-900] + bytes(900)])
def test_a_damaged_index_is_rebuilt(library, tmp_path, damage):
    _, gists = indexing.index(library)
    (store,) = (tmp_path / "cache" / "unhole" / "scenes").iterdir()
    store.write_bytes(damage(store.read_bytes()))
    assert np.array_equal(indexing.index(library)[1], gists)


def test_a_cache_that_cannot_be_written_and_a_broken_photograph_are_only_warned_of(library, tmp_path):
    (tmp_path / "cache").write_text("a file")
    (library / "broken.jpg").write_text("no picture")
    with pytest.warns(unhole.UnholeWarning) as heard:
        assert miss(library) < 1
    assert ["broken.jpg" in str(heard[0].message), "cannot be kept" in str(heard[1].message)] == [True, True]


def test_a_file_never_borrows_from_itself_or_its_copy(library, tmp_path):
    marked = np.where(HOLE[..., None], np.uint8([255, 0, 0]), IMAGE)
    for name in ("itself.png", "holiday/copy.png"):
        Image.fromarray(marked).save(library / name)
    unhole.inpaint_file(library / "itself.png", HOLE, tmp_path / "out.png", "scene-completion", library=library)
    assert error(np.asarray(Image.open(tmp_path / "out.png")), IMAGE)[HOLE].mean() < 1


def test_the_picture_itself_in_the_library_is_pointed_out(library):
    Image.fromarray(IMAGE).save(library / "itself.png")
    with pytest.warns(unhole.UnholeWarning, match="itself.png is identical"):
        completed(library)


def test_bad_libraries_and_ranks_are_refused(library, tmp_path):
    (tmp_path / "empty").mkdir()
    for message, folder, options in [
        ("needs a library", None, {}),
        ("needs a library", "", {}),
        ("not a folder", tmp_path / "absent", {}),
        ("not a folder", library / "0.bmp", {}),
        ("no photographs", tmp_path / "empty", {}),
        ("rank must be", library, {"rank": 3}),
        ("only 6", library, {"rank": 7, "candidates": 9}),
        ("candidates must be", library, {"candidates": 0}),
    ]:
        with pytest.raises(unhole.UnholeError, match=message):
            completed(folder, **options)


def test_the_server_does_not_offer_it():
    assert "scene-completion" not in unhole.list_methods()
    with pytest.raises(unhole.UnholeError, match="no method"):
        known_method("scene-completion")
