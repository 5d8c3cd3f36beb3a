"""`unhole edit`."""

import contextlib
import os
import sys
from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode

from typer import Argument, Option

from unhole.cli.options import Megapixels
from unhole.cli.serve import UploadMB
from unhole.errors import UnholeError
from unhole.server.settings import Settings

PORT = 8765


def edit(
    image: Annotated[Path | None, Argument(metavar="IMAGE", help="Opened at once. It is never changed.")] = None,
    browser: Annotated[bool, Option(help="Open the page, or only print its link.")] = True,
    host: Annotated[str, Option(help="0.0.0.0 lets a tablet that has the link connect.")] = Settings.host,
    port: Annotated[int | None, Option(min=0, max=65535, help=f"By default {PORT}, or any if that is taken.")] = None,
    folder: Annotated[Path | None, Option(help="Where edits are kept. By default ~/.local/state/unhole.")] = None,
    memory_mb: Annotated[int, Option(min=1, help="For open pictures; the rest wait on disk.")] = Settings.memory_mb,
    max_megapixels: Megapixels = Settings.max_megapixels,
    max_upload_mb: UploadMB = Settings.max_upload_mb,
    select_model: Annotated[str, Option(help="For click-to-select: a hub name or a folder.")] = Settings.select_model,
) -> None:
    """Paint over things in your browser, and save the picture without them."""
    token = os.environ.get("UNHOLE_TOKEN") or os.urandom(16).hex()
    settings = Settings(host, token, max_megapixels, max_upload_mb, memory_mb=memory_mb, select_model=select_model)
    folder = folder or Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "unhole")
    from unhole.server import launch, running
    from unhole.server.app import create_app
    from unhole.server.downloads import plain_name
    from unhole.server.editor.store import Store

    with contextlib.ExitStack() as stack:
        try:
            listener = stack.enter_context(running.listen(host, PORT if port is None else port))
        except UnholeError:
            if port is not None:
                raise
            listener = stack.enter_context(running.listen(host, 0))
        secret = {"key": token}
        try:
            store = stack.enter_context(contextlib.closing(Store(folder, settings)))
            if image:
                with image.open("rb") as file:
                    secret["document"] = store.add(file, plain_name(image.name)).id
        except OSError as error:
            raise UnholeError(f"Cannot use {error.filename or folder}: {error.strerror}.") from error
        address = running.address(listener)
        link = f"{address}#{urlencode(secret)}"

        def print_link() -> None:
            print(f"The editor is at {link}\nKeep this link to yourself. Ctrl+C stops the editor.", flush=True)

        if not browser or sys.stdout.isatty():
            print_link()
        else:  # this may be a log
            print(f"The editor is opening at {address}. To get its link instead, use --no-browser.", flush=True)
        if browser:
            stack.enter_context(launch.browser(link, (lambda: None) if sys.stdout.isatty() else print_link))
        running.run(create_app(settings, store), listener, "warning")
        if unsaved := [document.history.facts.name for document in store.recent() if document.history.unsaved]:
            print(f"Unsaved edits to {', '.join(unsaved)} are kept. Run 'unhole edit' to go on with them.")
