"""OpenEXR files. Channels besides colour and alpha, such as depth and render passes, are filled with them."""

import io
from typing import Any, NamedTuple

import numpy as np
import OpenEXR

from unhole.errors import TooLarge, UnholeError
from unhole.images import losses
from unhole.images.codings import Premultiplied
from unhole.images.metadata.text import safe_texts
from unhole.images.picture import COLOUR_CHANNELS, Colour, Picture, check_header

STRUCTURE = "channels", "chunkCount"  # the library works these out


class Layout(NamedTuple):
    attributes: dict[str, Any]
    types: dict[str, np.dtype]  # of the channels, in the order of the picture's

    def resized(self, height: int, width: int) -> "Layout":
        """In a larger frame."""
        (first, last), shown = self.attributes["dataWindow"], self.attributes["displayWindow"]
        end = (first + np.array([width, height]) - 1).astype(np.int32)
        windows = {"dataWindow": (first, end), "displayWindow": (shown[0], shown[1] + end - last)}
        return self._replace(attributes=self.attributes | windows)


def read(data: bytes, max_pixels: int) -> Picture:
    file = OpenEXR.File(io.BytesIO(data), separate_channels=True, header_only=True)
    header = dict(file.header())
    width, height = (int(last) - int(first) + 1 for first, last in zip(*header["dataWindow"], strict=True))
    check_header(width, height, max_pixels, len(file.parts))
    if (values := width * height * len(header["channels"])) > 8 * max_pixels:
        raise TooLarge(f"its {len(header['channels'])} channels go over the limit of {max_pixels:,}", values // 8 + 1)
    if header["type"] not in (OpenEXR.scanlineimage, OpenEXR.tiledimage):
        raise UnholeError("deep OpenEXR, with many samples in a pixel, is not supported")
    if any(channel.xSampling * channel.ySampling != 1 for channel in header["channels"]):
        raise UnholeError("OpenEXR with subsampled channels is not supported")
    file = OpenEXR.File(io.BytesIO(data), separate_channels=True)
    if not file.parts or not file.channels():  # the library only prints why
        raise UnholeError("it is damaged or cut short")

    planes = {name: channel.pixels for name, channel in file.channels().items()}
    colours = next((list(names) for names in ("RGB", "Y") if planes.keys() >= set(names)), [])
    leading = colours + ["A"] * (bool(colours) and "A" in planes)
    planes = {name: planes[name] for name in (*leading, *planes)}
    colour: Colour = "rgb" if len(colours) == 3 else "grey" if colours or len(planes) == 1 else "data"
    alpha = len(colours) if "A" in leading else None
    layout = Layout(_attributes(header), {name: plane.dtype for name, plane in planes.items()})
    codings = [] if alpha is None else [Premultiplied(alpha, alpha)]
    return Picture.of(np.dstack(list(planes.values())), *codings, channels=(colour, alpha), details=layout)


def write(picture: Picture, samples: np.ndarray, changed: np.ndarray) -> list[bytes]:
    layout = picture.details
    if layout is None:
        names = list("RGB" if picture.colour == "rgb" else "Y" * (picture.colour == "grey"))
        names += ["A" if n == picture.alpha else f"band{n + 1:03}" for n in range(len(names), samples.shape[2])]
        dtype = np.dtype(np.float16 if samples.dtype == np.float16 else np.float32)
        layout = Layout({"compression": OpenEXR.ZIP_COMPRESSION}, dict.fromkeys(names, dtype))
        if picture.alpha is not None:
            samples = Premultiplied(COLOUR_CHANNELS.get(picture.colour, 0), picture.alpha).store(samples)
    planes = {}
    for index, (name, dtype) in enumerate(layout.types.items()):
        plane = samples[..., index]
        planes[name] = np.ascontiguousarray(np.rint(plane).clip(0, 2**32 - 1) if dtype.kind == "u" else plane, dtype)
    OpenEXR.File(dict(layout.attributes), planes).write(out := io.BytesIO())
    return [out.getvalue()]


def _attributes(header: dict[str, Any]) -> dict[str, Any]:
    """Numbers and plain text. Smaller levels of the picture are previews."""
    texts = [(name, value) for name, value in header.items() if isinstance(value, str | list) and name not in STRUCTURE]
    verdicts = safe_texts([(name, text if isinstance(text, str) else " ".join(map(str, text))) for name, text in texts])
    gone = {name for (name, _), is_safe in zip(texts, verdicts, strict=True) if not is_safe} | set(STRUCTURE)
    for name, value in header.items():
        if isinstance(value, OpenEXR.OpaqueAttribute | OpenEXR.Bytes):
            losses.note_part("attribute", name)
        if isinstance(value, OpenEXR.OpaqueAttribute | OpenEXR.Bytes | OpenEXR.PreviewImage):
            gone.add(name)
        elif isinstance(value, OpenEXR.TileDescription):
            value.mode = OpenEXR.ONE_LEVEL
    return {name: value for name, value in header.items() if name not in gone}
