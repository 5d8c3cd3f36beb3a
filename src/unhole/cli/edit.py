"""`unhole edit`."""

import contextlib
import os
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

from typer import Argument, Option

from unhole.cli.options import Device, Megapixels
from unhole.cli.serve import UploadMB
from unhole.errors import UnholeError
from unhole.server.settings import Settings

if TYPE_CHECKING:
    from unhole.server.editor.instance import Visit, Welcome

PORT = 8765
LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # by which this machine reaches a server that listens everywhere
Pictures = Annotated[
    list[Path] | None, Argument(metavar="[FILES_OR_FOLDER]", help="Opened at once, and never changed.")
]
Output = Annotated[Path | None, Option("--output", "-o", help="A folder to save to, in place of downloading.")]


def edit(
    pictures: Pictures = None,
    output: Output = None,
    browser: Annotated[bool, Option(help="Open the page, or only print its link.")] = True,
    host: Annotated[str, Option(help="0.0.0.0 lets a tablet that has the link connect.")] = Settings.host,
    port: Annotated[int | None, Option(min=0, max=65535, help=f"By default {PORT}, or any if that is taken.")] = None,
    folder: Annotated[Path | None, Option(help="Where edits are kept. By default ~/.local/state/unhole.")] = None,
    memory_mb: Annotated[int, Option(min=1, help="For open pictures; the rest wait on disk.")] = Settings.memory_mb,
    max_megapixels: Megapixels = Settings.max_megapixels,
    max_upload_mb: UploadMB = Settings.max_upload_mb,
    select_model: Annotated[str, Option(help="For click-to-select: a hub name or a folder.")] = Settings.select_model,
    device: Device = None,
) -> None:
    """Paint over things in your browser, and save the pictures without them."""
    token = os.environ.get("UNHOLE_TOKEN") or os.urandom(16).hex()
    settings = Settings(host, token, max_megapixels, max_upload_mb, memory_mb=memory_mb, select_model=select_model)
    folder = folder or Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "unhole")
    if output and output.exists() and not output.is_dir():
        raise UnholeError(f"{output} is a file. Give -o a folder.")
    from unhole.runtime import devices
    from unhole.server.editor.instance import Visit, sole_editor

    devices.use(device)
    paths = [quote(os.fsencode(path.absolute())) for path in pictures or []]
    visit = Visit(paths=paths, output=quote(os.fsencode(output.resolve())) if output else None, browser=browser)
    try:
        with sole_editor(folder, visit) as welcome:
            if not welcome:
                return _run(settings, token, port, folder, visit)
    except OSError as error:
        raise UnholeError(f"Cannot use {error.filename or folder}: {error.strerror}.") from error
    _announce(welcome, "It was running already, and keeps the options that it was started with.", browser=browser)
    return _show(welcome) if browser else None


def _run(settings: Settings, token: str, port: int | None, folder: Path, visit: "Visit") -> None:
    from unhole.server import running
    from unhole.server.app import create_app
    from unhole.server.editor.instance import Card
    from unhole.server.editor.store import Store
    from unhole.server.routes.handover import Reception

    with contextlib.ExitStack() as stack:
        try:
            listener = stack.enter_context(running.listen(settings.host, PORT if port is None else port))
        except UnholeError:
            if port is not None:
                raise
            listener = stack.enter_context(running.listen(settings.host, 0))
        host, port = listener.getsockname()[:2]
        host = LOOPBACK.get(host, host)
        card = Card.new(f"http://{f'[{host}]' if ':' in host else host}:{port}/", token)
        store = stack.enter_context(contextlib.closing(Store(folder, settings)))
        reception, app = Reception(store, running.address(listener), card, stack), create_app(settings, store)
        app.include_router(reception.routes())
        welcome = reception.receive(visit, starts=True)
        card.leave(folder)
        _announce(welcome, "Ctrl+C stops the editor.", browser=visit.browser)
        if visit.browser:
            threading.Thread(target=_show, args=(welcome,), daemon=True).start()
        running.run(app, listener, "warning")
        kept = [each for each in store.recent() if each.standing == "unsaved" and not each.history.facts.discarded]
        if names := ", ".join(document.name for document in kept):
            print(f"Unsaved edits to {names} are kept. Run 'unhole edit' to go on with them.")


def _announce(welcome: "Welcome", note: str, *, browser: bool) -> None:
    if not browser or sys.stdout.isatty():
        print(f"The editor is at {welcome.link}\nKeep this link to yourself. {note}", flush=True)
    else:  # this may be a log
        address = welcome.link.partition("#")[0]
        print(f"The editor is opening at {address}. To get its link instead, use --no-browser. {note}", flush=True)


def _show(welcome: "Welcome") -> None:
    from unhole.server import launch

    if not launch.show(welcome.page) and not sys.stdout.isatty():
        _announce(welcome, "No browser could be started.", browser=False)
