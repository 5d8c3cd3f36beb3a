import pytest

from unhole.batch.listing import Layout
from unhole.batch.places import Place


def listed(root, names, masks="masks", destination="out", **options):
    """For each result, its picture and mask; or for each file that has none, its status."""
    for name in names.split():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    layout = Layout(Place.of(root / "in"), masks and Place.of(root / masks), Place.of(root / destination), **options)
    return {
        item.name if item.verdict else item.output: item.verdict[0] if item.verdict else (item.name, item.mask)
        for item in layout.items()
    }


@pytest.mark.parametrize("mask", ["a.png", "a.JPG", "a_mask.png", "a_MASK.tif", "a_mask001.png", "a.jpg.png"])
def test_a_mask_is_known_by_its_name(tmp_path, mask):
    found = listed(tmp_path, f"in/sub/a.jpg masks/sub/{mask} masks/sub/ab.png masks/a.png")
    assert found == {"sub/a.jpg": ("sub/a.jpg", f"sub/{mask}")}


def test_lamas_layout_has_masks_beside_pictures_and_several_for_one(tmp_path):
    assert listed(tmp_path, "in/a.png in/a_mask.png in/b.jpg in/b_mask000.png in/b_mask001.png", "in") == {
        "a.png": ("a.png", "a_mask.png"),
        "b_mask000.jpg": ("b.jpg", "b_mask000.png"),
        "b_mask001.jpg": ("b.jpg", "b_mask001.png"),
    }


def test_a_missing_or_doubtful_mask_is_never_guessed(tmp_path):
    names = "in/a.jpg in/b.jpg in/ski.jpg in/ski_mask.jpg masks/b.png masks/b_mask.png masks/ski_mask.png"
    assert listed(tmp_path, names) == {
        "a.jpg": "failed",
        "b.jpg": "failed",
        "ski.jpg": "failed",
        "ski_mask.jpg": ("ski_mask.jpg", "ski_mask.png"),
    }


def test_a_json_file_is_a_mask_only_where_no_picture_is(tmp_path):
    names = "in/a.jpg in/b.jpg masks/a.png masks/a.json masks/a.jpg.json masks/b.json"
    assert listed(tmp_path, names) == {"a.jpg": ("a.jpg", "a.png"), "b.jpg": ("b.jpg", "b.json")}


def test_pictures_of_one_stem_get_masks_of_their_own(tmp_path):
    made = listed(tmp_path, "in/a.jpg in/a.png in/b.tif", None, makes_masks=True)
    assert made == {"a.jpg.png": ("a.jpg", None), "a.png.png": ("a.png", None), "b.png": ("b.tif", None)}
    paired = listed(tmp_path, " ".join(f"masks/{name}" for name in made))
    assert paired == {name: (name, mask) for mask, (name, _) in made.items()}


@pytest.mark.parametrize(("masks", "mask"), [("in/masks", "a.png"), ("in/mask.png", "")])
def test_results_masks_and_hidden_files_inside_the_input_are_not_read(tmp_path, masks, mask):
    names = f"in/a.png in/out/a.png in/._a.png in/.cache/b.png in/notes.txt {masks}{mask and '/' + mask}"
    assert listed(tmp_path, names, masks, "in/out") == {"a.png": ("a.png", mask), "notes.txt": "ignored"}


def test_links_are_followed_but_not_round_a_loop(tmp_path):
    for folder in ("in", "other"):
        (tmp_path / folder).mkdir()
    (tmp_path / "in/linked").symlink_to(tmp_path / "other")
    (tmp_path / "other/back").symlink_to(tmp_path / "in")
    assert list(listed(tmp_path, "other/a.png", None)) == ["linked/a.png"]
