"""Who is told of an event."""

from tests.db.clones import clone, exchange
from waypost.operations import claims, messages, tasks


def test_an_agent_hears_its_namesake_on_another_machine_but_not_itself(clock):
    with clone(clock) as here, clone(clock) as there:
        amber = here.session("amber")
        task = amber.run(claims.claim, here.run(tasks.create, "Passkey login").id).id
        exchange(here, there)
        amber.run(messages.note, task, "Written here")
        there.session("amber").run(messages.note, task, "Written there")
        exchange(here, there)
        (told,) = amber.news().items
        assert "Written there" in told.text
