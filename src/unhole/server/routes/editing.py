"""The routes by which the editor's page changes a document."""

import asyncio
from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Response, UploadFile

from unhole import images
from unhole.detect import models
from unhole.errors import UnholeError, warn
from unhole.images.masks import for_picture
from unhole.images.tones import as_rgb
from unhole.jobs import Job
from unhole.jobs.extend import Extend
from unhole.jobs.restore import Restore
from unhole.server import downloads
from unhole.server.editor import filling, finds, marking, retrying, thumbnails
from unhole.server.editor.colouring import colourise
from unhole.server.editor.document import Changes, Document
from unhole.server.editor.filling import Filler
from unhole.server.editor.selecting import Loading, Selecting
from unhole.server.editor.shapes import rasterised
from unhole.server.editor.state import State, state
from unhole.server.editor.step import PROPOSED, Step
from unhole.server.editor.store import Store
from unhole.server.editor.wording import reworded
from unhole.server.problems import Missing
from unhole.server.routes.bodies import Choice, Clearing, Colouring, Drawing, Extending, Finding, Growth, Restoring
from unhole.server.settings import Settings
from unhole.server.work import Work

POLLS, POLL = 20, 0.1  # how often, and after how many seconds, one request looks whether the model has loaded


def routes(settings: Settings, work: Work, store: Store) -> APIRouter:
    router, selecting = APIRouter(prefix="/api/documents/{key}"), Selecting(settings.select_model)
    detecting = Loading(models.detector, "Find")

    async def change(key: str, action: Callable[[Document], Changes | None]) -> State:
        def job() -> State:
            with store.using(key) as document:
                since = document.revision
                try:
                    return state(document, action(document), since)
                except UnholeError as error:
                    raise UnholeError(reworded(str(error))) from error

        return await work.run(job)

    async def make(key: str, step: Callable[[Document], Step]) -> State:
        return await change(key, lambda document: document.commit(step(document)))

    async def run_job(key: str, job: type[Job], *, uses_marks: bool = False, **arguments: Any) -> State:
        def step(document: Document) -> Step:
            made = job.of(avoid=document.working.protected, **arguments)
            return filling.whole(document.working, made, settings.max_pixels, uses_marks=uses_marks)

        return await make(key, step)

    @router.post("/draw")
    async def draw(key: str, drawing: Drawing) -> State:
        return await change(key, lambda document: _draw(document, drawing, selecting))

    @router.post("/import")
    async def import_mask(key: str, file: UploadFile) -> State:
        def step(document: Document) -> Step:
            name = downloads.plain_name(file.filename)
            mask = for_picture(images.decode_mask(file.file, name, max_pixels=settings.max_pixels), document.name)
            if not (covered := images.read_mask(mask, document.working.box.shape, invert=False)).any():
                raise UnholeError(f"{name} marks nothing. In a mask, white marks what should go.")
            return marking.proposed(document.working, covered)

        return await make(key, step)

    @router.post("/grow")
    async def grow(key: str, growth: Growth) -> State:
        return await make(key, lambda document: marking.grow(document.working, growth.pixels))

    @router.post("/clear")
    async def clear(key: str, body: Clearing) -> State:
        return await make(key, lambda document: marking.clear(document.working, protection=body.protection))

    @router.post("/find")
    async def find(key: str, body: Finding) -> State:
        return await make(key, lambda document: finds.found(document.working, body.what, body.margin, selecting.model))

    @router.get("/colour")
    def colour(key: str, x: int, y: int) -> str:
        """As Find reads it, which is without the colour profile."""
        working = store.working(key)
        if not (0 <= x < working.box.right and 0 <= y < working.box.bottom):
            raise UnholeError("That lies outside the picture.")
        return "#" + as_rgb(working.edited)[y, x].tobytes().hex()

    @router.post("/fill")
    async def fill(key: str, filler: Filler) -> State:
        return await make(key, lambda document: filling.fill(document, filler))

    @router.post("/retry")
    async def retry(key: str, filler: Filler) -> State:
        return await change(key, lambda document: retrying.make_offer(document, filler))

    @router.get("/offer/{index}")
    def preview(key: str, index: int) -> Response:
        if not (offer := store.find(key).offer) or not 0 <= index < len(offer.previews):
            raise Missing("That fill is no longer offered.")
        return Response(offer.previews[index], media_type=thumbnails.MEDIA_TYPE)

    @router.post("/choose")
    async def choose(key: str, choice: Choice) -> State:
        return await change(key, lambda document: retrying.choose(document, choice.index))

    @router.post("/restore")
    async def restore(key: str, body: Restoring) -> State:
        return await run_job(key, Restore, uses_marks=body.damage, **body.model_dump())

    @router.post("/colorize")
    async def colorize(key: str, body: Colouring | None = None) -> State:
        given = body or Colouring()
        return await change(key, lambda document: colourise(document, given.dabs, given.replaces, settings.max_pixels))

    @router.post("/extend")
    async def extend(key: str, body: Extending) -> State:
        return await run_job(key, Extend, on_blocks=True, **body.model_dump(exclude={"options"}) | body.arguments())

    @router.post("/undo")
    async def undo(key: str) -> State:
        return await change(key, Document.undo)

    @router.post("/redo")
    async def redo(key: str) -> State:
        return await change(key, Document.redo)

    @router.post("/embed")
    async def embed(key: str) -> bool:
        """Get Select ready for the picture as it is. False while the model is still loading: ask again."""
        if is_ready := await _loaded(selecting.loading):
            await work.run(lambda: selecting.embedding(store.working(key)))
        return is_ready

    @router.post("/prepare")
    async def prepare(key: str) -> bool:
        """Load the models that find people and things. False while they are still loading: ask again."""
        models.check_installed()
        return await _loaded(selecting.loading) and await _loaded(detecting)

    return router


