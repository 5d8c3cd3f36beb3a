"""Draw a mask from the JSON that LabelMe writes, or from COCO's."""

import base64
import contextlib
import dataclasses
import io
import itertools
import json
import math
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from unhole import checks
from unhole.errors import UnholeError, warn
from unhole.images.files import decode_picture, explained
from unhole.images.picture import check_header

if TYPE_CHECKING:
    from PIL.ImageDraw import ImageDraw

MALFORMED = "it is not as LabelMe or COCO writes it"
LINE_WIDTH, POINT_RADIUS = 10, 5  # pixels, as in LabelMe's own export
BACKGROUND = "_background_"  # LabelMe's label for what is cut out of the shapes before it
FARTHEST = 8  # of the picture's longer side: no point lies further out, so that drawing takes bounded time


class Entry(NamedTuple):
    """What a file says of one picture."""

    path: str
    shape: tuple[int, int]
    regions: list[tuple[str, dict[str, Any]]]  # each with its label


@dataclass(frozen=True)
class Annotations:
    name: str  # of the file, for messages
    entries: list[Entry]
    categories: list[str] | None = None  # COCO lists all its labels; LabelMe does not

    @classmethod
    def parse(cls, data: bytes, name: str) -> "Annotations":
        try:
            tree = json.loads(data)
        except (ValueError, RecursionError) as error:
            raise UnholeError(f"it is not valid JSON ({error})") from error
        with _well_formed():
            if "shapes" in tree:
                regions = [(str(region["label"]), region) for region in tree["shapes"]]
                return cls(name, [Entry("", _shape(tree["imageHeight"], tree["imageWidth"]), regions)])
            if "images" not in tree or "annotations" not in tree:
                raise UnholeError("it has neither LabelMe's shapes nor COCO's images and annotations")
            labels = {category["id"]: str(category["name"]) for category in tree.get("categories", ())}
            by_image = defaultdict(list)
            for region in tree["annotations"]:
                by_image[region["image_id"]].append((labels.get(kind := region.get("category_id"), str(kind)), region))
            entries = [
                Entry(str(image["file_name"]), _shape(image["height"], image["width"]), by_image[image["id"]])
                for image in tree["images"]
            ]
            return cls(name, entries, list(labels.values()) or None)

    def about(self, picture: str | os.PathLike[str]) -> "Annotations":
        """Of several pictures, the one whose path ends most like this one; failing that, with another suffix."""
        if len(self.entries) == 1:
            return self
        wanted = PureWindowsPath(picture)  # which takes either slash
        named = [entry for entry in self.entries if wanted.stem in entry.path]
        paths = [(PureWindowsPath(entry.path), entry) for entry in named]
        scored = [(_shared(path, wanted), entry) for path, entry in paths if path.stem == wanted.stem]
        if not scored:
            raise UnholeError(f"{self.name} does not list the picture {wanted.name}.")
        best = max(score for score, _ in scored)
        if len(found := [entry for score, entry in scored if score == best]) > 1:
            raise UnholeError(f"{self.name} lists {len(found)} pictures named {wanted.stem}, in other folders.")
        return dataclasses.replace(self, entries=found)

    def shape(self) -> tuple[int, int]:
        if len(self.entries) != 1:
            raise UnholeError(f"{self.name} lists {len(self.entries)} pictures, and this one has no name to go by.")
        return self.entries[0].shape

    def drawn(self, labels: list[str], max_pixels: int) -> np.ndarray:
        """H×W booleans, of the regions with these labels, or else of all."""
        from PIL import Image, ImageDraw

        (height, width), regions = self.shape(), self.entries[0].regions
        self._check(labels, self.categories or sorted({label for label, _ in regions}))
        with explained(f"Cannot read {self.name}", MALFORMED), _well_formed():
            check_header(width, height, max_pixels)
            canvas, runs = Image.new("1", (width, height)), np.zeros(height * width, bool)
            pen = ImageDraw.Draw(canvas)
            for label, region in regions:
                chosen = label in labels if labels else label != BACKGROUND
                if "points" in region and (chosen or label == BACKGROUND):
                    _draw_labelme(pen, region, int(chosen), max_pixels)
                elif chosen and isinstance(region.get("segmentation"), dict):
                    _add_runs(runs, region["segmentation"], (height, width))
                elif chosen:
                    _draw_coco(pen, region)
            return (np.asarray(canvas) > 0) | runs.reshape(width, height).T

    def _check(self, labels: list[str], known: list[str]) -> None:
        for label in labels:
            if label not in known:
                hint = checks.nearest(label, known) or f" It has: {', '.join(map(repr, known[:20])) or 'none'}."
                if self.categories:
                    raise UnholeError(f"{self.name} has no label {label!r}.{hint}")
                warn(f"{self.name} has no label {label!r}.{hint}")  # others in its folder may


