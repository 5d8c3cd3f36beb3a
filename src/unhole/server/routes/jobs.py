"""unhole's own API."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, File, Response
from pydantic import BaseModel, Field

import unhole
from unhole import images
from unhole.errors import UnholeError
from unhole.images.formats import PNG, TIFF
from unhole.jobs.catalogue import JOBS
from unhole.jobs.extend import Extend
from unhole.methods import registry
from unhole.methods.base import Traits
from unhole.server import downloads, problems
from unhole.server.forms import Form, form_of
from unhole.server.settings import Settings
from unhole.server.work import Work

# For each job: how its result's name ends, and what it does.
ABOUT = {
    "fill": ("filled", "Remove what a mask or a box marks, or what is found."),
    "mask": ("mask", "Make the mask that a fill would use: white where the hole is."),
    "restore": ("restored", "Repair an old photograph: damage, noise and fading."),
    "colorize": ("colorized", "Give a grey or toned photograph plausible colours."),
    "extend": ("extended", "Continue a picture past its borders."),
}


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

    def add(name: str) -> None:
        async def run(form: Annotated[form_of(name, JOBS[name]), File()]) -> Response:  # type: ignore[valid-type]
            return await work.run(lambda: _answer(name, form, settings.max_pixels))

        responses = downloads.documented() | problems.documented(problems.Problem, *problems.MEANINGS)
        about: dict[str, Any] = {"name": name, "description": "The answer is the file that the command would write."}
        router.post(f"/{name}", summary=ABOUT[name][1], response_class=Response, responses=responses, **about)(run)

    for name in JOBS:
        add(name)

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


def _answer(name: str, form: Form, max_pixels: int) -> Response:
    arguments = form.arguments(max_pixels)
    mask = arguments.pop("mask", None)
    job = JOBS[name].of(**arguments)
    if isinstance(job, Extend) and not any((job.left, job.top, job.right, job.bottom, job.aspect)):
        raise UnholeError("Say how far: give left, top, right, bottom or aspect.")
    job.check(masked=mask is not None)
    picture, wanted = form.picture(max_pixels), getattr(form, "format", None)
    if job.makes_mask:
        target = downloads.BY_NAME[wanted] if wanted else TIFF if picture.pages and picture.pages.every else PNG
    else:
        target = downloads.chosen_format(picture, wanted)
    edit = images.each_page(job.saved_as(target.suffixes[0]), picture, mask, max_pixels)
    file_name = downloads.plain_name(form.image.filename)
    return downloads.download(edit.picture, edit.pixels, edit.changed, target, file_name, ABOUT[name][0])
