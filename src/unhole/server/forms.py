"""A job's multipart form, built from the job's own parameters. No field names a path."""

import json
from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import UploadFile
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    Json,
    StrictBool,
    StrictFloat,
    StrictInt,
    create_model,
)

from unhole import images
from unhole.errors import UnholeError
from unhole.images.formats import FORMATS
from unhole.images.masks import AnyMask, decode_mask, for_picture
from unhole.jobs import Job
from unhole.parameters import Parameter
from unhole.server import downloads
from unhole.server.downloads import FormatName
from unhole.server.methods import known_method

WITH_VALUES = ("color", "colour", "value", "object")  # finders whose word after the colon is no path
MOST_FINDERS, MOST_ITEMS = 16, 10_000


def _items(given: Any) -> Any:
    """A field may be repeated, or hold a JSON list."""
    texts = given if isinstance(given, list) else [given]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError("it must be text, not a file")
    return [item for text in texts if text for item in (_json(text) if text.lstrip()[:1] == "[" else [text])]


def _boxes(given: Any) -> list[Any]:
    items = [_json(f"[{item}]") if isinstance(item, str) else item for item in _items(given)]
    flat = [number for item in items for number in (item if isinstance(item, list) else [item])]
    if len(flat) % 4 or any(isinstance(item, list) and len(item) % 4 for item in items):
        raise ValueError("a box is four whole numbers: x,y,width,height")
    return [flat[start : start + 4] for start in range(0, len(flat), 4)]


def _box(given: Any) -> Any:
    if len(boxes := _boxes(given)) > 1:
        raise ValueError("give one box: x,y,width,height")
    return boxes[0] if boxes else None


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise ValueError(f"cannot read {text[:40]!r} as a list") from None


def _text(validator: Callable[[Any], Any], *, repeated: bool) -> BeforeValidator:
    return BeforeValidator(validator, json_schema_input_type=list[str] if repeated else str)


Box = tuple[StrictInt, StrictInt, StrictInt, StrictInt]
TYPES: dict[str, Any] = {
    "flag": bool,
    "count": Annotated[int, Field(ge=0)],
    "text": str,
    "texts": Annotated[list[str | StrictInt], Field(max_length=MOST_ITEMS), _text(_items, repeated=True)],
    "box": Annotated[Box | None, _text(_box, repeated=False)],
    "boxes": Annotated[list[Box], Field(max_length=MOST_ITEMS), _text(_boxes, repeated=True)],
    "mask": UploadFile,
    "network": str,
}
# Where the command's help speaks of its own ways.
HELP = {
    "method": "A name from /api/methods.",
    "invert_mask": "Whether black marks the hole. Unless this is given, a mostly white mask is refused.",
    "edges": "An edited edge map, for edge-fsm to paint from.",
    "boxes": "Rectangles to remove, each as x,y,width,height.",
    "within": "Find nothing outside this rectangle: x,y,width,height.",
}
MASK = "White, or any paint on transparent, marks the hole. LabelMe's and COCO's JSON are taken too."
OPTIONS = 'The method\'s own, as a JSON object of numbers and booleans, such as {"radius": 5}.'


class Form(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)  # a misspelt option would give a wrong picture

    image: UploadFile = Field(description=f"One of {', '.join(kind.name for kind in FORMATS)}.")

    def picture(self, max_pixels: int) -> images.Picture:
        page: int | None = getattr(self, "page", None)
        return images.decode_picture(self.image.file, "the image", max_pixels=max_pixels, page=page or "all")

    def arguments(self, max_pixels: int) -> dict[str, Any]:
        """The fields that were sent, as the job takes them; and its `mask`."""
        sent = {name: getattr(self, name) for name in self.model_fields_set - {"image", "page", "format"}}
        if "method" in sent:
            known_method(sent["method"])
        if "find" in sent:
            _check_finders(sent["find"])
        return {n: self._mask(v, n, max_pixels) if hasattr(v, "file") else v for n, v in sent.items() if v is not None}

    def _mask(self, upload: UploadFile, field: str, max_pixels: int) -> AnyMask:
        name = {"avoid": "avoid mask", "edges": "edge map"}.get(field, field)
        mask = decode_mask(upload.file, f"the {name}", max_pixels=max_pixels)
        return for_picture(mask, downloads.plain_name(self.image.filename))


def form_of(name: str, job: type[Job]) -> type[Form]:
    parameters = job.parameters()
    fields = {"mask": _optional(UploadFile, MASK)} if "invert_mask" in parameters else {}
    # A network without a name by default can only be a path.
    fields |= {p.name: _field(p) for p in parameters.values() if p.kind != "network" or p.default is not None}
    if "method" in parameters:
        fields["options"] = _optional(Json[dict[str, StrictBool | StrictInt | StrictFloat]], OPTIONS)
    fields["page"] = _optional(Annotated[int, Field(ge=1)], "Of a TIFF with several, from 1. By default, all.")
    own = "PNG" if job.makes_mask else "the image's own"
    fields["format"] = _optional(FormatName, f"Of the result. By default, {own}.")
    return create_model(f"{name.title()}Form", __base__=Form, **fields)  # type: ignore[call-overload]


def _field(parameter: Parameter) -> tuple[Any, Any]:
    kind = Literal[parameter.choices] if parameter.kind == "choice" else TYPES[parameter.kind]
    kind = Annotated[kind, Field(lt=2**64)] if parameter.name == "seed" else kind
    description = HELP.get(parameter.name, parameter.help)
    if parameter.default in (None, ()):
        return _optional(kind, description)
    return kind, Field(parameter.default, description=description)


def _optional(kind: Any, description: str) -> tuple[Any, Any]:
    """Its type leaves out null, which a form cannot send."""
    return kind, Field(None, description=description)


def _check_finders(find: str | list[str]) -> None:
    kinds = [find] if isinstance(find, str) else find
    if len(kinds) > MOST_FINDERS:
        raise UnholeError(f"At most {MOST_FINDERS} things can be found at once.")
    for name, _, detail in (str(kind).partition(":") for kind in kinds):
        if detail and name not in WITH_VALUES:
            raise UnholeError(f"Over HTTP only object, color and value take a word after a colon, not {name[:40]!r}.")
