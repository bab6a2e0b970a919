"""Each limit is in the manual, takes input up to it, and refuses more by name."""

import io
import json
import re
import sys
from pathlib import Path

import pytest

from tests.limits.odd_events import journal_of
from waypost import limits
from waypost.errors import BadInput
from waypost.exchange import envelope, ingest
from waypost.exchange.sync import segments
from waypost.hosts import hook
from waypost.operations import documents, knowledge, tasks
from waypost.util.times import LAST_MOMENT

ROWS = {
    "NAME": "name,",
    "WHEN": "`when`",
    "LINE": "title,",
    "CRITERION": "acceptance",
    "TEXT": "description,",
    "DOCUMENT": "document",
    "ITEMS": "labels,",
    "TERMS": "search",
    "BRIEFING": "briefing",
    "PLAN": "plan file",
    "PLAN_LINES": "lines in",
    "STEPS": "steps in",
    "WAITS": "dependencies in",
    "IMPORT_FILE": "imported export",
    "IMPORT_LINE": "line of",
    "MARKDOWN_FILE": "imported decision",
    "EVENT": "one change",
    "NESTING": "nested",
    "SEGMENT": "segment",
    "TOOL_INPUT": "arguments",
    "HOOK_INPUT": "input of",
}


def test_the_manual_states_every_limit():
    page = (Path(__file__).parents[2] / "docs/limits.md").read_text()
    rows = re.findall(r"(?m)^\| (.+) \| ([\d,]+) ", page)
    stated = {name: figure for what, figure in rows for name, start in ROWS.items() if what.startswith(start)}
    assert stated == {name: f"{value:,}" for name, value in vars(limits).items() if name.isupper()}
    assert len(rows) == len(stated)


def test_the_command_line_takes_each_text_up_to_its_limit(cli):
    task = cli.new("One")
    for limit, *command in (
        (limits.LINE, "create"),
        (limits.LINE, "update", task, "--title"),
        (limits.LINE, "update", task, "--path"),
        (limits.LINE, "decide", "--why", "Because"),
        (limits.WHEN, "remember", "A fact", "--when"),
        (limits.LINE, "ask", "Which?", "--option"),
        (limits.NAME, "update", task, "--add-label"),
        (limits.NAME, "remember", "A fact", "--key"),
        (limits.NAME, "ready", "--as"),
        (limits.CRITERION, "create", "Two", "--acceptance"),
        (limits.TEXT, "update", task, "--description"),
        (limits.TEXT, "note", task),
        (limits.TEXT, "block", task, "--reason"),
        (limits.TEXT, "invariant", "add"),
        (limits.TEXT, "tell", "all"),
        (limits.TEXT, "search"),
    ):
        refused = cli(*command, "w" * limit + "!")
        assert (refused.code, f"the limit is {limit:,}" in refused.err) == (2, True), command
        assert cli(*command, "w" * (limit - 1) + "!").code == 0, command


def test_a_search_with_too_many_terms_is_refused_rather_than_cut(cli):
    assert cli("search", "word " * limits.TERMS).code == 0
    assert f"at most {limits.TERMS} terms" in cli("search", "word " * limits.TERMS + "more").err


def test_a_tool_refuses_arguments_past_the_limit(monkeypatch):
    from waypost.mcp.tool import reads

    def echo(door, text: str):
        return text

    monkeypatch.setattr(limits, "TOOL_INPUT", 50)
    assert reads(echo).parse({"text": "w" * 30})["text"] == "w" * 30
    with pytest.raises(BadInput, match="the limit is 50"):
        reads(echo).parse({"text": "w" * 51})


def test_a_hook_refuses_input_past_the_limit_without_stopping_the_agent(person, monkeypatch, capfd):
    monkeypatch.setattr(limits, "HOOK_INPUT", 50)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b'{"session_id": "s"}'.ljust(51))))
    assert hook.run(["start"]) == 0
    out, err = capfd.readouterr()
    assert (out, "limit of 50 bytes" in err) == ("", True)


def test_the_largest_event_fits_a_segment_behind_others():
    lines = ["w" * ((2 << 20) - 2), "🎉" * limits.EVENT]
    assert max(len(content) for _, content in segments.pack(lines)) <= limits.SEGMENT


def test_the_costliest_document_can_travel(person):
    person.run(documents.add, "Bells", text="\a" * limits.DOCUMENT)
    (event,) = person.run(journal_of)
    assert envelope.check(json.dumps(event)) == event["id"]


def test_a_change_too_large_to_travel_is_not_stored(person):
    rejected = [f"{number}".ljust(limits.TEXT, "w") for number in range(101)]
    with pytest.raises(BadInput, match=f"the limit is {limits.EVENT:,}"):
        person.run(knowledge.decide, "One", why="Because", rejected=rejected)
    assert person.run(journal_of) == []


@pytest.mark.parametrize("levels", [limits.NESTING, 198])
def test_an_import_too_deep_to_sync_is_refused(cli, person, repo, levels):
    (repo / "in.jsonl").write_text(f'{{"id": "t-1", "title": "One", "odd": {"[" * levels}{"]" * levels}}}')
    refused = cli("import", "in.jsonl", "--format", "beads")
    assert "t-1: this is nested deeper than the limit of 100 levels" in refused.err
    assert person.run(journal_of) == []


def test_a_clock_at_the_end_of_its_range_does_not_keep_later_work_from_syncing(person):
    person.run(tasks.create, "One")
    (event,) = person.run(journal_of)
    line = json.dumps(event | {"id": "late", "clock": LAST_MOMENT * 1000 + 2**40})
    envelope.check(line)
    person.run(ingest.take, [line])
    person.run(tasks.create, "Two")
    newest = person.run(journal_of)[-1]
    assert envelope.check(json.dumps(newest)) == newest["id"]


@pytest.mark.parametrize("export", ["waypost", "beads"])
def test_a_task_at_every_limit_comes_back_from_an_export(cli, person, tmp_path, monkeypatch, export):
    def full(length):
        return [f"{number}".ljust(length, "w") for number in range(limits.ITEMS)]

    fields = {"labels": full(limits.NAME), "acceptance": full(limits.CRITERION)}
    task = person.run(tasks.create, "w" * limits.LINE, description="w" * limits.TEXT, **fields).id
    cli.text("note", task, "w" * limits.TEXT)
    before = cli.json("show", task)
    cli.text("export", "--format", export, "-o", tmp_path / "out.jsonl")
    monkeypatch.setenv("WAYPOST_DIR", str(tmp_path / "other"))
    cli.text("init")
    assert cli.json("import", tmp_path / "out.jsonl")["tasks"]["new"] == 1
    after = cli.json("show", task)
    assert [after[key] for key in ("title", "description", "acceptance")] == [
        before[key] for key in ("title", "description", "acceptance")
    ]
    assert set(after["labels"]) == set(fields["labels"])
