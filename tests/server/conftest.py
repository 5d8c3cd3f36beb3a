import contextlib

import pytest
from server.kit import BEARER, TOKEN, client_of, serving

from unhole.server.editor.store import Store
from unhole.server.settings import Settings


@pytest.fixture
def serve():
    """Start a server with these settings, and give a client of it. With a folder, it has the editor."""
    with contextlib.ExitStack() as stack:

        def serve(folder=None, **given):
            settings = Settings(**{"token": TOKEN if folder else None} | given)
            store = stack.enter_context(contextlib.closing(Store(folder, settings))) if folder else None
            address = stack.enter_context(serving(settings, store))
            client = stack.enter_context(client_of(address, headers=BEARER if folder else {}))
            client.store = store
            return client

        yield serve


@pytest.fixture
def client(serve):
    return serve()


@pytest.fixture
def editor(serve, tmp_path):
    return serve(tmp_path / "state")
