from pathlib import Path

import pytest

from overfit.core.errors import InputError
from overfit.data.tables.source import TableData, load


@pytest.fixture
def save(tmp_path):
    """Writes text, as UTF-8, or bytes, and gives the path."""

    def save(content, name="t.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(save):
    """Loads the content of a file, a path or inline rows, with these keys of `data`."""

    def read(table, classes=False, needed=None, **keys):
        if isinstance(table, str | bytes):
            table = save(table)
        keys |= {"rows": table} if isinstance(table, list) else {"file": str(table)}
        return load(TableData(**keys), classes=classes, needed=needed)

    return read


@pytest.fixture
def refusal(read):
    """The key and message with which loading fails."""

    def refusal(table, **keys):
        with pytest.raises(InputError) as caught:
            read(table, **keys)
        assert caught.value.key
        return str(caught.value)

    return refusal


@pytest.fixture
def case():
    """The path of a small table as people have them."""
    return lambda name: Path(__file__).parents[2] / "fixtures" / "tables" / name
