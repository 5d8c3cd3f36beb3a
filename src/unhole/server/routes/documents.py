"""The routes behind the editor's page. They are private to it, and change with it."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response, UploadFile

from unhole import images
from unhole.errors import UnholeError
from unhole.geometry import Box
from unhole.images.formats import SUFFIXES
from unhole.jobs import Job
from unhole.jobs.colorize import Colorize
from unhole.jobs.extend import Extend
from unhole.jobs.restore import Restore
from unhole.server import downloads
from unhole.server.editor import edits, exports, selecting
from unhole.server.editor.document import Changes, Document
from unhole.server.editor.pyramid import TILE
from unhole.server.editor.shapes import rasterised
from unhole.server.editor.sheet import PAINTS, View
from unhole.server.editor.state import State, Summary, state
from unhole.server.editor.step import extent
from unhole.server.editor.store import Store
from unhole.server.methods import known_method
from unhole.server.routes.bodies import Drawing, Extending, Filling, Finding, Growth, Restoring, Saved, Saving
from unhole.server.settings import MB, Settings
from unhole.server.work import Work

Place = Annotated[int, Query(ge=0)]
Side = Annotated[int, Query(ge=1, le=TILE)]


def routes(settings: Settings, work: Work, store: Store) -> APIRouter:
    router = APIRouter(prefix="/api/documents", include_in_schema=False)

    async def change(key: str, action: Callable[[Document], Changes | None]) -> State:
        def job() -> State:
            with store.using(key) as document:
                return state(document, action(document))

        return await work.run(job)

    @router.get("")
    async def overview() -> dict[str, Any]:
        return {
            "documents": [Summary.of(document) for document in store.recent()],
            "tile": TILE,
            "paints": PAINTS,
            "suffixes": SUFFIXES,
            "max_upload": settings.max_upload_mb * MB,
            "cannot_select": None if selecting.installed() else selecting.INSTALL,
        }

    @router.post("")
    async def add(file: UploadFile) -> State:
        def job() -> State:
            with store.using(store.add(file.file, downloads.plain_name(file.filename)).id) as document:
                return state(document)

        return await work.run(job)

    @router.get("/{key}")
    def current(key: str) -> State:
        with store.using(key) as document:
            return state(document)

    @router.delete("/{key}", status_code=204)
    def discard(key: str, if_unedited: bool = False) -> None:
        with (document := store.find(key)).lock:
            if not (if_unedited and document.history.ids):
                store.discard(document)

    @router.get("/{key}/views/{view}")
    def part(key: str, view: View, level: Place, x: Place, y: Place, width: Side, height: Side) -> Response:
        data, kind = store.sheet(key).render(view, level, Box(y, x, y + height, x + width))
        return Response(data, media_type=kind)

    @router.post("/{key}/draw")
    async def draw(key: str, drawing: Drawing) -> State:
        def action(document: Document) -> Changes:
            sheet = document.sheet
            if drawing.kind == "object":
                box, covered = selecting.selected(sheet, settings.select_model, drawing)
            else:
                box, covered = rasterised(drawing, sheet.box)
            step = edits.paint(sheet, box, covered, drawing.paint, drawing.margin)
            if drawing.method is not None and covered.any():
                try:
                    step = edits.fill(sheet, known_method(drawing.method), step)
                except (UnholeError, MemoryError):
                    document.commit(step)  # the fill failed, but the stroke is not lost
                    raise
            return document.commit(step)

        return await change(key, action)

    @router.post("/{key}/import")
    async def import_mask(key: str, file: UploadFile) -> State:
        def action(document: Document) -> Changes:
            sheet, name = document.sheet, downloads.plain_name(file.filename)
            mask = images.decode_picture(file.file, name, max_pixels=settings.max_pixels)
            covered = images.mask_of(mask, sheet.box.shape)
            if not (box := extent(covered, sheet.box)).area:
                raise UnholeError(f"{name} marks nothing. In a mask, white marks what should go.")
            return document.commit(edits.paint(sheet, box, covered[box.slices], "hole"))

        return await change(key, action)

    @router.post("/{key}/grow")
    async def grow(key: str, growth: Growth) -> State:
        return await change(key, lambda document: document.commit(edits.grow(document.sheet, growth.pixels)))

    @router.post("/{key}/clear")
    async def clear(key: str) -> State:
        return await change(key, lambda document: document.commit(edits.clear(document.sheet)))

    @router.post("/{key}/fill")
    async def fill(key: str, body: Filling) -> State:
        return await change(
            key, lambda document: document.commit(edits.fill(document.sheet, known_method(body.method)))
        )

    @router.post("/{key}/retry")
    async def retry(key: str, body: Filling) -> State:
        def action(document: Document) -> Changes:
            if not (last := document.history.last_fill):
                raise UnholeError("Nothing has been filled yet.")
            return document.commit(edits.refill(document.sheet, known_method(body.method), document.history.step(last)))

        return await change(key, action)

    async def run_job(key: str, make: Callable[[], Job], *, uses_marks: bool = False) -> State:
        def action(document: Document) -> Changes:
            return document.commit(edits.whole(document.sheet, make(), settings.max_pixels, uses_marks=uses_marks))

        return await change(key, action)

    @router.post("/{key}/find")
    async def find(key: str, body: Finding) -> State:
        return await change(key, lambda document: document.commit(edits.found(document.sheet, body.what)))

    @router.post("/{key}/restore")
    async def restore(key: str, body: Restoring) -> State:
        return await run_job(key, lambda: Restore(**body.model_dump()), uses_marks=body.damage)

    @router.post("/{key}/colorize")
    async def colorize(key: str) -> State:
        return await run_job(key, Colorize)

    @router.post("/{key}/extend")
    async def extend(key: str, body: Extending) -> State:
        return await run_job(key, lambda: Extend(**body.model_dump(), on_blocks=True))

    @router.post("/{key}/undo")
    async def undo(key: str) -> State:
        return await change(key, Document.undo)

    @router.post("/{key}/redo")
    async def redo(key: str) -> State:
        return await change(key, Document.redo)

    @router.post("/{key}/embed", status_code=204)
    async def embed(key: str) -> None:
        await work.run(lambda: selecting.embedding(store.sheet(key), settings.select_model))

    @router.post("/{key}/file")
    async def file(key: str, saving: Saving) -> Response:
        def job() -> Response:
            with store.using(key) as document:
                sheet, name = document.sheet, document.history.facts.name
                filled = document.changed(by_jobs=saving.what != "mask")
                if saving.what == "picture":
                    target = downloads.chosen_format(sheet.picture, saving.format)
                    return downloads.download(sheet.picture, sheet.pixels, filled, target, name)
                made = (exports.layer if saving.what == "layer" else exports.mask)(sheet, filled)
                target = downloads.BY_NAME["png" if "PNG" in downloads.formats_for(made) else "tiff"]
                return downloads.download(made, made.pixels, filled & False, target, name, saving.what)

        return await work.run(job)

    @router.post("/{key}/saved")
    async def saved(key: str, body: Saved) -> State:
        """The page has the whole file. Another tab may have moved on meanwhile."""

        def action(document: Document) -> None:
            if body.revision == document.revision:
                document.history.note(saved=document.history.facts.position)

        return await change(key, action)

    return router
