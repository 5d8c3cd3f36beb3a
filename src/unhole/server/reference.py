"""Swagger UI, from files in this installation."""

from pathlib import Path
from typing import Any

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles


def add_reference(app: FastAPI, pages: Path, *, has_token: bool) -> None:
    """FastAPI's own page has an inline script, which our policy would block."""
    app.mount("/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))

    @app.get("/docs", include_in_schema=False)
    async def reference() -> Response:
        return FileResponse(pages / "reference.html")

    generated = app.openapi
    app.openapi = lambda: app.openapi_schema or _completed(generated(), has_token)  # type: ignore[method-assign]


def _completed(schema: dict[str, Any], has_token: bool) -> dict[str, Any]:
    """In place, with what Swagger UI needs to be told and FastAPI leaves out."""
    if has_token:  # the guard checks it, before any route
        schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        schema["security"] = [{"token": []}]
    for operation in (operation for path in schema["paths"].values() for operation in path.values()):
        if form := operation.get("requestBody", {}).get("content", {}).get("multipart/form-data"):
            fields = schema["components"]["schemas"][form["schema"]["$ref"].rpartition("/")[2]]["properties"]
            for name, field in fields.items():
                if field.get("contentMediaType") == "application/octet-stream":
                    field["format"] = "binary"  # or else it offers no file chooser
                elif "contentMediaType" in field:  # JSON as text, for which it would offer one
                    del field["contentMediaType"]
                elif field.get("type") == "array":  # or else it joins the items with commas
                    form.setdefault("encoding", {})[name] = {"style": "form", "explode": True}
                if "default" not in field:  # or else it makes up a value, and sends it
                    field["example"] = [] if field.get("type") == "array" else ""
    return schema
