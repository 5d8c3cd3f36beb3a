import pytest


@pytest.fixture
def save(tmp_path):
    """Put bytes in a new file, and give its path."""

    def save(name, data):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return save
