import pytest

from waypost.operations import tasks


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def task(person):
    """The id of the store's one task, Ship. `person` keeps the store open until it is closed."""
    return person.run(tasks.create, "Ship").id
