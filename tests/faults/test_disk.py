"""A disk that is full, or that may not be written."""

import os

import pytest

from tests.faults.doors import (
    Mcp,
    bound_by_modes,
    cli,
    hook,
    make_read_only,
    make_writable,
    no_room,
    refusal,
    titles,
)
from tests.terminal import Terminal


@pytest.fixture
def tmp_path(disk_path):
    return disk_path


@pytest.fixture(params=["full", "read-only"])
def fault(request, person, task):
    """What a child must do to meet the fault, and the advice that it should get."""
    hook("start")
    # As if the agent had been quiet for a minute, so that its next call renews its lease.
    person._store.sql("UPDATE agents SET seen_at = seen_at - 60000")
    if request.param == "full":
        yield no_room, "Free some space"
    else:
        make_read_only(person.folder)
        yield bound_by_modes, "permissions"
        make_writable(person.folder)


def test_every_door_refuses_writes_in_words_and_agents_still_read(person, fault):
    prepare, advice = fault
    assert advice in refusal("create", "Lost", prepare=prepare)
    assert "Ship" in cli("--as", "amber", "ready", prepare=prepare).stdout
    assert advice in hook("stop", prepare=prepare).stderr
    assert advice in hook("start", "s2", prepare=prepare).stdout
    hook("tool", prepare=prepare)
    with Mcp(prepare) as mcp:
        assert advice in mcp("create", title="Lost", fails=True)
        assert "Ship" in mcp("ready")
    with Terminal(prepare=prepare) as app:
        app.sees("Ship")
        app.type("c")
        app.sees(advice.split()[-1])  # a toast may wrap anywhere
        app.type("q")
        assert app.wait() == 0
    make_writable(person.folder)
    assert titles() == ["Ship"]


def test_a_store_that_nobody_has_open_cannot_be_read_either_and_says_why(person, fault):
    prepare, advice = fault
    make_writable(person.folder)
    person.close()
    if prepare is bound_by_modes:
        make_read_only(person.folder)
    assert advice in refusal("ready", prepare=prepare)
    assert advice in hook("tool", prepare=prepare).stderr
    make_writable(person.folder)
    assert titles() == ["Ship"]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_output_that_cannot_be_saved_says_that_the_write_stands(task):
    with open("/dev/full", "w") as full:
        assert "No space left" in (said := refusal("create", "Kept", stdout=full))
    assert "stands" in said
    assert titles() == ["Kept", "Ship"]
