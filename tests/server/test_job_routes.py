"""Every job over HTTP gives the file that its own call writes."""

import io
import json

import numpy as np
import pytest
import tifffile
from images.kit import encoded
from scenes import box
from server.kit import HOLE, IMAGE, png, seen

import unhole
from unhole.jobs.catalogue import JOBS
from unhole.runtime import WEIGHTS

STAMP, AVOID = box(HOLE.shape, (10, 20), (10, 120)), box(HOLE.shape, (60, 96), (0, 30))
STAMPED = np.where(STAMP[..., None], np.uint8([255, 0, 255]), IMAGE)
FOUND = {"find": ["color:magenta"], "boxes": [[70, 50, 9, 8], [100, 70, 5, 6]], "within": [0, 0, 60, 96], "grow": 1}


def post(client, job, image=None, files=None, name="in.png", **fields):
    return client.post(f"/api/{job}", files={"image": (name, image or png(STAMPED))} | (files or {}), data=fields)


@pytest.mark.parametrize(
    ("job", "call", "name", "options"),
    [
        ("fill", "inpaint_file", "in-filled.jpg", FOUND | {"method": "telea", "wrap": "x"}),
        ("mask", "mask_file", "in-mask.png", FOUND),
        ("restore", "restore_file", "in-restored.jpg", {"find": "color:magenta", "denoise": False, "seed": 3}),
        ("colorize", "colorize_file", "in-colorized.jpg", {}),
        ("extend", "extend_file", "in-extended.jpg", {"aspect": "16:9", "method": "telea"}),
    ],
)
@pytest.mark.filterwarnings("ignore::unhole.UnholeWarning")
def test_the_answer_is_the_file_of_the_jobs_own_call(client, tmp_path, job, call, name, options):
    (source := tmp_path / "in.jpg").write_bytes(encoded(STAMPED[..., 1] if job == "colorize" else STAMPED, "JPEG"))
    getattr(unhole, call)(
        source=source, destination=tmp_path / name, avoid=AVOID, **options, **{"mask": None} if job == "fill" else {}
    )
    fields = {field: json.dumps(value) if isinstance(value, list) else value for field, value in options.items()}
    answer = post(client, job, source.read_bytes(), {"avoid": png(AVOID)}, "in.jpg", **fields)
    assert answer.content == (tmp_path / name).read_bytes() != source.read_bytes()
    assert f'filename="{name}"' in answer.headers["Content-Disposition"]


def test_lists_may_be_repeated_fields_and_boxes_may_be_written_as_in_the_command(client):
    wanted = unhole.find_mask(STAMPED, **FOUND)
    for boxes in (["70,50,9,8", "100, 70, 5, 6"], ["[70,50,9,8]", "[100,70,5,6]"], "70,50,9,8,100,70,5,6"):
        answer = post(client, "mask", find=["color:magenta", "color:#ff00ff"], boxes=boxes, within="0,0,60,96", grow=1)
        assert np.array_equal(seen(answer.content), wanted)


def test_every_parameter_that_names_no_path_is_a_field(client):
    spec = client.get("/openapi.json").json()
    for name, job in JOBS.items():
        fields = spec["components"]["schemas"][f"{name.title()}Form"]["properties"]
        assert job.parameters().keys() - fields.keys() == ({"model"} if name == "colorize" else set())


def test_no_field_names_a_path(client, tmp_path):
    (path := tmp_path / "mask.png").write_bytes(png(HOLE))
    network = WEIGHTS / "scratch-net.onnx"
    for job, fields, status in [
        ("fill", {"find": f"scratches:{network}"}, 400),
        ("mask", {"find": json.dumps(["color:red", f"text:{WEIGHTS / 'stroke-net.onnx'}"])}, 400),
        ("restore", {"find": f"scratches:{network}"}, 400),
        ("extend", {"left": 8, "method": str(WEIGHTS / "unhole-net.onnx")}, 400),
        ("colorize", {"model": str(WEIGHTS / "colour-net.onnx")}, 422),
        ("fill", {"mask": str(path)}, 422),
        ("fill", {"boxes": "1,1,4,4", "avoid": str(path)}, 422),
        ("fill", {"boxes": "1,1,4,4", "library": str(tmp_path)}, 422),
    ]:
        assert post(client, job, **fields).status_code == status, fields


def test_bad_input_gets_its_cause(client):
    for job, fields, status, cause in [
        ("fill", {}, 400, "Nothing is marked"),
        ("fill", {"boxes": "1,2,3"}, 422, "four whole numbers"),
        ("fill", {"boxes": "[[1,2,3],[4,5,6,7,8]]"}, 422, "four whole numbers"),
        ("fill", {"boxes": "1,2,3,4.5"}, 422, "boxes"),
        ("fill", {"boxes": "[" * 100_000}, 422, "boxes"),
        ("fill", {"boxes": "500,2,3,4"}, 400, "outside the picture"),
        ("fill", {"boxes": "1,2,3,4", "wrap": "y"}, 422, "wrap"),
        ("mask", {"find": "color:red", "within": "1,2,3,4,5,6,7,8"}, 422, "one box"),
        ("mask", {"find": "unicorns"}, 400, "Cannot find"),
        ("mask", {"find": ["color:red"] * 17}, 400, "At most 16"),
        ("mask", {"files": {"find": b"text"}}, 422, "find"),
        ("extend", {}, 400, "Say how far"),
        ("extend", {"left": 10**9}, 400, "over the limit"),
        ("extend", {"aspect": "wide"}, 400, "aspect ratio"),
        ("colorize", {"files": {"mask": png(HOLE)}}, 422, "mask"),
        ("restore", {"page": 2}, 400, "no page 2"),
    ]:
        answer = post(client, job, **fields)
        assert (answer.status_code, cause in answer.json()["detail"]) == (status, True), answer.text


def test_a_mask_may_be_json_with_labels(client, tmp_path):
    shapes = [
        {"label": label, "shape_type": "rectangle", "points": [[left, 30], [left + 20, 50]]}
        for label, left in (("cat", 10), ("dog", 70))
    ]
    (path := tmp_path / "in.json").write_text(json.dumps({"shapes": shapes, "imageHeight": 96, "imageWidth": 128}))
    answer = post(client, "fill", files={"mask": path.read_bytes()}, label="dog", method="telea")
    assert np.array_equal(seen(answer.content), unhole.inpaint(STAMPED, path, "telea", label="dog"))
    assert np.array_equal(seen(answer.content)[:, :60], STAMPED[:, :60])


def test_every_page_is_filled_or_one(client):
    tifffile.imwrite(stack := io.BytesIO(), pages := np.stack([IMAGE, STAMPED]), photometric="rgb", metadata=None)
    filled = [unhole.inpaint(page, HOLE, "telea") for page in pages]
    for fields, wanted in (({}, filled), ({"page": 2}, [IMAGE, filled[1]])):
        answer = post(client, "fill", stack.getvalue(), {"mask": png(HOLE)}, method="telea", **fields)
        assert np.array_equal(tifffile.imread(io.BytesIO(answer.content), key=[0, 1]), wanted)
    masks = tifffile.imread(
        io.BytesIO(post(client, "mask", stack.getvalue(), find="color:magenta").content), key=[0, 1]
    )
    assert np.array_equal(masks, [STAMP & False, STAMP])
