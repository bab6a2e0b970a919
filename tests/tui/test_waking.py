"""What the workstation says when an answer cannot wake its agent."""

import json

import pytest

from tests.support import waypost
from tests.tui.driver import running
from waypost.operations import hooks, messages

pytestmark = pytest.mark.anyio


async def test_the_jump_is_offered_for_an_agent_that_cannot_be_woken(person, agent):
    environ = {"TMUX": f"{person.folder}/no-server,1,0", "WAYPOST_AGENT": "amber"}
    waypost("hook", "start", "--host", "gemini", env=environ, input=json.dumps({"session_id": "s1"}))
    amber = agent("amber")
    amber.run(messages.ask, "How?", options=["Up", "Down"])
    amber.run(hooks.wait)
    async with running(person, (160, 48)) as ui:
        await ui.press("5", "a", "1")
        await ui.sees("woken")
        (toast,) = ui.app._notifications
        assert "select its claim or message and press w." in toast.message
