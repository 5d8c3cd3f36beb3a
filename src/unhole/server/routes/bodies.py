"""What the editor's page sends."""

from typing import Literal

from pydantic import BaseModel, Field

from unhole.server.downloads import FormatName
from unhole.server.editor.colouring import Dab
from unhole.server.editor.filling import Filler
from unhole.server.editor.marking import Paint
from unhole.server.editor.opening import MOST
from unhole.server.editor.shapes import Shape

FINDS = (  # never with a model's path
    *("people", "bystanders", "object:[a-z ]{1,20}", "shadows", "wires", "text", "scratches(:low|:high)?", "dust"),
    *("alpha", "infrared", "color:#[0-9a-f]{6}"),
)


class Drawing(Shape):
    paint: Paint | Literal["erase"] = "hole"
    subtracts: bool = False  # takes this paint away
    margin: int = Field(0, ge=0, le=1000)
    method: str | None = None  # to fill at once
    options: dict[str, int | float] = Field(default_factory=dict)
    switches: float | None = Field(None, ge=0, le=10_000)  # a click switches a find that is this near, if one is
    drawn_on: tuple[int, int] | None = None  # the width and height that the picture had

    @property
    def filler(self) -> Filler | None:
        return None if self.method is None else Filler(method=self.method, options=self.options)


class Growth(BaseModel):
    pixels: int = Field(ge=1, le=1000)


class Clearing(BaseModel):
    protection: bool = False


class Choice(BaseModel):
    index: int = Field(ge=0)


class Finding(BaseModel):
    what: str = Field(pattern=f"^({'|'.join(FINDS)})$")
    margin: int = Field(0, ge=0, le=1000)


class Colouring(BaseModel):
    dabs: list[Dab] = Field(default_factory=list, max_length=1000)
    replaces: int | None = None  # the step of an earlier colourising: if that is still the last, it is undone first


class Restoring(BaseModel):
    damage: bool = True
    denoise: bool = True
    fading: bool = True


class Extending(Filler):
    left: int = 0
    top: int = 0
    right: int = 0
    bottom: int = 0
    aspect: str | None = Field(None, max_length=20)


class Exporting(BaseModel):
    what: Literal["picture", "layer", "mask"] = "picture"
    format: FormatName | None = None


class Saving(BaseModel):
    ids: list[str] = Field(min_length=1, max_length=MOST)
    format: FormatName | None = None
    only_edited: bool = False
