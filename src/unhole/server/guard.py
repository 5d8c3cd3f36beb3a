"""Decide who may ask: not another site's page, and nobody without the token if there is one."""

import re
import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from unhole.server.problems import problem
from unhole.server.settings import Settings, is_loopback

# A browser cannot send a token when it follows a link. These say nothing about any picture, or are secrets themselves.
PUBLIC = re.compile(r"/|/docs|/openapi\.json|/api/health|/(page|swagger)/.*|/download/[0-9a-f]{32}")
HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([^:]+))(?::\d+)?", re.IGNORECASE)
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # or pictures would stay in the browser's cache
}


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self.app, self.settings = app, settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        return await (self._refusal(scope) or self.app)(scope, receive, send_guarded)

    def _refusal(self, scope: Scope) -> ASGIApp | None:
        headers, path = Headers(scope=scope), scope["path"]
        host, public = headers.get("host", ""), PUBLIC.fullmatch(path)
        # A site can point its own name at this machine. On other addresses any name may be right, and the token guards.
        if is_loopback(self.settings.host) and not ((name := HOST.fullmatch(host)) and is_loopback(name[1] or name[2])):
            return problem(path, 403, "This server answers only to localhost and loopback addresses.")
        foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        link = public and headers.get("sec-fetch-dest") == "document"
        origin = headers.get("origin")
        invited = origin is not None and not {origin, "*"}.isdisjoint(self.settings.origins)
        if not invited and (origin not in (None, f"http://{host}", f"https://{host}") or (foreign and not link)):
            return problem(path, 403, "Another site's page may not use this server, unless --allow-origin names it.")
        if self.settings.token and not public:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not secrets.compare_digest(given.encode(), self.settings.token.encode()):
                return problem(
                    path, 401, "Send the token: Authorization: Bearer TOKEN.", {"WWW-Authenticate": "Bearer"}
                )
        return None
