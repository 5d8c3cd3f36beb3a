"""The routes by which a document leaves the editor."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from unhole.errors import UnholeError
from unhole.server import downloads
from unhole.server.editor import exports, saving
from unhole.server.editor.saving import Parcel
from unhole.server.editor.store import Store
from unhole.server.problems import Missing
from unhole.server.routes.bodies import Exporting, Saving
from unhole.server.work import Work, heard

EXPIRED = "This download has expired. Save the picture again."
UNCLAIMED = 20.0  # seconds for which a parcel waits for the browser
# A browser that refuses a download hangs up, but only after the start has come. So the end waits this many seconds.
SECOND_THOUGHTS = 0.75


class Outcome(BaseModel):
    written: list[str] = []  # paths
    parcel: str | None = None
    name: str = ""  # the parcel's
    failures: list[str] = []
    warnings: list[str] = []


def routes(work: Work, store: Store) -> APIRouter:
    router, parcels, deliveries = APIRouter(), dict[str, Parcel](), dict[str, asyncio.Task[bool]]()

    async def follow(parcel: Parcel) -> bool:
        """Until the browser has taken the whole parcel, has refused it, or has not asked for it in time."""
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(parcel.settled.wait(), UNCLAIMED)
        if not parcels.pop(parcel.id, None):
            await parcel.settled.wait()
        parcel.file.close()
        if parcel.was_taken:
            await asyncio.to_thread(parcel.note_sent)
        return parcel.was_taken

    @router.post("/api/documents/save")
    async def save(body: Saving) -> Outcome:
        """Write the documents that have an output folder, and pack the others. One that fails stops no other."""

        def job() -> tuple[Outcome, Parcel]:
            documents = [store.find(key, discarded=True) for key in body.ids]
            if body.only_edited:
                documents = [each for each in documents if each.history.facts.position and not saving.is_written(each)]
            outcome, parcel = Outcome(), Parcel(store.folder, several=sum(not each.output for each in documents) > 1)
            for document in documents:
                try:
                    with store.using(document.id):
                        if document.output:
                            outcome.written.append(downloads.printable(str(saving.write(document, body.format))))
                        else:
                            parcel.add(document, body.format)
                except UnholeError as error:
                    outcome.failures.append(downloads.printable(str(error)))
            parcel.seal()
            outcome.warnings = heard()
            return outcome, parcel

        outcome, parcel = await work.run(job)
        if parcel.is_empty:
            parcel.file.close()
        else:
            parcels[parcel.id], outcome.parcel, outcome.name = parcel, parcel.id, parcel.name
            deliveries[parcel.id] = asyncio.create_task(follow(parcel))
        return outcome

    @router.get("/download/{ticket}")
    async def download(ticket: str, request: Request) -> Response:
        """The browser's own request, which cannot carry the token. A ticket works once."""
        if not (parcel := parcels.pop(ticket, None)):
            raise Missing(EXPIRED)
        headers = downloads.attachment(parcel.name, size := parcel.file.seek(0, os.SEEK_END))
        return StreamingResponse(_delivered(parcel, size, request), headers=headers, media_type=parcel.media_type)

    @router.get("/api/documents/parcels/{ticket}")
    async def was_taken(ticket: str) -> bool:
        if not (delivery := deliveries.pop(ticket, None)):
            raise Missing(EXPIRED)
        return await delivery

    @router.post("/api/documents/{key}/file")
    async def export(key: str, body: Exporting) -> Response:
        """A file made from the document, which does not count as saving it."""

        def job() -> Response:
            with store.using(key) as document:
                working, (by_fills, by_jobs) = document.working, document.changed()
                if body.what == "picture":
                    target = downloads.chosen_format(working.picture, body.format)
                    return downloads.download(
                        working.picture, working.pixels, by_fills | by_jobs, target, document.name
                    )
                is_layer = body.what == "layer"
                made = exports.layer(working, by_fills | by_jobs) if is_layer else exports.mask(working, by_fills)
                target = downloads.BY_NAME["png" if "PNG" in downloads.formats_for(made) else "tiff"]
                return downloads.download(made, made.pixels, by_fills & False, target, document.name, body.what)

        return await work.run(job)

    return router


async def _delivered(parcel: Parcel, size: int, request: Request) -> AsyncIterator[bytes]:
    try:
        parcel.file.seek(0)
        while left := size - 1 - parcel.file.tell():
            yield await asyncio.to_thread(parcel.file.read, min(left, downloads.CHUNK))
        await asyncio.sleep(SECOND_THOUGHTS)  # if it hangs up meanwhile, the response is cancelled
        if not await request.is_disconnected():
            parcel.was_taken = True
            yield parcel.file.read()
    finally:
        parcel.settled.set()
