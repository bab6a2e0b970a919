"""What a host's hooks report of a permission prompt. The agent's next call ends it."""

from waypost.db.call import Call
from waypost.db.local import AgentRow
from waypost.system import transcripts
from waypost.util.times import DAY
from waypost.work.prompts import Prompt


def expect(call: Call, session_id: str | None) -> None:
    """The host needs leave for a call. It may yet refuse by itself, as it does when nobody is there."""
    with call.store.writing(durable=False):
        _keep(call, call.caller.name, Prompt(call.now, session_id))


def show(call: Call, session_id: str | None, transcript: str) -> None:
    """A prompt is on the screen: the one that the session's agent or its subagent expected, or a new one.

    The lease pauses, as it does for any agent that waits for the person.
    """
    with call.store.writing(durable=False):
        asking = call.store.rows(AgentRow.select().where(AgentRow.prompt.is_null(False)))
        prompts = {row.name: Prompt.of(row) for row in asking if row.expires_at > call.now}
        expected = {name: one for name, one in prompts.items() if one and one.session_id == session_id}
        new = {name: one for name, one in expected.items() if not one.is_shown}
        for name, one in (new or expected or {call.caller.name: Prompt(call.now, session_id)}).items():
            shown = one._replace(is_shown=True, transcript=transcript, start=transcripts.size(transcript))
            _keep(call, name, shown, expires_at=call.now + DAY)


def _keep(call: Call, name: str, prompt: Prompt, **values: int) -> None:
    call.store.run(AgentRow.update(prompt=prompt.as_text(), **values).where(AgentRow.name == name))
    call.store.mark_changed()
