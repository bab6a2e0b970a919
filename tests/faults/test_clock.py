"""A clock that jumps, either way."""

import pytest

from tests.faults.doors import titles
from tests.tui.driver import running
from waypost.errors import Refused
from waypost.operations import claims, status, tasks
from waypost.work import lookup

either_way = pytest.mark.parametrize("days", [-400, 400])


@either_way
def test_the_last_edit_wins_whatever_the_clock_said(person, task, clock, days):
    clock.advance(days=days)
    person.run(tasks.update, task, title="During")
    assert person.run(lookup.task, task).title == "During"
    clock.advance(days=-days)
    person.run(tasks.update, task, title="After")
    assert titles() == ["After"]


@either_way
def test_an_agent_at_work_keeps_its_claim(agent, task, clock, days):
    amber = agent("amber")
    amber.run(claims.claim, task)
    clock.advance(days=days)
    assert [held.id for held in amber.run(claims.heartbeat)] == [task]
    with pytest.raises(Refused, match="amber"):
        agent("birch").run(claims.claim, task)
    amber.run(status.close, [task])


@either_way
def test_a_dead_agents_claim_still_lapses(agent, task, clock, days):
    agent("amber").run(claims.claim, task)
    clock.advance(days=days)
    birch = agent("birch")
    birch.run(lookup.task, task)
    clock.advance(minutes=31)
    assert birch.run(claims.claim, task).assignee == "birch"


@either_way
@pytest.mark.anyio
async def test_the_app_keeps_up(person, agent, task, clock, days):
    async with running(person) as ui:
        agent("amber").run(claims.claim, task)
        await ui.sees("amber")
        clock.advance(days=days)
        agent("birch").run(tasks.create, "After the jump")
        await ui.sees("After the jump")
