"""Assemble the application."""

import asyncio
import contextlib
import mimetypes
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

import unhole
from unhole.server.editor.store import Store
from unhole.server.gate import Gate
from unhole.server.guard import Guard
from unhole.server.problems import explain_failures
from unhole.server.reference import add_reference
from unhole.server.routes import documents, iopaint, jobs
from unhole.server.settings import Settings
from unhole.server.work import Work

PAGE = Path(__file__).with_name("page")
CORS: dict[str, Any] = {
    "allow_methods": ["GET", "POST"],
    "allow_headers": ["*"],
    "allow_private_network": True,
    "expose_headers": ["Content-Disposition", "Retry-After", "X-Seed", "X-Warnings"],
}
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
        form_limits={"max_files": 8, "max_fields": 64},
        strict_content_type=False,  # some of IOPaint's clients send none; the guard keeps other sites out
    )
    app.state.work = work
    explain_failures(app)
    app.add_middleware(Gate, settings, work)
    app.add_middleware(Guard, settings)
    if settings.origins:  # outermost: a browser's preflight has no token, and refusals must be readable too
        app.add_middleware(CORSMiddleware, allow_origins=settings.origins, **CORS)
    app.include_router(jobs.routes(settings, work))
    app.include_router(iopaint.routes(settings, work))
    if store:
        app.include_router(documents.routes(settings, work, store))
    app.mount("/page", StaticFiles(directory=PAGE))

    @app.get("/", include_in_schema=False)
    async def home() -> Response:
        return FileResponse(PAGE / "editor.html") if store else RedirectResponse("docs")

    add_reference(app, PAGE, has_token=bool(settings.token))
    return app


async def _spill_idle(store: Store | None) -> None:
    while store:
        await asyncio.sleep(60)
        store.spill()
