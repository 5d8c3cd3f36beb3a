import base64
import json

import numpy as np
from images.kit import encoded
from server.kit import HOLE, IMAGE, png, seen

import unhole


def text(data):
    return base64.b64encode(data).decode()


BODY = {"image": text(png(IMAGE)), "mask": text(png(HOLE))}


def inpaint(client, **fields):
    return client.post("/api/v1/inpaint", json=BODY | fields)


def test_a_request_like_that_of_iopaints_page_is_answered(client):
    strokes = HOLE[..., None] * np.uint8([255, 204, 0, 187])
    strokes[:10, :10] = 127  # not above 127, so not part of the hole
    unknown = {"hd_strategy": "Crop", "hd_strategy_crop_triger_size": 640, "paint_by_example_example_image": None}
    answer = inpaint(client, mask=f"data:image/png;base64,{text(png(strokes))}", **unknown)
    assert (answer.headers["Content-Type"], answer.headers["X-Seed"]) == ("image/png", "42")
    assert np.array_equal(seen(answer.content), unhole.inpaint(IMAGE, HOLE, seed=42))


def test_a_drawn_seed_is_reported(client):
    answer = inpaint(client, sd_seed=-1)
    assert np.array_equal(seen(answer.content), unhole.inpaint(IMAGE, HOLE, seed=int(answer.headers["X-Seed"])))


def test_the_format_stays_and_no_content_type_is_needed(client):
    body = BODY | {"image": f"data:application/octet-stream;base64,{text(encoded(IMAGE, 'JPEG'))}"}
    answer = client.post("/api/v1/inpaint", content=json.dumps(body))
    assert (answer.headers["Content-Type"], answer.content[:2]) == ("image/jpeg", b"\xff\xd8")


def test_the_model_is_the_servers_state(client):
    assert client.get("/api/v1/model").json()["name"] == "auto"
    chosen = client.post("/api/v1/model", json={"name": "mat"}).json()
    assert (chosen["name"], chosen["path"], chosen["model_type"]) == ("mat", "auto", "inpaint")
    client.post("/api/v1/model", json={"name": "cv2"})
    assert client.post("/api/v1/model", json={"name": "some/network.onnx"}).status_code == 400
    assert np.array_equal(seen(inpaint(client, cv2_radius=6).content), unhole.inpaint(IMAGE, HOLE, "telea", radius=6))
    assert [
        model["name"] for model in client.get("/api/v1/server-config").json()["modelInfos"]
    ] == unhole.list_methods()


def test_errors_have_iopaints_shape(client):
    answer = inpaint(client, mask=text(png(HOLE[::2, ::2])))
    assert (answer.status_code, answer.json().keys()) == (400, {"error", "detail", "body", "errors"})
    assert answer.json()["detail"] == "Image size((96, 128)) and mask size((48, 64)) not match."
    for image, cause in {"a": "not base64", "é": "not base64", "abcd": "not a picture", "": "empty"}.items():
        answer = inpaint(client, image=image)
        assert (answer.status_code, cause in answer.json()["errors"]) == (400, True)
    answer = inpaint(client, mask=None)
    assert (answer.status_code, answer.json()["detail"][0]["loc"]) == (422, ["body", "mask"])
