import json
from urllib.parse import unquote

import numpy as np
import pytest
from images.kit import ICC, encoded, noise
from PIL import Image
from scenes import box
from server.kit import HOLE, IMAGE, fill, png, seen
from tifffile import imwrite

import unhole
from unhole.runtime import WEIGHTS

SKETCH, AVOID = box(HOLE.shape, (46, 49), (0, 128)), box(HOLE.shape, (0, 96), (80, 128))


def test_every_option_means_what_it_does_in_the_library(client):
    files = {"sketch": png(SKETCH), "avoid": png(AVOID)}
    answer = fill(client, mask=png(~HOLE), files=files, invert_mask="true", grow=3, seed=5)
    assert np.array_equal(seen(answer.content), unhole.inpaint(IMAGE, HOLE, grow=3, seed=5, sketch=SKETCH, avoid=AVOID))
    answer = fill(client, method="telea", options='{"radius": 7}', format="tiff")
    assert answer.headers["Content-Type"] == "image/tiff"
    assert np.array_equal(seen(answer.content), unhole.inpaint(IMAGE, HOLE, "telea", radius=7))


def test_the_answer_is_the_file_that_the_library_writes(client, tmp_path):
    exif = Image.Exif()
    exif[274], exif[271] = 6, "A camera"
    (tmp_path / "a.jpg").write_bytes(encoded(np.rot90(IMAGE), "JPEG", icc_profile=ICC, exif=exif))
    imwrite(tmp_path / "a.tif", noise(IMAGE.shape, np.uint16), compression="zlib", rowsperstrip=8)
    for name in ("a.jpg", "a.tif"):
        unhole.inpaint_file(tmp_path / name, HOLE, tmp_path / f"out-{name}")
        assert fill(client, (tmp_path / name).read_bytes()).content == (tmp_path / f"out-{name}").read_bytes()


def test_methods_come_from_the_registry(client):
    assert [method["name"] for method in client.get("/api/methods").json()] == unhole.list_methods()


def test_each_listed_option_is_taken_within_its_range_only(client):
    methods = {method["name"]: method for method in client.get("/api/methods").json()}
    radius = methods["telea"]["options"][0]
    assert (radius["name"], radius["type"], methods["telea"]["seed"]) == ("radius", "integer", False)
    assert fill(client, method="telea", options=json.dumps({"radius": radius["default"]})).content == (
        fill(client, method="telea").content
    )
    for value, status in {radius["low"] - 1: 400, radius["low"]: 200, radius["high"] + 1: 400}.items():
        assert fill(client, method="telea", options=json.dumps({"radius": value})).status_code == status


def test_bad_input_gets_its_cause(client):
    cases = [
        (400, "the image: it is empty", {"image": b""}),
        (400, "not a picture", {"image": b"<html>"}),
        (400, "cut short", {"image": png(IMAGE)[:3000]}),
        (400, "the mask: it is not a picture", {"mask": b"nothing"}),
        (400, "aspect ratio", {"mask": png(HOLE[:, :50])}),
        (400, "whole picture", {"mask": png(HOLE | True)}),
        (400, "whole picture", {"grow": 10**30}),
        (400, "no method 'magic'", {"method": "magic"}),
        (400, "no method", {"method": str(WEIGHTS / "unhole-net.onnx")}),
        (400, "no option 'name'", {"options": '{"name": 1}'}),
        (400, "radius must be", {"method": "telea", "options": '{"radius": 0.5}'}),
        (400, "cannot follow a sketch", {"method": "telea", "files": {"sketch": png(SKETCH)}}),
        (400, "cannot hold 16-bit", {"image": png(IMAGE[..., 0] * np.uint16(257)), "format": "jpeg"}),
        (400, "Too many files", {"files": {f"file{n}": b"x" for n in range(9)}}),
        (422, "options", {"method": "telea", "options": '{"radius": "/a/path"}'}),
        (422, "options", {"method": "telea", "options": '{"radius": NaN}'}),
        (422, "options", {"options": "{"}),
        (422, "seed", {"seed": -1}),
        (422, "grow", {"grow": "a lot"}),
        (422, "format", {"format": "../x.png"}),
        (422, "metod", {"metod": "telea"}),
        (422, "seed", {"files": {"seed": b"\xff"}}),
    ]
    for status, cause, given in cases:
        answer = fill(client, **given)
        assert (answer.status_code, cause in answer.json()["detail"]) == (status, True), answer.text


@pytest.mark.parametrize("path", ["/api/fill", "/api/v1/inpaint"])
def test_a_body_of_the_wrong_kind_is_refused(client, path):
    kinds = ["application/json", "multipart/form-data", "multipart/form-data; boundary=x", "text/plain"]
    for kind in [*kinds, "application/x-www-form-urlencoded"]:
        for body in (b"", b"\xff\xfe{", b"[" * 100_000, b'{"image": "\\ud800", "mask": ""}', b"image=a&mask=b"):
            answer = client.post(path, content=body, headers={"Content-Type": kind})
            assert answer.status_code in (400, 422)
            assert 0 < len(answer.json()["detail"]) <= 1000


def test_a_warning_goes_to_the_client_that_caused_it(client):
    for _ in range(2):
        answer = fill(client, mask=png(HOLE & False))
        assert json.loads(answer.headers["X-Warnings"]) == ["The mask is empty, so the picture is unchanged."]
        assert answer.content == png(IMAGE)
    assert "X-Warnings" not in fill(client, method="telea").headers


def test_a_file_name_stays_text_in_the_header(client):
    for given, wanted in {"../../é 猫; x=1.PNG": "é 猫; x=1-filled.PNG", "run.html": "run-filled.png"}.items():
        kind, plain, full = fill(client, name=given, method="telea").headers["Content-Disposition"].split(";")
        assert (kind, plain.count('"')) == ("attachment", 2)
        assert unquote(full.removeprefix(" filename*=UTF-8''")) == wanted


def test_answers_agree_with_the_published_schema(client):
    """A client generated from IOPaint's schema expects JSON, and gets bytes."""
    spec = client.get("/openapi.json").json()
    answers = [
        *(fill(client, method="telea", format=name) for name in ("jpeg", "png", "tiff", "webp", "avif", "bmp")),
        fill(client, b"x"),
        fill(client, seed="x"),
        fill(client, headers={"Origin": "null"}),
        client.post("/api/v1/inpaint", json={}),
        client.post("/api/v1/model", json={"name": "lama"}),
        client.post("/api/v1/model", json={"name": "x"}),
        *(client.get(path) for path, operations in spec["paths"].items() if "get" in operations),
    ]
    assert {answer.status_code for answer in answers} == {200, 400, 403, 422}
    for answer in answers:
        operation = spec["paths"][answer.url.path][answer.request.method.lower()]
        content = operation["responses"][str(answer.status_code)]["content"]
        schema, body = content[answer.headers["Content-Type"]]["schema"], None
        if "application/json" in content:
            schema, body = (schema["items"], answer.json()[0]) if "items" in schema else (schema, answer.json())
            assert body.keys() == spec["components"]["schemas"][schema["$ref"].split("/")[-1]]["properties"].keys()
    assert list(spec["paths"]["/api/fill"]["post"]["requestBody"]["content"]) == ["multipart/form-data"]
    assert "application/json" not in spec["paths"]["/api/v1/inpaint"]["post"]["responses"]["200"]["content"]