async def _loaded(loading: Loading) -> bool:
    for _ in range(POLLS):
        if loading.is_ready():
            return True
        await asyncio.sleep(POLL)
    return False


def _draw(document: Document, drawing: Drawing, selecting: Selecting) -> Changes:
    working = document.working
    if drawing.switches is not None and (switch := finds.switched(working, drawing.points[0], drawing.switches)):
        return document.commit(switch)
    step = _marks_of(document, drawing, selecting)
    if drawing.paint != "hole" or drawing.subtracts or not (filler := drawing.filler) or not step.flips.any():
        return document.commit(step)
    if working.has(PROPOSED) or drawing.switches is not None:
        warn("Added to the marks. When they are right, press Remove.")
        return document.commit(step)
    try:
        step = filling.fill(document, filler, step)
    except (UnholeError, MemoryError):
        document.commit(step)  # the fill failed, but the stroke is not lost
        raise
    return document.commit(step)


def _marks_of(document: Document, drawing: Drawing, selecting: Selecting) -> Step:
    working, is_object = document.working, drawing.kind == "object"
    if drawing.drawn_on not in (None, working.box.shape[::-1]):
        raise UnholeError("The picture changed its size while you drew. Draw that again.")
    if is_object:
        box, covered = selecting.selected(working, drawing)
    else:
        box, covered = rasterised(drawing, working.box, closes=drawing.margin if drawing.paint == "hole" else None)
    box, covered = marking.widened(working, box, covered, drawing.margin)
    if drawing.paint == "erase" or drawing.subtracts:
        if is_object:
            box, covered = marking.with_slivers(working, box, covered, drawing.margin)
        return marking.erase(working, box, covered, None if drawing.paint == "erase" else drawing.paint)
    if drawing.paint == "hole":
        return marking.hole(working, box, covered, proposed=is_object)
    return marking.guide(working, box, covered) if drawing.paint == "guide" else marking.protect(document, box, covered)
