"""Three stores with skewed clocks change at random and sync in random order, through real git."""

import random
from contextlib import suppress

import pytest

from tests.db.commands import COMMANDS
from tests.support import Clock
from waypost.db import events
from waypost.errors import NotFound, Refused
from waypost.operations import conflicts as resolving
from waypost.operations import knowledge
from waypost.session import Arrival
from waypost.views import conflicts

SKEWS = {"behind": -86_400, "right": 0, "ahead": 3_600}


@pytest.fixture(params=[1, 2])
def chance(request):
    events.ids.seed(request.param)
    yield random.Random(request.param)
    events.ids.seed()


def test_they_end_identical_with_every_acknowledged_write(team, chance):
    members = [team.join(name, clock=Clock(1_800_000_000 + skew)) for name, skew in SKEWS.items()]
    ids = [members[0].create(f"Task {number}") for number in range(4)]
    members[0].run(knowledge.decide, "A", why="B")
    for member in members:
        member.sync()
    acknowledged = set()
    for _ in range(10):
        for _ in range(15):
            member = chance.choice(members)
            member.clock.advance(seconds=chance.randint(-5, 60))
            session = chance.choice([member.session, member.session.for_caller("amber", Arrival("mcp"))])
            with suppress(Refused, NotFound):
                command = COMMANDS[chance.choice(list(COMMANDS))]
                command(session.run, chance.choice(ids), chance.choice(ids), chance.randrange(4))
        member = chance.choice(members)
        acknowledged |= member.state()[0]
        member.sync()
    acknowledged = acknowledged.union(*(member.state()[0] for member in members))

    def meet():
        for member in [*chance.sample(members, 3), *members]:
            member.sync()
        assert members[0].state() == members[1].state() == members[2].state()

    meet()
    assert members[0].state()[0] == acknowledged and len(acknowledged) > 60
    assert members[0].run(conflicts.conflicts).total
    assert len({tuple(one.id for one in member.run(conflicts.conflicts).items) for member in members}) == 1
    for _ in range(30):
        for conflict in members[0].run(conflicts.conflicts).items[:1]:
            members[0].run(resolving.resolve, conflict.id, chance.choice(conflict.sides).number)
    meet()
    assert [member.run(conflicts.conflicts).total for member in members] == [0, 0, 0]
