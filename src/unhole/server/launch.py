"""Open a link that holds a secret in the user's browser."""

import contextlib
import html
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from pathlib import Path

LIFETIME = 60  # seconds


@contextlib.contextmanager
def private_page(link: str) -> Iterator[Path | None]:
    """Every user can read a browser's command line, so it is given a private file that leads to the link.

    The file lies in the home folder, because a browser in a Snap can read neither hidden nor temporary folders.
    """
    page = f'<!doctype html><title>unhole</title><meta http-equiv="refresh" content="0;url={html.escape(link)}">'
    try:
        with tempfile.NamedTemporaryFile("w", prefix="unhole-", suffix=".html", dir=Path.home(), delete=False) as file:
            file.write(page)
    except OSError:
        yield None
        return
    path = Path(file.name)
    removal = threading.Timer(LIFETIME, path.unlink, [True])
    removal.start()
    try:
        yield path
    finally:
        removal.cancel()
        path.unlink(missing_ok=True)


def show(page: Path | None) -> bool:
    """Whether a browser was started. Some do not return until they are closed."""
    return page is not None and webbrowser.open(page.as_uri())
