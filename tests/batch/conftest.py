import pytest
from batch.kit import Archive


@pytest.fixture
def archive(tmp_path):
    return Archive(tmp_path)
