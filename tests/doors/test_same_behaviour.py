"""One set of scenarios through every door: each must write the same events and give the same warnings."""

import asyncio
import json
import re
import shlex
import shutil
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import pytest

from tests.cli.conftest import cli  # noqa: F401
from tests.mcp.conftest import connect, serve  # noqa: F401
from tests.support import commit, git
from tests.tui.driver import running
from waypost import Agent, WaypostError
from waypost.db.local import EventRow
from waypost.operations import claims, handoffs, knowledge, status, tasks
from waypost.session import Session, reading

TOKEN = "ghp_" + "aB3" * 12
# What each door's user must never be told to type.
COMMAND, FLAG, TOOL, METHOD = r"`waypost ", r"(?<!\S)--[a-z]", r'\w\(\w+=["t]', r"\w\('|=True"
FOREIGN = {
    "cli": (TOOL, METHOD),
    "mcp": (COMMAND, FLAG, METHOD),
    "python": (COMMAND, FLAG, TOOL),
    "app": (COMMAND, FLAG, TOOL, METHOD, "in_progress"),
}


class Scenario(NamedTuple):
    """`arrange` gives a task's id, for ID. `keys` are pressed on its page; a word with a space is typed."""

    arrange: Callable
    cli: str
    mcp: dict
    python: Callable | None
    keys: tuple[str, ...] | None
    writes: list[str]
    says: str = ""


def plain(person, agent, repo):
    return person.run(tasks.create, "Login").id


def mine(person, agent, repo):
    return agent("amber").run(claims.claim, plain(person, agent, repo)).id


def birchs(person, agent, repo):
    return agent("birch").run(claims.claim, plain(person, agent, repo)).id


def closed(person, agent, repo):
    return person.run(status.close, [plain(person, agent, repo)]).closed[0].id


def unmet(person, agent, repo):
    return person.run(tasks.create, "Login", acceptance=["Works in Safari"]).id


def after_unmerged_work(person, agent, repo):
    git(repo, "switch", "-c", "schema")
    commit(repo, {"schema.sql": "1"})
    blocker = closed(person, agent, repo)
    git(repo, "switch", "main")
    return person.run(tasks.create, "Use the schema", deps=[blocker]).id


def touching_a_memory(person, agent, repo):
    person.run(knowledge.remember, "Roles are cached", key="roles", paths=["auth"])
    task = mine(person, agent, repo)
    commit(repo, {"auth/roles.py": "1"})
    return task


def with_a_rejected_option(person, agent, repo):
    person.run(knowledge.decide, "Keep sessions in SQLite", why="Simple", rejected=["Use Redis: a server"])
    return plain(person, agent, repo)


def with_a_stale_decision(person, agent, repo):
    task = birchs(person, agent, repo)
    person.run(knowledge.decide, "Cache the roles", why="Slow", task=task, paths=["auth"])
    agent("birch").run(handoffs.submit, task, done="All of it")
    commit(repo, {"auth/roles.py": "1"})
    return task


def tool(name, **arguments):
    return {"tool": name, **arguments}


SCENARIOS = {
    "claim": Scenario(
        after_unmerged_work,
        "claim ID",
        tool("claim", id="ID"),
        Agent.claim,
        ("c",),
        ["claim"],
        "which this checkout lacks",
    ),
    "claim by status": Scenario(
        after_unmerged_work,
        "update ID -s in-progress",
        tool("update", id="ID", status="in-progress"),
        Agent.claim,
        ("c",),
        ["claim"],
        "which this checkout lacks",
    ),
    "claim what is closed": Scenario(
        closed, "claim ID", tool("claim", id="ID"), Agent.claim, None, [], "is closed"
    ),
    "close another's": Scenario(
        birchs, "close ID", tool("close", ids="ID"), Agent.close, None, [], "is claimed by birch"
    ),
    "close with unmet criteria": Scenario(
        unmet, "close ID", tool("close", ids="ID"), Agent.close, None, [], "has unmet criteria"
    ),
    "close by status": Scenario(
        touching_a_memory,
        "update ID -s closed --reason 'all done'",
        tool("update", id="ID", status="closed", reason="all done"),
        lambda amber, task: amber.close(task, reason="all done"),
        ("x", "all done", "enter"),
        ["close"],
        "memory roles",
    ),
    "submit": Scenario(
        touching_a_memory,
        "submit ID --done Roles",
        tool("submit", id="ID", done="Roles"),
        lambda amber, task: amber.submit(task, done="Roles"),
        None,
        ["submit", "submission"],
        "memory roles",
    ),
    "block": Scenario(
        mine,
        "block ID --reason 'no keys'",
        tool("update", id="ID", status="blocked", reason="no keys"),
        lambda amber, task: amber.block(task, reason="no keys"),
        ("b", "no keys", "enter"),
        ["block"],
    ),
    **{
        f"{words} with no reason": Scenario(
            plain,
            words,
            tool("update", id="ID", status="blocked"),
            lambda amber, task: amber.block(task, reason=""),
            None,
            ["block"],
            "Nothing says what",
        )
        for words in ("block ID", "update ID -s blocked")
    },
    "release": Scenario(
        mine, "release ID", tool("update", id="ID", status="open"), Agent.release, ("r",), ["release"]
    ),
    "reopen": Scenario(
        closed, "reopen ID", tool("update", id="ID", status="open"), Agent.reopen, ("x",), ["reopen"]
    ),
    "set the priority": Scenario(
        plain,
        "update ID -p 0",
        tool("update", id="ID", priority=0),
        lambda amber, task: amber.update(task, priority=0),
        ("p", "0", "enter"),
        ["update"],
    ),
    "note": Scenario(
        plain,
        "note ID 'quite so'",
        tool("note", id="ID", text="quite so"),
        lambda amber, task: amber.note(task, "quite so"),
        ("m", "quite so", "ctrl+s"),
        ["note"],
    ),
    "note a credential": Scenario(
        plain,
        f"note ID 'use {TOKEN}'",
        tool("note", id="ID", text=f"use {TOKEN}"),
        lambda amber, task: amber.note(task, f"use {TOKEN}"),
        ("m", f"use {TOKEN}", "ctrl+s"),
        [],
        "a GitHub token",
    ),
    **{
        name: Scenario(
            with_a_rejected_option,
            f"decide '{choice}' --why 'it is quick' --task ID",
            tool("decide", choice=choice, why="it is quick", task="ID"),
            lambda amber, task, choice=choice: amber.decide(choice, why="it is quick", task=task),
            ("D", choice, "tab", "it is quick", "ctrl+s"),
            ["decide"],
            says,
        )
        for name, choice, says in (
            ("decide what was rejected", "Use Redis", "already rejected"),
            ("decide the same again", "Keep sessions in SQLite", "closely matches"),
        )
    },
    "review": Scenario(
        with_a_stale_decision,
        "review ID",
        tool("show", id="ID", view="review"),
        None,
        None,
        [],
        "May be stale",
    ),
}


