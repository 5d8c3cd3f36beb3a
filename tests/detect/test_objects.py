"""Click-to-select, with the real model. It is downloaded once."""

import contextlib
import io
import os
import select
import socket
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from server.kit import BEARER, TOKEN, Opened, client_of, command, png, serving

from unhole import UnholeError
from unhole.detect import models
from unhole.server.editor.store import Store
from unhole.server.settings import Settings

EXAMPLES = Path(__file__).parents[2] / "examples"
needs_extra = pytest.mark.skipif(not models.installed(), reason="the select extra is not installed")


@contextlib.contextmanager
def opened(folder, image, **given):
    settings = Settings(token=TOKEN, **given)
    with (
        contextlib.closing(Store(folder, settings)) as store,
        serving(settings, store) as address,
        client_of(address, headers=BEARER) as client,
    ):
        yield Opened(client, png(np.asarray(image)))


def enlarged(name):
    return Image.open(io.BytesIO((EXAMPLES / name).read_bytes())).resize((2560, 1708))


@needs_extra
def test_a_click_or_a_box_marks_the_rocket_from_one_embedding(tmp_path, monkeypatch):
    from huggingface_hub import snapshot_download

    from unhole.detect.objects import Selector

    try:
        snapshot_download(Settings.select_model, allow_patterns=["config.json", "*.safetensors"])
    except OSError as error:
        pytest.skip(f"the model cannot be downloaded: {error}")
    embedded, embed = [], Selector.embed
    monkeypatch.setattr(Selector, "embed", lambda self, rgb: embedded.append(rgb.shape) or embed(self, rgb))
    rocket = np.asarray(enlarged("rocket-mask.png").convert("L")) > 127
    with opened(tmp_path, enlarged("rocket.jpg")) as document:
        while not document.do("embed"):
            pass
        for points in ([(1288, 1000)], [(1350, 1640), (1220, 500)]):
            document.do("draw", kind="object", points=points, margin=8)
            marked = document.mask()
            assert (marked & rocket).sum() / (marked | rocket).sum() > 0.6
            document.do("draw", kind="object", points=points, margin=8, subtracts=True)
            assert not document.state["has_hole"]
    assert embedded == [(854, 1280, 3)]


@needs_extra
def test_a_download_that_stalls_holds_up_neither_saving_nor_the_exit(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as hub:  # it takes connections, and never answers
        address = f"http://127.0.0.1:{hub.getsockname()[1]}"
        given = {
            "HF_ENDPOINT": address,
            "HF_HOME": str(tmp_path),
            "HF_HUB_ETAG_TIMEOUT": "600",
            "NO_PROXY": "127.0.0.1",
        }
        line = "edit", "--no-browser", "--port", 0, "--folder", tmp_path
        with (
            command(*line, env=os.environ | given | {"UNHOLE_TOKEN": TOKEN}) as (process, link),
            client_of(link.partition("#")[0], headers=BEARER) as client,
        ):
            document = Opened(client)
            while not select.select([hub], [], [], 0)[0]:
                assert not document.do("embed")
            assert "still loading" in document.post("draw", kind="object", points=[(5, 5)]).text
            assert document.file()
            process.terminate()
            assert process.wait(60) == 0


@needs_extra
def test_crumbs_and_pinholes_go():
    from unhole.detect.objects import _tidied

    clean = np.full((64, 64), -5, np.float32)
    clean[10:40, 10:40], clean[18:32, 18:32] = 5, -5
    noisy = clean.copy()
    noisy[60, 60], noisy[12, 12] = 1, -1
    assert np.array_equal(_tidied(noisy) > 0, clean > 0)


@needs_extra
def test_a_folder_without_a_model_is_named(tmp_path):
    from unhole.detect.objects import Selector

    with pytest.raises(UnholeError, match=f"Cannot load {tmp_path}"):
        Selector(str(tmp_path))


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(models, "installed", lambda: False)
    with opened(tmp_path, np.zeros((20, 20), np.uint8), select_model="never loaded") as document:
        answer = document.post("embed")
        assert (answer.status_code, ".[select]" in answer.json()["detail"]) == (400, True)
