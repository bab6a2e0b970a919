"""However swollen the store, every reply is bounded and says how to get the rest."""

import json
import re
import subprocess

from tests.support import WAYPOST
from waypost.db.events import Event
from waypost.mcp.server import TOOLS
from waypost.operations import knowledge, messages, queries

LONG = "word " * 19_990 + "the-end"
MOST = 33_000


def first_id(text):
    return re.search(r"wp-\w+", text)[0]


def test_every_tool_is_bounded(amber, person):
    called = set()

    def call(tool, **arguments):
        called.add(tool)
        reply = amber(tool, **arguments)
        assert len(reply) < MOST, (tool, len(reply))
        return reply

    criteria = [f"{n} " + "c" * 1_900 for n in range(40)]
    task = first_id(call("create", title="Big", description=LONG, acceptance=criteria))
    labels = [f"{n}" + "l" * 90 for n in range(100)]
    others = [
        first_id(call("create", title="t" * 500, labels=labels, deps=[f"related:{task}"])) for _ in range(70)
    ]
    call("invariant", text=LONG)
    call("remember", text=LONG, key="big")
    decision = first_id(
        call("decide", choice="This", why=LONG, task=task, rejected=["no: " + "n" * 400] * 100)
    )
    document = first_id(call("doc", title="Spec", text=LONG, tasks=[task]))
    call(
        "plan",
        text="# Plan\n" + "".join(f"## Step {n}: {'s' * 400}\nDo.\n" for n in range(1, 100)),
        dry_run=True,
    )
    call("claim", id=task)
    call("note", id=task, text=LONG)
    call("checkpoint", id=task, next=LONG)
    call("verify", id=task, command="make", exit_code=1, output=LONG)
    call("ask", text=LONG, options=[f"{n}" + "o" * 400 for n in range(100)])
    call("handoff", id=task, done=LONG, next=LONG, tried=LONG)
    call("claim", id=task)
    call("close", ids=[task], fails=True)
    call("update", id=task, check=[*range(1, 41)])
    call("submit", id=task, done=LONG)
    call("tell", answers=person.run(messages.ask, "Which?").id, text=LONG)
    call("prime")
    call("search", query="word")
    for kind in next(one for one in amber.tools() if one.name == "list").input_schema["properties"]["kind"][
        "enum"
    ]:
        call("list", kind=kind)
    for view in ("history", "tree", "diff"):
        call("show", id=task, view=view)
    for asked in (
        {"id": task, "view": "review"},
        *({"id": one} for one in (task, decision, document, "big")),
    ):
        reply = call("show", **asked)
        assert ("limit=0" in reply, "the-end" in reply) == (True, False)
        assert "the-end" in amber("show", **asked, limit=0)
    assert "Notes" in call("show", id=task)
    person.run(messages.tell, "amber", "Mind the gap")
    reply = call("ready")
    assert ("limit=0" in reply, "Mind the gap" in reply, others[-1] in reply) == (True, True, False)
    assert others[-1] in amber("ready", limit=0)
    assert "not what the call did" in call("close", ids=others)
    assert called == {tool.name for tool in TOOLS}


def test_show_has_the_newest_and_counts_the_rest(amber, person, monkeypatch):
    task, decision = amber.make("Old"), None
    amber("ask", text="Still open?", task=task)
    for n in range(60):
        person.run(messages.note, task, f"note {n}.")
        person.run(messages.answer, person.run(messages.ask, f"Question {n}?", task=task).id, "Yes")
        person.run(knowledge.remember, f"version {n}.", key="status")
        decision = person.run(knowledge.decide, f"choice {n}.", why="So", supersedes=decision).id
    for record, word, rest in ((task, "note", 40), ("status", "version", 39), (decision, "choice", 40)):
        shown = amber("show", id=record)
        assert (f"{word} 58." in shown, f"{word} 0." in shown) == (True, False)
        assert f" {rest} more" in shown
        assert f"{word} 0." in amber("show", id=record, limit=0)
    assert "Still open?" in amber("show", id=task)

    def as_json(*flags):
        return json.loads(subprocess.check_output([WAYPOST, "show", task, "--json", *flags]))

    whole, some = as_json(), as_json("-n", "5")
    assert (len(whole["notes"]), whole["left_out"]) == (60, {})
    assert (len(some["notes"]), some["left_out"]) == (5, {"notes": 55, "questions": 56})

    decoded, decode = [], Event.decode
    monkeypatch.setattr(Event, "decode", lambda line: decoded.append(line) or decode(line))
    for record in (task, "status"):
        decoded.clear()
        person.run(queries.show, record, limit=5)
        assert 0 < len(decoded) <= 30 + 6  # its history, and the versions shown
