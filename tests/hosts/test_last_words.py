"""The last message of an agent that was killed in mid-turn, from its host's transcript."""

import json
import os

import pytest

from tests.hosts.test_hooks import clocked_hook, hook, name_in  # noqa: F401
from waypost.callers import presence
from waypost.operations import briefing, claims, messages, redacting, settings, status, tasks, trails

TOKEN = "ghp_" + "aB3" * 12
LINES = {
    "claude": lambda text: {"message": {"role": "assistant", "content": [{"type": "text", "text": text}]}},
    "codex": lambda text: {
        "type": "response_item",
        "payload": {"role": "assistant", "content": [{"type": "output_text", "text": text}]},
    },
    "gemini": lambda text: {"type": "gemini", "content": text},
}


class Talker:
    """An agent at work on a task, whose host writes a transcript."""

    def __init__(self, person, agent, path):
        self.person, self.path = person, path
        self.says("About earlier work")
        self.session = agent(name_in(hook("start", transcript_path=str(path))))
        assert not person.run(trails.kept).items
        self.is_asked()
        self.task = self.takes("VAT")

    def is_asked(self):
        hook("prompt", prompt="Go on", transcript_path=str(self.path))

    def takes(self, title):
        task = self.person.run(tasks.create, title).id
        self.session.run(claims.claim, task)
        hook("tool", tool_name="Bash", tool_input={"command": "ls"}, tool_response={})
        return task

    def says(self, text, host="claude", **more):
        with self.path.open("a") as file:
            file.write(json.dumps(LINES[host](text) | more) + "\n")

    def shown(self, task=None):
        (trail,) = self.person.run(trails.kept, None, task or self.task).items
        return trail.message and trail.message.text


@pytest.fixture
def talker(person, agent, tmp_path, monkeypatch):
    monkeypatch.setattr(presence, "_running", lambda *_: [False])  # its process is this test's
    return Talker(person, agent, tmp_path / "session.jsonl")


@pytest.mark.parametrize("host", LINES)
def test_the_last_message_is_briefed_masked_whatever_follows_it(talker, agent, host):
    assert talker.shown() is None
    talker.says("First", host)
    talker.says(f"Decimal comes next, with {TOKEN}", host, timestamp="2020-01-01T00:00:00.000Z")
    talker.says("", host)
    talker.says("A subagent's", isSidechain=True)
    talker.says("Overloaded", isApiErrorMessage=True)
    with talker.path.open("ab") as file:
        file.write(b'["assistant"]\n{"type":"gemini","content":[7]}\n\xff"gemini"\n{"type":"gemini","con')
    assert talker.shown().startswith("Decimal comes next") and TOKEN not in talker.shown()
    assert "Decimal comes next" in agent("heir").run(briefing.prime, task=talker.task).briefing.text


def test_nothing_is_read_of_a_running_agent_nor_from_a_pipe(talker, monkeypatch):
    talker.says("Decimal comes next")
    with monkeypatch.context() as patch:
        patch.setattr(presence, "_running", lambda *_: [True])
        assert talker.shown() is None
    talker.path.unlink()
    assert talker.shown() is None
    os.mkfifo(talker.path)
    assert talker.shown() is None


def test_a_message_belongs_to_the_task_that_it_was_said_on(talker):
    talker.session.run(status.close, [talker.task])
    second = talker.takes("Refunds")
    talker.says("Refunds are next")
    assert (talker.shown(), talker.shown(second)) == (None, "Refunds are next")


def test_switching_off_clearing_and_redacting_hold_for_the_transcript(talker, person):
    person.run(settings.change, "trail", "false")
    talker.says("Said while it was off")
    assert talker.shown() is None
    person.run(settings.change, "trail", "true")
    assert talker.shown() is None
    talker.says("Said before the clearing")
    person.run(trails.clear)
    talker.is_asked()
    assert talker.shown() is None
    talker.says(secret := "The staging password is hunter2x")
    assert talker.shown() == secret
    person.run(redacting.redact, person.run(messages.note, talker.task, secret).id)
    assert talker.shown() is None
