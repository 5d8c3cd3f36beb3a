"""Assemble the application."""

import asyncio
import contextlib
import mimetypes
from collections.abc import AsyncIterator
from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

import unhole
from unhole.server.editor.store import Store
from unhole.server.gate import Gate
from unhole.server.guard import Guard
from unhole.server.problems import explain_failures
from unhole.server.routes import documents, fill, iopaint
from unhole.server.settings import Settings
from unhole.server.work import Work

PAGE = Path(__file__).with_name("page")
mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which browsers refuse for a module


def create_app(settings: Settings, store: Store | None = None) -> FastAPI:
    """The API; and with a store of documents, the editor too."""
    work = Work(settings.workers)

    @contextlib.asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        spilling = asyncio.create_task(_spill_idle(store))
        with work.running():
            yield
        spilling.cancel()

    app = FastAPI(
        title="unhole",
        version=unhole.__version__,
        summary="Remove anything from a picture, and change nothing else.",
        lifespan=lifespan,
        docs_url=None,  # FastAPI's own pages load their scripts from the internet
        redoc_url=None,
        form_limits={"max_files": 8, "max_fields": 32},
        strict_content_type=False,  # some of IOPaint's clients send none; the guard keeps other sites out
    )
    app.state.work = work
    explain_failures(app)
    app.add_middleware(Gate, settings, work)
    app.add_middleware(Guard, settings)
    app.include_router(fill.routes(settings, work))
    app.include_router(iopaint.routes(settings, work))
    if store:
        app.include_router(documents.routes(settings, work, store))
    app.mount("/page", StaticFiles(directory=PAGE))

    @app.get("/", include_in_schema=False)
    async def home() -> Response:
        return FileResponse(PAGE / "editor.html") if store else RedirectResponse("docs")

    @app.get("/docs", include_in_schema=False)
    async def reference() -> Response:
        return FileResponse(PAGE / "reference.html")

    if settings.token:  # the guard checks it, before any route
        schema = app.openapi()
        schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        schema["security"] = [{"token": []}]
    return app


async def _spill_idle(store: Store | None) -> None:
    while store:
        await asyncio.sleep(60)
        store.spill()