@contextlib.contextmanager
def _well_formed() -> Iterator[None]:
    try:
        yield
    except UnholeError:
        raise
    except KeyError as error:
        raise UnholeError(f"{MALFORMED}: {error} is missing") from error
    except (AttributeError, OverflowError, TypeError, ValueError) as error:
        raise UnholeError(f"{MALFORMED} ({error})") from error


def _shape(height: Any, width: Any) -> tuple[int, int]:
    check_header(int(width), int(height), 2**62)
    return int(height), int(width)


def _shared(one: PureWindowsPath, other: PureWindowsPath) -> tuple[int, bool]:
    """How many of their last folders two paths share, and whether they share their suffix."""
    pairs = zip(one.parent.parts[::-1], other.parent.parts[::-1], strict=False)
    folders = len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], pairs)))
    return folders, one.suffix.lower() == other.suffix.lower()


def _points(pen: "ImageDraw", numbers: Any) -> np.ndarray:
    points = np.array(numbers, float).reshape(-1, 2)
    if not (np.abs(points) <= FARTHEST * max(pen.im.size)).all():
        raise UnholeError("it has a point far outside the picture")
    return points


def _draw_labelme(pen: "ImageDraw", region: dict[str, Any], ink: int, max_pixels: int) -> None:
    points, kind = _points(pen, region["points"]), region.get("shape_type") or "polygon"
    if kind == "rectangle":  # its corners come in the order in which it was dragged
        pen.rectangle([*points.min(0), *points.max(0)], ink)
    elif kind == "circle":
        radius = math.dist(*points)
        pen.ellipse([*points[0] - radius, *points[0] + radius], ink)
    elif kind in ("point", "points"):
        for point in points:
            pen.ellipse([*point - POINT_RADIUS, *point + POINT_RADIUS], ink)
    elif kind in ("line", "linestrip"):
        pen.line(points.ravel().tolist(), ink, LINE_WIDTH)
    elif kind == "mask":  # a picture of the part within a box
        from PIL import Image

        part = decode_picture(io.BytesIO(base64.b64decode(region["mask"])), "a shape's mask", max_pixels=max_pixels)
        pen.bitmap(points.min(0).astype(int).tolist(), Image.fromarray(part.pixels[..., 0] > 0), ink)
    elif kind in ("polygon", "oriented_rectangle", "rotation"):
        pen.polygon(points.ravel().tolist(), ink, ink)
    else:
        raise UnholeError(f"it has a shape of the unknown type {kind!r}")


def _draw_coco(pen: "ImageDraw", region: dict[str, Any]) -> None:
    """Its polygons, or else its box."""
    polygons = [polygon for polygon in region.get("segmentation") or () if len(polygon)]
    for polygon in polygons:
        pen.polygon(_points(pen, polygon).ravel().tolist(), 1, 1)
    if not polygons:
        corner, size = _points(pen, region["bbox"])
        pen.rectangle([*np.floor(corner), *np.maximum(np.ceil(corner + size) - 1, np.floor(corner))], 1)


def _add_runs(flat: np.ndarray, code: dict[str, Any], shape: tuple[int, int]) -> None:
    """COCO's run lengths go down the columns, and start with the background."""
    counts = _unpacked(code["counts"]) if isinstance(code["counts"], str) else [int(count) for count in code["counts"]]
    if tuple(code["size"]) != shape or sum(counts) != len(flat) or min(counts) < 0:
        raise UnholeError("its run lengths do not fit the picture's size")
    ends = np.cumsum(counts).tolist()
    for start, end in zip(ends[::2], ends[1::2], strict=False):
        flat[start:end] = True


def _unpacked(text: str) -> list[int]:
    """Signed numbers, five bits a character. From the fourth on, each is added to the last but one."""
    counts: list[int] = []
    value = shift = 0
    for character in text:
        bits = ord(character) - ord("0")
        value, shift = value | (bits & 31) << shift, shift + 5
        if not 0 <= bits < 64 or shift > 64:
            raise UnholeError("its run lengths are damaged")
        if not bits & 32:
            value -= (bits >> 4 & 1) << shift
            counts.append(value + (counts[-2] if len(counts) > 2 else 0))
            value = shift = 0
    return counts
