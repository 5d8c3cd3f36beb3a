"""Turn every failure into a status and one sentence."""

import sqlite3
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from unhole.errors import UnholeError

IOPAINT = "/api/v1/"
MEANINGS = {
    400: "The input cannot be used, or has too many pixels.",
    401: "The server has a token, and the request does not carry it.",
    403: "The request comes from another site's page, or names another host.",
    408: "The body stopped arriving.",
    413: "The body is over the limit.",
    422: "A field is missing, unknown or of the wrong type.",
    503: "The queue is full. Retry-After says how many seconds to wait.",
}


class Missing(UnholeError):
    """What the path names is not there."""


class Problem(BaseModel):
    detail: str = Field(description="The cause, for a person to read.")


class IOPaintProblem(Problem):
    error: str = Field(description="The kind of error.")
    errors: str = Field(description="The same as detail.")
    body: str = Field(description="Empty.")


class Mistake(BaseModel):
    loc: list[str | int]
    msg: str
    type: str


class IOPaintMistakes(BaseModel):
    detail: list[Mistake]


def documented(model: type[BaseModel], *statuses: int) -> dict[int | str, dict[str, Any]]:
    """The `responses` of a route that can fail in these ways."""
    return {status: {"model": model, "description": MEANINGS[status]} for status in statuses}


def problem(path: str, status: int, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    detail = detail[:1000].encode(errors="replace").decode()  # it may quote the client
    body = Problem(detail=detail)
    if path.startswith(IOPAINT):
        body = IOPaintProblem(detail=detail, error="HTTPException", errors=detail, body="")
    return JSONResponse(body.model_dump(), status, headers)


def explain_failures(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> JSONResponse:
        return problem(request.scope["path"], error.status_code, error.detail, error.headers)

    @app.exception_handler(UnholeError)
    async def bad_input(request: Request, error: UnholeError) -> JSONResponse:
        return problem(request.scope["path"], 404 if isinstance(error, Missing) else 400, str(error))

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> JSONResponse:
        """FastAPI's own answer would repeat the input, which may be a whole picture."""
        if request.scope["path"].startswith(IOPAINT):
            return JSONResponse(IOPaintMistakes.model_validate({"detail": error.errors()}).model_dump(), 422)
        causes = (f"{'.'.join(map(str, item['loc'][1:])) or 'body'}: {item['msg']}" for item in error.errors())
        return problem(request.scope["path"], 422, "; ".join(causes))

    @app.exception_handler(MemoryError)
    async def out_of_memory(request: Request, error: MemoryError) -> JSONResponse:
        return problem(request.scope["path"], 400, "There is not enough memory for this picture.")

    @app.exception_handler(OSError)
    @app.exception_handler(sqlite3.Error)
    async def disk_failed(request: Request, error: Exception) -> JSONResponse:
        reason = getattr(error, "strerror", None) or error
        return problem(request.scope["path"], 507, f"The server cannot use its disk: {reason}.")
