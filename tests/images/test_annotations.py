import base64
import io
import json

import numpy as np
import pytest
from images.kit import encoded
from PIL import Image
from scenes import box, disc, photo

import unhole
from unhole import UnholeError, UnholeWarning
from unhole.images import decode_mask, masks, read_mask

SHAPE = 60, 80
CAR, DOG = box(SHAPE, (10, 21), (20, 41)), box(SHAPE, (40, 50), (5, 15))
CORNERS = [[20, 10], [40, 10], [40, 20], [20, 20]]


def shape(kind, points, label="car", **more):
    return {"label": label, "points": points, "shape_type": kind, **more}


def labelme(*shapes):
    return {"version": "5.4.1", "shapes": shapes, "imagePath": "a.png", "imageHeight": 60, "imageWidth": 80}


def coco(*regions, names=("a.png",), size=SHAPE):
    return {
        "images": [{"id": n, "file_name": name, "height": size[0], "width": size[1]} for n, name in enumerate(names)],
        "categories": [{"id": 3, "name": "car"}, {"id": 18, "name": "dog"}],
        "annotations": [{"image_id": 0, "category_id": 3} | region for region in regions],
    }


def read(tree, size=SHAPE, encoding="utf-8", **options):
    text = tree if isinstance(tree, str) else json.dumps(tree, ensure_ascii=False)
    return read_mask(decode_mask(io.BytesIO(text.encode(encoding)), "a.json"), size, **options)


BITMAP = base64.b64encode(encoded(np.ones((11, 21), np.uint8), "PNG")).decode()
RUNS = [20 * 60 + 10, *[11, 49] * 20, 11, 39 + 39 * 60]


@pytest.mark.parametrize(
    "tree",
    [
        labelme(shape("polygon", CORNERS)),
        labelme(shape(None, CORNERS)),
        labelme(shape("rectangle", [[40.2, 10.4], [20.1, 20.3]])),
        labelme(shape("rectangle", CORNERS)),
        labelme(shape("mask", [[20, 10], [40, 20]], mask=BITMAP)),
        labelme(shape("rectangle", [[20, 10], [60, 20]]), shape("rectangle", [[41, 0], [79, 59]], "_background_")),
        coco({"segmentation": [np.ravel(CORNERS).tolist()]}),
        coco({"segmentation": [], "bbox": [20, 10, 21, 11]}),
        coco({"segmentation": {"size": SHAPE, "counts": RUNS}}),
        coco(
            {"segmentation": {"size": SHAPE, "counts": "jU1;a1000000000000000000000000000000000000000jX2"}}
        ),  # as pycocotools writes it
    ],
)
def test_each_kind_of_region_is_drawn(tree):
    assert np.array_equal(read(tree), CAR)


def test_circles_points_and_lines_are_as_wide_as_labelme_exports_them():
    for region, radius in (shape("circle", [[40, 30], [40, 45]]), 15), (shape("point", [[40, 30]]), 5):
        drawn = read(labelme(region))
        assert drawn[disc(SHAPE, radius)].all()
        assert not drawn[~disc(SHAPE, radius + 1)].any()
    assert read(labelme(shape("linestrip", [[0, 30], [40, 30], [79, 30]]))).sum(0).tolist() == [10] * 80


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_labels_are_chosen_by_name(encoding):
    both = labelme(shape("polygon", CORNERS), shape("rectangle", [[5, 40], [14, 49]], "犬"))
    assert np.array_equal(read(both, encoding=encoding), CAR | DOG)
    assert np.array_equal(read(both, encoding=encoding, labels="犬"), DOG)
    assert np.array_equal(read(both, encoding=encoding, labels=["car"], invert=True), ~CAR)


def test_a_label_that_is_not_there_is_named():
    with pytest.warns(UnholeWarning, match="Did you mean 'car'"):
        assert not read(labelme(shape("polygon", CORNERS)), labels="cars").any()
    with pytest.raises(UnholeError, match="It has: 'car', 'dog'"):
        read(coco(), labels="person")


def test_it_is_scaled_like_any_mask():
    assert np.array_equal(read(labelme(shape("polygon", CORNERS)), (120, 160)), CAR.repeat(2, 0).repeat(2, 1))


def test_a_picture_gets_its_own_part_of_a_coco_file(tmp_path):
    dog = {"image_id": 1, "category_id": 18, "bbox": [5, 40, 10, 10]}
    tree = coco({"bbox": [20, 10, 21, 11]}, dog, dog | {"image_id": 0}, names=["day\\a.png", "night/a.jpg", "b.png"])
    (path := tmp_path / "all.json").write_text(json.dumps(tree))
    for name in ("day/a.png", "night/a.png", "c.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.fromarray(photo(SHAPE)).save(tmp_path / name)
    assert np.array_equal(unhole.find_mask(tmp_path / "day/a.png", mask=path), CAR | DOG)
    assert np.array_equal(
        unhole.find_mask(tmp_path / "night/a.png", mask=path, grow=1), unhole.find_mask(photo(SHAPE), mask=DOG, grow=1)
    )
    unhole.inpaint_file(tmp_path / "day/a.png", path, tmp_path / "out.png", label="car")
    with Image.open(tmp_path / "out.png") as result:
        assert np.array_equal(np.asarray(result), unhole.inpaint(photo(SHAPE), CAR))
    with pytest.raises(UnholeError, match=r"does not list the picture c\.png"):
        unhole.find_mask(tmp_path / "c.png", mask=path)
    with pytest.raises(UnholeError, match="lists 3 pictures"):
        unhole.inpaint(photo(SHAPE), path)


@pytest.mark.parametrize(
    ("tree", "cause"),
    [
        ('{"shapes": [', "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ([], "neither LabelMe's"),
        ({"shapes": []}, "'imageHeight' is missing"),
        ({"shapes": 5, "imageHeight": 60, "imageWidth": 80}, "not as LabelMe"),
        (labelme(shape("spline", CORNERS)), "unknown type 'spline'"),
        (labelme(shape("circle", [[0, 0], [1e12, 0]])), "far outside"),
        (labelme(shape("polygon", [[0, 0], [float("nan"), 0], [3, 3]])), "far outside"),
        (coco({"segmentation": {"size": SHAPE, "counts": [5, 10**12]}}), "do not fit"),
        (coco({"segmentation": {"size": SHAPE, "counts": "o" * 99}}), "damaged"),
        (coco(size=(60_000, 80_000)), "over the limit"),
        (coco(size=(80, 60)), "on its side"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_bad_file_is_explained(tree, cause):
    with pytest.raises(UnholeError, match=cause):
        read(tree)


def test_a_file_over_the_limit_is_refused_unread(monkeypatch):
    monkeypatch.setattr(masks, "JSON_BYTES", 100)
    with pytest.raises(UnholeError, match=r"over the limit .* for JSON"):
        read(labelme(shape("polygon", CORNERS)))
