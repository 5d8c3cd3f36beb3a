"""Servers, clients and files that the tests of the server share."""

import contextlib
import io
import re
import subprocess
import sys
import threading

import httpx2
import numpy as np
from PIL import Image
from scenes import disc, photo

from unhole import images
from unhole.server import running
from unhole.server.app import create_app

TOKEN = "a-token-for-the-tests"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
IMAGE, HOLE = photo((96, 128)), disc((96, 128), 14)


def png(array, **options):
    out = io.BytesIO()
    Image.fromarray(array).save(out, "PNG", **options)
    return out.getvalue()


def decoded(data):
    return images.decode_picture(io.BytesIO(data), "the answer")


def seen(data):
    """The pixels of a file, as Pillow reads them."""
    return np.asarray(Image.open(io.BytesIO(data)))


def client_of(address, **options):
    return httpx2.Client(base_url=address, timeout=120, trust_env=False, **options)


def fill(client, image=None, mask=None, *, name="in.png", files=None, headers=None, **fields):
    given = {"image": (name, png(IMAGE) if image is None else image), "mask": png(HOLE) if mask is None else mask}
    return client.post("/api/fill", files=given | (files or {}), data=fields, headers=headers)


@contextlib.contextmanager
def serving(settings, store=None):
    """A real server on a thread of this process. It listens on loopback, whatever the settings say."""
    with running.listen("127.0.0.1", 0) as listener:
        server = running.server(create_app(settings, store), "error")
        thread = threading.Thread(target=server.run, args=([listener],))
        address = running.address(listener)
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()


@contextlib.contextmanager
def command(*arguments, **options):
    """The `unhole` command, and the link in the first line that it prints."""
    line = [sys.executable, "-m", "unhole", *map(str, arguments)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options) as process:
        try:
            yield process, re.search(r"http://\S+/(#\S+|docs)?", process.stdout.readline())[0]
        finally:
            process.kill()


class Opened:
    """A document, driven as the page drives it."""

    def __init__(self, client, data=None, name="in.png", key=None):
        self.client = client
        if key is None:
            answer = client.post("/api/documents", files={"file": (name, png(IMAGE) if data is None else data)})
            key = answer.raise_for_status().json()["id"]
        self.id, self.path = key, f"/api/documents/{key}"

    @property
    def state(self):
        return self.client.get(self.path).raise_for_status().json()

    def post(self, action, **body):
        return self.client.post(f"{self.path}/{action}", json=body)

    def do(self, action, **body):
        return self.post(action, **body).raise_for_status().json()

    def stroke(self, *points, size=20, **more):
        return self.do("draw", kind="stroke", points=points, size=size, **more)

    def rectangle(self, rows, cols, **more):
        return self.do("draw", kind="rectangle", points=list(zip(cols, rows, strict=True)), **more)

    def load_mask(self, data):
        return self.client.post(f"{self.path}/import", files={"file": ("mask.png", data)})

    def file(self, **how):
        return self.post("file", **how).raise_for_status().content

    def pixels(self):
        return decoded(self.file()).pixels

    def mask(self):
        return seen(self.file(what="mask"))

    def view(self, view="picture", level=0, x=0, y=0, width=128, height=96):
        place = {"level": level, "x": x, "y": y, "width": width, "height": height}
        return self.client.get(f"{self.path}/views/{view}", params=place)
