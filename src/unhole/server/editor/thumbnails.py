"""Small pictures, for the strip, the list of earlier work and Try again."""

import io
import threading

import numpy as np
from PIL import Image

from unhole.images.colours import Colours
from unhole.server.editor.document import Document

SIDE = 256
MEDIA_TYPE = "image/webp"
_one_at_a_time = threading.Lock()  # or memory would have no bound


def of_pixels(pixels: np.ndarray, colours: Colours) -> bytes:
    every = max(1, max(pixels.shape[:2]) // (3 * SIDE))
    return _encoded(colours.to_screen(colours.to_bytes(pixels[::every, ::every])))


def of_document(document: Document, max_pixels: int) -> bytes:
    """As it is now, without bringing it into the editor's memory. Of edited pictures, one is kept on disk too."""
    position = document.history.facts.position
    if document.thumbnail and document.thumbnail[0] == position:
        return document.thumbnail[1]
    with document.lock:
        position, working = document.history.facts.position, document.loaded
        file = document.folder / f"thumbnail-{position}.webp"
        if file.exists():
            data = file.read_bytes()
        elif working:
            data = _encoded(working.overview(SIDE))
        else:
            with _one_at_a_time:
                picture = document.replayed(max_pixels).edited if position else document.decoded(max_pixels)
                data = of_pixels(picture.pixels, Colours(picture))
            document.history.close()
        if position and not file.exists():
            for old in document.folder.glob("thumbnail-*"):
                old.unlink()
            file.write_bytes(data)
    document.thumbnail = position, data
    return data


def _encoded(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.thumbnail((SIDE, SIDE))
    image.save(file, "WEBP", quality=85, method=0)
    return file.getvalue()
