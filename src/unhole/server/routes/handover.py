"""Open what `unhole edit` was given: for the command that started this editor, and for any later one."""

import contextlib
import os
import secrets
from pathlib import Path
from typing import Annotated
from urllib.parse import unquote_to_bytes, urlencode

from fastapi import APIRouter, Header, HTTPException

from unhole.server import launch
from unhole.server.editor.instance import ROUTE, Card, Visit, Welcome
from unhole.server.editor.opening import open_paths
from unhole.server.editor.store import Store


class Reception:
    def __init__(self, store: Store, address: str, card: Card, pages: contextlib.ExitStack) -> None:
        """`address` is the one for the user. `pages` deletes the private pages when the editor stops."""
        self.store, self.address, self.card, self.pages = store, address, card, pages

    def receive(self, visit: Visit, *, starts: bool = False) -> Welcome:
        """The output folder of the command that `starts` the editor is for earlier work too."""
        output = _decoded(visit.output) if visit.output else None
        for document in self.store.recent() if starts else []:
            document.output = output
        first = open_paths(self.store, [*map(_decoded, visit.paths)], output)
        self.store.output = output or self.store.output  # for the pictures that will be dropped
        link = f"{self.address}#{urlencode({'key': self.card.token} | ({'document': first.id} if first else {}))}"
        return Welcome(link=link, page=self.pages.enter_context(launch.private_page(link)) if visit.browser else None)

    def routes(self) -> APIRouter:
        router = APIRouter(include_in_schema=False)

        @router.post(f"/{ROUTE}")
        def hand_over(visit: Visit, x_secret: Annotated[str, Header()] = "") -> Welcome:
            if not secrets.compare_digest(x_secret.encode(), self.card.secret.encode()):
                raise HTTPException(403, "Only the unhole command on this machine may name a path.")
            return self.receive(visit)

        return router


def _decoded(encoded: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(encoded)))
