import base64
import io
import json

import numpy as np
import pytest
from images.kit import encoded
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from scenes import box
from server.kit import HOLE, IMAGE, png, seen

import unhole


def text(data):
    return base64.b64encode(data).decode()


def url(data):
    return f"data:image/png;base64,{text(data)}"


BODY = {"image": text(png(IMAGE)), "mask": text(png(HOLE))}
# All that IOPaint's page sends with them, in its spelling.
PAGE_SETTINGS = json.loads("""{
    "ldm_steps": 50, "ldm_sampler": "ddim", "zits_wireframe": true, "cv2_flag": "INPAINT_NS", "cv2_radius": 5,
    "hd_strategy": "Crop", "hd_strategy_crop_triger_size": 640, "hd_strategy_crop_margin": 128,
    "hd_trategy_resize_imit": 2048, "prompt": "", "negative_prompt": "", "use_croper": false, "croper_x": 0,
    "croper_y": 0, "croper_height": 512, "croper_width": 512, "use_extender": false, "extender_x": 0, "extender_y": 0,
    "extender_height": 512, "extender_width": 512, "sd_mask_blur": 12, "sd_strength": 1, "sd_steps": 50,
    "sd_guidance_scale": 7.5, "sd_sampler": "DPM++ 2M", "sd_seed": -1, "sd_match_histograms": false,
    "sd_lcm_lora": false, "paint_by_example_example_image": null, "p2p_image_guidance_scale": 1.5,
    "enable_controlnet": false, "controlnet_conditioning_scale": 0.4, "controlnet_method": "",
    "enable_brushnet": false, "brushnet_method": "", "brushnet_conditioning_scale": 1,
    "enable_powerpaint_v2": false, "powerpaint_task": "text-guided"
}""")


def inpaint(client, **fields):
    return client.post("/api/v1/inpaint", json=BODY | fields)


def test_a_session_of_iopaints_page(client):
    """The requests of its `api.ts`, and what its components then read."""
    config = client.get("/api/v1/server-config").json()
    for plugin in ("removeBG", "realesrgan", "interactiveSeg"):  # its settings map over one, and validate the other
        assert (config[f"{plugin}Models"], config[f"{plugin}Model"]) == ([], "")
    assert (config["plugins"], config["isDesktop"], config["disableModelSwitch"]) == ([], False, False)
    assert client.get("/api/v1/model").json() in config["modelInfos"]
    assert client.get("/api/v1/inputimage").status_code == 404  # it then shows its welcome screen

    (info := PngInfo()).add_text("parameters", "a café,\nat night\nNegative prompt: blur, text\nSteps: 20, Seed: 1")
    for file, prompts in [
        (png(IMAGE, pnginfo=info), ["a café,\nat night", "blur, text"]),
        (png(IMAGE), ["", ""]),
        (encoded(IMAGE, "JPEG"), ["", ""]),
    ]:
        answer = client.post("/api/v1/gen-info", files={"file": ("a", file)})
        assert answer.json() == dict(zip(("prompt", "negative_prompt"), prompts, strict=True))

    strokes = HOLE[..., None] * np.uint8([255, 204, 0, 187])
    strokes[:10, :10] = 127  # not above 127, so not part of the hole
    answer = inpaint(client, image=url(png(IMAGE)), mask=url(png(strokes)), **PAGE_SETTINGS)
    assert answer.headers["Content-Type"] == "image/png"
    assert np.array_equal(seen(answer.content), unhole.inpaint(IMAGE, HOLE, seed=int(answer.headers["X-Seed"])))


@pytest.mark.parametrize("rows", [(0, 40), (30, 60), (70, 96)])
def test_kritas_plug_in_gets_an_opaque_hole_at_the_edge_of_its_canvas(client, rows):
    """It sends 256 pixels round the selection, clear black past the canvas, and pastes the answer with its alpha."""
    layer, selection = np.dstack([IMAGE // 2 + 127, np.full_like(HOLE, 255, np.uint8)]), box(HOLE.shape, rows, (0, 40))
    around = [(256 - rows[0], 256 - 96 + rows[1]), (256, 256 - 128 + 40)]
    image, hole = np.pad(layer, [*around, (0, 0)]), np.pad(selection, around)
    answer = client.post("/api/v1/inpaint", json={"image": url(png(image)), "mask": url(png(hole * np.uint8(255)))})
    result = seen(answer.content)
    assert answer.headers["X-Seed"] == "42"
    assert np.array_equal(result[..., 3], image[..., 3])
    assert np.array_equal(result[~hole], image[~hole])
    assert not np.array_equal(result[hole], image[hole])
    assert result[hole].min() > 100  # none of the black


def test_soft_alpha_comes_back_as_it_went_even_with_nothing_else_to_see(client):
    for alpha in (IMAGE[..., 0], HOLE * np.uint8(200)):
        result = seen(inpaint(client, image=text(png(np.dstack([IMAGE, alpha])))).content)
        assert np.array_equal(result[..., 3], alpha)
        assert np.array_equal(result[~HOLE, :3], IMAGE[~HOLE])


def test_a_full_mask_leaves_nothing_of_the_picture(client):
    answer = inpaint(client, image=text(png(np.dstack([IMAGE, IMAGE[..., 0]]))), mask=text(png(HOLE | True)))
    assert (seen(answer.content)[..., :3] == 127).all()
    assert np.array_equal(seen(answer.content)[..., 3], IMAGE[..., 0])
    assert "whole picture" in answer.headers["X-Warnings"]


def test_a_gif_comes_back_as_one(client):
    gif = encoded(IMAGE, "GIF")
    answer = inpaint(client, image=f"data:image/gif;base64,{text(gif)}")
    before, after = (np.asarray(Image.open(io.BytesIO(data)).convert("RGB")) for data in (gif, answer.content))
    assert (answer.headers["Content-Type"], answer.content[:3]) == ("image/gif", b"GIF")
    assert np.array_equal(after[~HOLE], before[~HOLE])
    assert not np.array_equal(after[HOLE], before[HOLE])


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
