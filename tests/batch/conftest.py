from concurrent.futures import Future

import pytest
from batch.kit import Archive

from unhole.batch import local, worker


@pytest.fixture
def archive(tmp_path):
    return Archive(tmp_path)


@pytest.fixture
def inline(monkeypatch):
    """Work in this process, which is quicker, and sees what a test has patched."""

    def submit(self, order, memory):
        (future := Future()).set_result(worker.process(order))
        return future

    monkeypatch.setattr(local.Local, "submit", submit)
