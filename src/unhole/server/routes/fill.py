"""unhole's own API."""

from typing import Annotated, Literal

from fastapi import APIRouter, File, Response, UploadFile
from pydantic import BaseModel, ConfigDict, Field, Json, StrictBool, StrictFloat, StrictInt

import unhole
from unhole import images
from unhole.jobs.find import Find
from unhole.jobs.remove import Remove
from unhole.methods import registry
from unhole.methods.base import Traits
from unhole.server import downloads, problems
from unhole.server.downloads import FormatName
from unhole.server.methods import known_method
from unhole.server.settings import Settings
from unhole.server.work import Work

Number = StrictBool | StrictInt | StrictFloat


class FillForm(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)  # a misspelt option would give a wrong picture

    image: UploadFile = Field(description="JPEG, PNG, TIFF, WebP, AVIF, BMP or HEIC.")
    mask: UploadFile = Field(description="White, or any paint on transparent, marks what to remove.")
    method: str = Field("auto", description="A name from /api/methods.")
    grow: int = Field(0, ge=0, description="Widen the hole by this many pixels.")
    invert_mask: bool = Field(False, description="Black marks what to remove.")
    sketch: UploadFile | None = Field(None, description="A mask of lines for edges inside the hole to follow.")
    edges: UploadFile | None = Field(None, description="An edited edge map, for edge-fsm to paint from.")
    avoid: UploadFile | None = Field(None, description="A mask of what must stay but never be copied from.")
    seed: int = Field(0, ge=0, lt=2**64, description="Another seed gives another fill.")
    format: FormatName | None = Field(None, description="Of the result. By default, the image's own.")
    options: Json[dict[str, Number]] | None = Field(
        None, description='The method\'s own, as a JSON object of numbers and booleans, such as {"radius": 5}.'
    )


class OptionInfo(BaseModel):
    name: str
    type: Literal["integer", "number"]
    default: int | float | None = Field(description="Null if the method chooses.")
    low: int | float
    high: int | float
    odd: bool = Field(description="Whether it must be odd.")


class MethodInfo(BaseModel):
    name: str
    family: str
    summary: str
    paper: str
    sketch: bool = Field(description="Whether it follows guide lines.")
    seed: bool = Field(description="Whether another seed gives another fill.")
    options: list[OptionInfo]

    @classmethod
    def of(cls, traits: Traits) -> "MethodInfo":
        options = [option._asdict() for option in registry.options(traits.name).values() if option.type != "path"]
        return cls.model_validate(vars(traits) | {"seed": registry.uses_seed(traits), "options": options})


class Health(BaseModel):
    status: Literal["ok"]
    version: str
    requests: int = Field(description="How many are uploading, waiting or being worked on.")
    capacity: int = Field(description="How many there may be.")


def routes(settings: Settings, work: Work) -> APIRouter:
    router = APIRouter(prefix="/api", tags=["unhole"])

    def decoded(upload: UploadFile | None, name: str) -> images.Picture | None:
        if upload is None:
            return None
        return images.decode_picture(upload.file, f"the {name}", max_pixels=settings.max_pixels)

    def filled(form: FillForm) -> Response:
        hole = Find(grow=form.grow, invert_mask=form.invert_mask, avoid=decoded(form.avoid, "avoid mask"))
        sketch, edges = decoded(form.sketch, "sketch"), decoded(form.edges, "edge map")
        job = Remove(
            hole,
            sketch=sketch,
            edges=edges,
            method=known_method(form.method),
            seed=form.seed,
            options=form.options or {},
        )
        picture = images.decode_picture(form.image.file, "the image", max_pixels=settings.max_pixels)
        target = downloads.chosen_format(picture, form.format)
        edit = job(picture, decoded(form.mask, "mask"), settings.max_pixels)
        return downloads.download(picture, edit.pixels, edit.changed, target, downloads.plain_name(form.image.filename))

    failures = problems.documented(problems.Problem, *problems.MEANINGS)

    @router.post("/fill", response_class=Response, responses=downloads.documented() | failures)
    async def fill(form: Annotated[FillForm, File()]) -> Response:
        """Fill the part of a picture that a mask marks. The answer is the file that the command would write."""
        return await work.run(lambda: filled(form))

    @router.get("/methods", responses=problems.documented(problems.Problem, 401, 403))
    def methods() -> list[MethodInfo]:
        """The methods that can run now. The first is the default."""
        return [MethodInfo.of(traits) for traits in registry.runnable().values()]

    @router.get("/health", responses=problems.documented(problems.Problem, 403), openapi_extra={"security": []})
    async def health() -> Health:
        """Answers at once, even when the queue is full, and needs no token."""
        capacity = settings.workers + settings.queue
        return Health(status="ok", version=unhole.__version__, requests=work.admitted, capacity=capacity)

    return router
