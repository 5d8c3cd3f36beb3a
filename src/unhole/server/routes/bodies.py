"""What the editor's page sends."""

from typing import Literal

from pydantic import BaseModel, Field

from unhole.server.downloads import FormatName
from unhole.server.editor import edits
from unhole.server.editor.shapes import Shape


class Drawing(Shape):
    paint: edits.Paint = "hole"
    margin: int = Field(0, ge=0, le=1000)
    method: str | None = None  # to fill at once


class Growth(BaseModel):
    pixels: int = Field(ge=1, le=1000)


class Filling(BaseModel):
    method: str = "auto"


class Finding(BaseModel):
    what: str = Field(pattern="^(text|scratches|alpha|infrared|color:#[0-9a-f]{6})$")  # never with a model's path


class Restoring(BaseModel):
    damage: bool = True
    denoise: bool = True
    fading: bool = True


class Extending(BaseModel):
    left: int = 0
    top: int = 0
    right: int = 0
    bottom: int = 0
    aspect: str | None = Field(None, max_length=20)


class Saving(BaseModel):
    what: Literal["picture", "layer", "mask"] = "picture"
    format: FormatName | None = None


class Saved(BaseModel):
    revision: int
