import pytest

from evenroute import InputError
from evenroute.formats.read import Settings, load


@pytest.fixture
def reading(tmp_path):
    """Save text or bytes as a file, and load it."""

    def save_and_load(contents, **settings):
        path = tmp_path / "input.txt"
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return load(path, Settings(**settings))

    return save_and_load


@pytest.fixture
def refusal(reading):
    """The message with which a file is refused. It must name the file."""

    def message(contents, **settings):
        with pytest.raises(InputError, match=r"input\.txt") as caught:
            reading(contents, **settings)
        return str(caught.value)

    return message
