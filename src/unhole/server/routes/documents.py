"""The routes behind the editor's page. They are private to it, and change with it.

Those here open, list, show and discard documents.
"""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Response, UploadFile
from pydantic import BaseModel

from unhole.detect import coco, models
from unhole.errors import UnholeError
from unhole.geometry import Box
from unhole.images.formats import SUFFIXES
from unhole.server import downloads
from unhole.server.editor import marking, opening, selecting, thumbnails
from unhole.server.editor.document import Document
from unhole.server.editor.pyramid import TILE
from unhole.server.editor.state import State, Summary, state
from unhole.server.editor.store import Store
from unhole.server.editor.working import PAINTS, View
from unhole.server.routes import editing, saving
from unhole.server.settings import MB, Settings
from unhole.server.work import Work

Place = Annotated[int, Query(ge=0)]
Side = Annotated[int, Query(ge=1, le=TILE)]
PATH = "/api/documents"


class Upload(BaseModel):
    """How the page came by a file. Without any of these, it is a new document."""

    resume: bool = False  # earlier work on the same file takes its place
    first: bool = False  # of several
    beside: str | None = None  # it joins this document's group, and is not loaded
    onto: str | None = None  # it was dropped on this document, whose marks it joins if it is a mask


def routes(settings: Settings, work: Work, store: Store) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get(PATH)
    def overview() -> dict[str, Any]:
        return {
            "documents": [Summary.of(document) for document in store.recent() if document.is_work],
            "tile": TILE,
            "paints": PAINTS,
            "suffixes": SUFFIXES,
            "max_upload": settings.max_upload_mb * MB,
            "max_pictures": opening.MOST,
            "cannot_select": None if models.installed() else selecting.INSTALL,
            "classes": sorted(coco.CLASSES),
        }

    @router.post(PATH)
    async def add(file: UploadFile, how: Annotated[Upload, Query()]) -> State | Summary:
        def job() -> State | Summary:
            group = store.find(how.beside, discarded=True).group if how.beside else []
            new = store.add(file.file, downloads.plain_name(file.filename))
            if how.beside:
                return Summary.of(opening.join(store, new, group, alone=False))
            try:
                document = opening.join(store, new, group, alone=not how.first) if how.resume else new
                store.working(document.id)
            except BaseException:
                store.delete(new)
                raise
            return (how.onto and document is new and _marked_by(new, how.onto, store)) or current(document.id)

        return await work.run(job)

    @router.get(PATH + "/{key}")
    def current(key: str) -> State:
        with store.using(key) as document:
            return state(document)

    @router.get(PATH + "/{key}/group")
    def group(key: str) -> list[Summary]:
        return [Summary.of(each) for each in store.find(key).group if not each.history.facts.discarded]

    @router.post(PATH + "/{key}/afresh")
    def afresh(key: str) -> Summary:
        """A new document of the same file, in this one's place in its group. This one stays in the list."""
        old = store.find(key)
        new = store.refer(old.file, old.name)
        new.output, new.group, old.group = old.output, old.group, [old]
        new.group[new.group.index(old)] = new
        return Summary.of(new)

    @router.post(PATH + "/{key}/discard")
    def discard(key: str, revision: int) -> Summary:
        """It can be brought back until the editor stops. `revision` is the one that the user saw."""
        with (document := store.find(key, discarded=True)).lock:
            if revision != document.revision:
                raise HTTPException(409, f"{document.name} was not discarded: it has been edited in another tab.")
            return _set_aside(document, discarded=True)

    @router.post(PATH + "/{key}/recover")
    def recover(key: str) -> Summary:
        with (document := store.find(key, discarded=True)).lock:
            return _set_aside(document, discarded=False)

    @router.get(PATH + "/{key}/thumbnail")
    def thumbnail(key: str) -> Response:
        if not (document := store.documents.get(key)):  # `find` would count this as a use, and keep it in memory
            raise UnholeError("This picture is no longer open.")
        return Response(thumbnails.of_document(document, settings.max_pixels), media_type=thumbnails.MEDIA_TYPE)

    @router.get(PATH + "/{key}/views/{view}")
    def part(key: str, view: View, level: Place, x: Place, y: Place, width: Side, height: Side) -> Response:
        data, kind = store.working(key).render(view, level, Box(y, x, y + height, x + width))
        return Response(data, media_type=kind)

    router.include_router(saving.routes(work, store))
    router.include_router(editing.routes(settings, work, store))
    return router


def _marked_by(dropped: Document, key: str, store: Store) -> State | None:
    """If what was dropped is a mask, mark the other document with it, and forget it."""
    candidate = store.working(dropped.id)
    with store.using(key) as document:
        if (mask := opening.as_mask(candidate, dropped.name, document.working.box.shape)) is None:
            return None
        since = document.revision
        marked = state(document, document.commit(marking.proposed(document.working, mask)), since)
    store.delete(dropped)
    return marked


def _set_aside(document: Document, *, discarded: bool) -> Summary:
    document.history.note(discarded=discarded, modified=document.history.facts.modified)
    document.unload()
    return Summary.of(document)
