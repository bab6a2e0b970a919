import pytest

from waypost.operations import tasks


@pytest.fixture
def new(person):
    return lambda title="Login", **fields: person.run(tasks.create, title, **fields).id


@pytest.fixture
def task(new):
    return new()


@pytest.fixture
def amber(agent):
    return agent("amber")


@pytest.fixture
def birch(agent):
    return agent("birch")
