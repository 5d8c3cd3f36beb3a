"""No result takes the place of what the job reads, whatever the names say."""

import os

import pytest
from batch.kit import HOLE

from unhole import UnholeError
from unhole.batch.places import Place


def contents(root):
    return {path: path.is_file() and path.read_bytes() for path in root.rglob("*")}


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("out/sub", "in/sub"),
        ("out/sub", "in"),
        ("out/sub", "in/.kept"),
        ("out/sub", "masks/sub"),
        ("out/sub", "elsewhere"),  # which the input links to as well
        ("out", "in"),
        ("out", "masks"),
        ("in/linked.png", "out/a.png"),
        ("in/more", "out/sub"),
        ("avoid.png", "out/a.png"),
        ("out/unhole-report.jsonl", "in/a.png"),
    ],
)
def test_a_link_cannot_lead_a_result_onto_an_original(archive, inline, link, target):
    archive.add("a.png", "sub/a.png", ".kept/a.png")
    archive.mask = archive.root / "masks"
    for name in ("masks/a.png", "masks/sub/a.png", "masks/linked.png", "elsewhere/a.png"):
        archive.put(name, HOLE)
    if target.startswith("out"):
        archive.put("out/a.png" if target.endswith(".png") else "out/sub/a.png", HOLE)
    (archive.source / "far").symlink_to(archive.root / "elsewhere")
    (archive.root / link).parent.mkdir(exist_ok=True)
    (archive.root / link).symlink_to(archive.root / target)
    before = contents(archive.root)
    with pytest.raises(UnholeError, match="Give another"):
        archive.fill(overwrite=True, avoid=archive.root / link if link == "avoid.png" else None)
    assert contents(archive.root) == before


def test_results_may_lie_round_the_input_but_not_in_it(archive, inline):
    archive.add("a.png")
    archive.out = archive.root
    assert archive.fill().done == 1
    archive.add("in/a.png")
    with pytest.raises(UnholeError, match="among the originals"):
        archive.fill(overwrite=True)


def test_a_result_cannot_replace_the_mask_that_serves_all(archive, inline):
    archive.add("mask.png")
    archive.out = archive.root
    with pytest.raises(UnholeError, match="would replace"):
        archive.fill(overwrite=True)


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_link_to_an_original_is_replaced_and_the_original_stays(archive, inline, link):
    archive.add("a.png")
    archive.out.mkdir()
    link(archive.source / "a.png", archive.out / "a.png")
    before = contents(archive.source)
    assert archive.fill(overwrite=True).done == 1
    assert (contents(archive.source), archive.results()) == (before, {"a.png": archive.alone("a.png")})


def test_results_may_be_linked_to_another_disk(archive, inline):
    archive.add("sub/a.png")
    for name in ("out", "disk"):
        (archive.root / name).mkdir()
    (archive.out / "sub").symlink_to(archive.root / "disk")
    archive.fill()
    assert (archive.root / "disk/a.png").read_bytes() == archive.alone("sub/a.png")


def test_another_spelling_of_the_input_is_still_the_input(archive, inline, monkeypatch):
    """On a disk that ignores case, `realpath` leaves IN and in apart. So it does here, with a link in place of case."""
    archive.add("a.png")
    (archive.root / "IN").symlink_to(archive.source)
    archive.out = archive.root / "IN"
    monkeypatch.setattr(os.path, "realpath", lambda path, **_: os.fspath(path))
    assert Place.of(archive.out).address != Place.of(archive.source).address
    with pytest.raises(UnholeError, match="place of the pictures"):
        archive.fill(overwrite=True)
