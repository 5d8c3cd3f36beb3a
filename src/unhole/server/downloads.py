"""Answer with a picture file."""

import contextlib
import json
import mimetypes
import re
from collections.abc import AsyncIterator
from enum import StrEnum
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import numpy as np
from fastapi.responses import StreamingResponse

from unhole import images
from unhole.errors import UnholeError
from unhole.images.formats import FORMATS, SUFFIXES, Format, result_format
from unhole.server.work import heard

CHUNK = 2**20
BY_NAME = {kind.name.lower(): kind for kind in FORMATS}
if TYPE_CHECKING:
    FormatName = str
else:
    FormatName = StrEnum("FormatName", list(BY_NAME))


def documented(**headers: str) -> dict[int | str, dict[str, Any]]:
    """The `responses` of a route that answers with `download`."""
    headers["X-Warnings"] = "If there are any: a JSON list of sentences, such as that the mask was empty."
    file = {"schema": {"type": "string", "format": "binary"}}
    return {
        200: {
            "description": "The result: the file itself, not JSON.",
            "content": {kind.media_type: file for kind in FORMATS},
            "headers": {name: {"description": text, "schema": {"type": "string"}} for name, text in headers.items()},
        }
    }


def plain_name(given: str | None) -> str:
    """A client's name for a file, without folders and control characters."""
    name = re.split(r"[/\\]", given or "")[-1]
    return printable(name).strip(" .")[-150:] or "picture"


def printable(text: str) -> str:
    return "".join(letter for letter in text if letter.isprintable())


def chosen_format(picture: images.Picture, name: str | None) -> Format:
    """The format with this name, or else the picture's own, if it can hold the picture."""
    target = BY_NAME[name.lower()] if name else result_format(picture.format)
    images.check_format(picture, target, "the result")
    return target


def formats_for(picture: images.Picture) -> list[str]:
    """The names of the formats that can hold a picture."""
    names = []
    for name in BY_NAME:
        with contextlib.suppress(UnholeError):
            names.append(chosen_format(picture, name).name)
    return names


def result_name(name: str, target: Format, ending: str) -> str:
    """A file's name with an ending, in this format. Only a known suffix is one: `2026.07.14 beach` has none."""
    suffix = PurePosixPath(name).suffix
    stem = name.removesuffix(suffix) if suffix.lower() in (*SUFFIXES, *mimetypes.types_map) else name
    return f"{stem}{ending and '-'}{ending}{suffix if suffix.lower() in target.suffixes else target.suffixes[0]}"


def attachment(name: str, size: int) -> dict[str, str]:
    """The headers of a file that is to be saved."""
    fallback = re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)
    return {
        "Content-Disposition": f"attachment; filename=\"{fallback}\"; filename*=UTF-8''{quote(name, safe='')}",
        "Content-Length": str(size),
    }


def download(
    picture: images.Picture, pixels: np.ndarray, changed: np.ndarray, target: Format, name: str, ending: str = "filled"
) -> StreamingResponse:
    """The picture with new pixels, to be saved under its name and an ending."""
    pieces = [memoryview(piece) for piece in images.encode_picture(picture, pixels, changed, target, "the result")]
    headers = attachment(result_name(name, target, ending), sum(piece.nbytes for piece in pieces))
    if heard():
        headers["X-Warnings"] = json.dumps(heard())

    async def chunks() -> AsyncIterator[bytes]:
        for piece in pieces:
            for start in range(0, len(piece), CHUNK):
                yield bytes(piece[start : start + CHUNK])

    return StreamingResponse(chunks(), headers=headers, media_type=target.media_type)
