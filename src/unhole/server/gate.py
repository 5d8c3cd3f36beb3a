"""Bound what requests can cost, before their bodies are read: how many there are, and how large."""

import asyncio
import re

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from unhole.jobs.catalogue import JOBS
from unhole.server.problems import problem
from unhole.server.settings import MB, Settings
from unhole.server.work import Work

# These stream to disk; other bodies are held in memory.
UPLOADS = re.compile(rf"/api/({'|'.join(JOBS)}|v1/gen-info|documents(/\w+/import)?)")
PATIENCE = 60.0  # seconds for which a silent client keeps its place
RETRY_AFTER = "2"


class Gate:
    def __init__(self, app: ASGIApp, settings: Settings, work: Work) -> None:
        self.app, self.settings, self.work = app, settings, work

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST":
            return await self.app(scope, receive, send)
        headers, path, received = Headers(scope=scope), scope["path"], 0
        upload = UPLOADS.fullmatch(path) and headers.get("content-type", "").lower().startswith("multipart/form-data")
        limit = self.settings.max_upload_mb if upload else self.settings.max_json_mb
        too_large = f"The request is over the limit of {limit} MB, set by --max-{'upload' if upload else 'json'}-mb."
        if int(headers.get("content-length", 0)) > limit * MB:
            return await problem(path, 413, too_large)(scope, receive, send)
        if self.work.admitted >= self.settings.workers + self.settings.queue:
            busy = problem(path, 503, "The server is busy; try again shortly.", {"Retry-After": RETRY_AFTER})
            return await busy(scope, receive, send)
        uploading = True

        async def receive_limited() -> Message:
            nonlocal received, uploading
            try:
                message = await asyncio.wait_for(receive(), PATIENCE if uploading else None)
            except TimeoutError:
                raise HTTPException(408, "The request's body stopped arriving.") from None
            received, uploading = received + len(message.get("body", b"")), message.get("more_body", False)
            if received > limit * MB:
                raise HTTPException(413, too_large)
            return message

        self.work.admitted += 1
        try:
            return await self.app(scope, receive_limited, lambda message: asyncio.wait_for(send(message), PATIENCE))
        finally:
            self.work.admitted -= 1