@pytest.fixture
def told(monkeypatch):
    """The cause and the hints of each warning and error that an operation gives."""
    told, ask = [], Session.ask

    def noting(*arguments, **options):
        try:
            reply = ask(*arguments, **options)
        except WaypostError as error:
            told.append((error.cause, error.hints))
            raise
        told.extend((warning.cause, warning.hints) for warning in reply.warnings)
        return reply

    monkeypatch.setattr(Session, "ask", noting)
    return told


@reading
def journal(call):
    return [row.line for row in call.store.rows(EventRow.select().order_by(EventRow.seq))]


def comparable(line, earlier):
    """An event without what is random or depends on the time."""
    event = json.loads(line)
    fields = re.sub(r'"(since|at|claim)": [^,}]+', "", json.dumps(event["fields"], sort_keys=True))
    record = event["record"] if event["record"] in earlier else "new"
    return event["action"], event["actor"], event["kind"], record, event["task"], fields


@pytest.mark.parametrize("name", SCENARIOS)
def test_every_door_does_and_says_the_same(name, person, agent, repo, tmp_path, told, cli, serve):  # noqa: F811
    scenario, sessions = SCENARIOS[name], [person]
    task = scenario.arrange(person, lambda name: sessions.append(agent(name)) or sessions[-1], repo)
    earlier = person.run(journal)
    for session in sessions:
        session.close()
    arranged = shutil.copytree(person.folder, tmp_path / "arranged")

    def through_cli():
        ran = cli("--as", "amber", *shlex.split(scenario.cli.replace("ID", task)))
        return ran.out + ran.err

    def through_mcp():
        arguments = {key: task if value == "ID" else value for key, value in scenario.mcp.items()}
        is_refused = not scenario.writes and arguments["tool"] != "show"
        return serve("amber")(arguments.pop("tool"), fails=is_refused, **arguments)

    def through_python():
        with Agent("amber", repo) as amber:
            try:
                scenario.python(amber, task)
            except WaypostError as error:
                return str(error)
            return "\n".join(amber.warnings)

    async def through_app():
        async with running(agent("amber"), size=(200, 50)) as ui:
            await ui.press("s")
            await ui.type(task)
            await ui.press("enter")
            for key in scenario.keys:
                await (ui.type(key) if " " in key else ui.press(key))
            if scenario.says:
                await ui.until(lambda: told)
                await ui.sees(told[0][0].split()[0])
            return "\n".join((*(note.message for note in ui.app._notifications), ui.text))

    doors = {"cli": through_cli, "mcp": through_mcp}
    doors |= {"python": through_python} if scenario.python else {}
    doors |= {"app": lambda: asyncio.run(through_app())} if scenario.keys else {}
    outcomes = {}
    for door, act in doors.items():
        told.clear()
        shown = act()
        assert scenario.says in shown, door
        assert not [found for pattern in FOREIGN[door] for found in re.findall(pattern, shown)], shown
        outcomes[door] = (
            [comparable(line, str(earlier)) for line in person.run(journal)[len(earlier) :]],
            [*told],
        )
        person.close()
        with suppress(FileNotFoundError):
            shutil.rmtree(person.folder)
        shutil.copytree(arranged, person.folder)
    assert [event[0] for event in outcomes["cli"][0]] == scenario.writes
    assert outcomes == dict.fromkeys(doors, outcomes["cli"])
