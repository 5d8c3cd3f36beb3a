"""What `--find` and `--box` name."""

import functools
import math
import pkgutil
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from unhole import checks
from unhole.detect import channels
from unhole.detect.lettering import Lettering
from unhole.detect.outlines import painted
from unhole.detect.things import Scene, check_things, names_things
from unhole.errors import UnholeError
from unhole.geometry import Box
from unhole.images import Picture
from unhole.images.tones import as_rgb
from unhole.overlays.bars import covered
from unhole.parameters import FINDERS

Rectangle = Sequence[int]  # x, y, width and height
LOADED = ("scratches", "dust")  # modules with a `finder`, which are slow to import


class Found(NamedTuple):
    hole: np.ndarray
    subjects: np.ndarray | None  # the people who stay, and must not be copied
    lettering: Lettering | None
    veiled: np.ndarray | None  # by see-through bars behind the lettering, which go with the hole


class Search(NamedTuple):
    """The ways to mark a picture without a mask. What they mark is joined."""

    kinds: tuple[str, ...] = ()
    boxes: tuple[Rectangle, ...] = ()
    within: Rectangle | None = None  # where what is found must lie

    @classmethod
    def of(
        cls, kinds: str | Iterable[str], boxes: Iterable[Rectangle] = (), within: Rectangle | None = None
    ) -> "Search":
        """Checked, so that a mistake shows before any picture is read."""
        kinds = tuple(kinds) if isinstance(kinds, Iterable) and not isinstance(kinds, str) else (kinds,)
        boxes = boxes if isinstance(boxes, Iterable) else [boxes]
        for kind in kinds:
            (check_things if names_things(kind) else _finder)(kind)
        if within is not None and not kinds:
            raise UnholeError("within limits what is found, so it needs something to find.")
        return cls(kinds, tuple(map(_checked, boxes)), None if within is None else _checked(within))

    def mask(self, picture: Picture) -> np.ndarray:
        found = self.found(picture)
        return found.hole if found.veiled is None else found.hole | found.veiled

    def found(self, picture: Picture) -> Found:
        hole, kept, scene = np.zeros(picture.pixels.shape[:2], bool), None, None
        area = np.s_[:, :] if self.within is None else _placed(self.within, hole.shape).slices
        lettering = veiled = None
        for kind in self.kinds:
            if not names_things(kind):
                if isinstance(marked := _finder(kind)(picture), Lettering):
                    lettering, marked, veiled = marked, marked.strokes, np.zeros_like(hole)
                    veiled[area] = covered(lettering.bars, hole.shape)[area]
                hole[area] |= marked[area]
                continue
            things = (scene := scene or Scene(as_rgb(picture))).named(kind)
            hole[area] |= painted([one.hole for one in things if not one.is_subject], hole.shape)[area]
            if subjects := [one.hole for one in things if one.is_subject]:
                kept = painted(subjects, hole.shape)
        for box in self.boxes:
            hole[_placed(box, hole.shape).slices] = True
        return Found(hole, kept, lettering, veiled)


def _finder(kind: str) -> Callable[[Picture], np.ndarray | Lettering]:
    name, _, detail = str(kind).partition(":")
    if name == "text":
        return pkgutil.resolve_name("unhole.detect.text:Reader")(detail)
    if name in LOADED:
        return pkgutil.resolve_name(f"unhole.detect.{name}:finder")(detail)
    if kind == "wires":
        return pkgutil.resolve_name("unhole.detect.wires:wires")
    if name in ("color", "colour"):
        channels.key_colour(detail)
        return functools.partial(channels.colour, name=detail)
    if name == "value":
        return functools.partial(channels.value, number=channels.key_value(detail))
    if kind not in ("alpha", "infrared", "nodata"):
        hint = checks.nearest(name, re.findall("[a-z]{3,}", FINDERS))
        raise UnholeError(f"Cannot find {kind!r}.{hint} Give {FINDERS}.")
    return getattr(channels, kind)


def _checked(box: Rectangle) -> Rectangle:
    try:
        x, y, width, height = box
        corner = checks.whole("x", x, -math.inf), checks.whole("y", y, -math.inf)
        return *corner, checks.whole("width", width, 1), checks.whole("height", height, 1)
    except (TypeError, ValueError):
        raise UnholeError(f"A box is four whole numbers: x, y, width and height. {box!r} is not.") from None


def _placed(rectangle: Rectangle, shape: tuple[int, ...]) -> Box:
    x, y, width, height = rectangle
    if min((box := Box(y, x, y + height, x + width).grown(0, shape)).shape) <= 0:
        raise UnholeError(f"The box {x},{y},{width},{height} lies outside the picture, which is {shape[1]}×{shape[0]}.")
    return box
