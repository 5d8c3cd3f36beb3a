"""Open a link that holds a secret in the user's browser."""

import contextlib
import html
import tempfile
import threading
import webbrowser
from collections.abc import Callable, Iterator
from pathlib import Path

LIFETIME = 60  # seconds


@contextlib.contextmanager
def browser(link: str, otherwise: Callable[[], None]) -> Iterator[None]:
    """Every user can read a browser's command line, so it is given a private file that leads to the link.

    The file lies in the home folder, because a browser in a Snap can read neither hidden nor temporary folders.
    """
    page = f'<!doctype html><title>unhole</title><meta http-equiv="refresh" content="0;url={html.escape(link)}">'
    try:
        with tempfile.NamedTemporaryFile("w", prefix="unhole-", suffix=".html", dir=Path.home(), delete=False) as file:
            file.write(page)
    except OSError:
        otherwise()
        yield
        return
    path = Path(file.name)
    removal = threading.Timer(LIFETIME, path.unlink, [True])
    removal.start()

    def show() -> None:
        if not webbrowser.open(path.as_uri()):
            otherwise()

    threading.Thread(target=show, daemon=True).start()  # some browsers do not return until they are closed
    try:
        yield
    finally:
        removal.cancel()
        path.unlink(missing_ok=True)
