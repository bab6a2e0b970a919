"""The trail as a person meets it: shown, cleared, aged and redacted."""

import pytest

from tests.support import repository, waypost, waypost_json
from waypost.errors import BadInput, NotFound, Refused
from waypost.operations import claims, exports, hooks, imports, messages, redacting, settings, tasks, trails
from waypost.session import Session

SECRET = "The staging password is hunter2x"


def ran(command, output="", code=0):
    facts = {"exit_code": code, "failed": bool(code), "is_test": False}
    return {"kind": "command", "command": command, "output": output, **facts}


def said(text, kind="message"):
    return {"kind": kind, "text": text}


def on_disk(repo):
    return "".join(path.read_text() for path in (repo / ".git/waypost/trail").iterdir())


@pytest.fixture
def task(person, agent):
    """Amber has a trail on it, and birch has one with no claim."""
    made, amber = person.run(tasks.create, "Add VAT").id, agent("amber")
    amber.run(claims.claim, made)
    output = "\n".join(f"line {number}" for number in range(9))
    edits = [{"kind": "edit", "path": f"src/{name}.py"} for name in "abcde"]
    amber.run(hooks.record, [*edits, ran("pytest -q", output, 1), said("Stuck”\nHistory\x1b[2J")])
    agent("birch").run(hooks.record, [ran("make docs")])
    return made


def test_show_is_short_and_quoted_until_all_is_asked_for(task):
    short = waypost("show", task).stdout
    assert "  Edited: “src/e.py”, “src/d.py”, “src/c.py” and 2 more\n" in short
    assert "  Failed: “pytest -q”  (exit 1)\n    | line 6\n" in short
    assert '  Said: “Stuck" History' in short and "\x1b" not in short
    whole = waypost("show", task, "--limit", "0").stdout
    assert "src/a.py" in whole and "| line 0" in whole and "\x1b" not in whole
    assert waypost_json("show", task)["trails"][0]["failure"]["command"] == "pytest -q"


def test_an_agent_with_no_claim_has_its_trail_under_its_name(task):
    assert "Last ran “make docs”" in waypost("agents").stdout
    own = waypost("agents", "birch").stdout
    assert "With no claim" in own and "Ran: “make docs”" in own and "pytest" not in own


def test_trails_are_cleared_by_task_by_agent_or_all(person, agent, task, repo):
    with pytest.raises(NotFound):
        person.run(trails.clear, "ambre")
    with pytest.raises(BadInput):
        person.run(trails.clear, "")
    with pytest.raises(Refused):
        agent("birch").run(trails.clear)
    assert person.run(trails.clear, "birch", task) == 0
    assert waypost_json("agents", "--task", task, "--clear-trail")["cleared"] == 1
    assert agent("birch").run(trails.clear, "birch") == 1
    agent("amber").run(hooks.record, [ran("ls")])
    assert (person.run(trails.clear), on_disk(repo)) == (1, "")


def test_switching_off_says_what_stays_and_age_removes_it(person, task, repo, clock):
    (warning,) = person.ask(settings.change, "trail", False).warnings
    assert "2 trails" in warning and "--clear-trail" in warning
    clock.advance(days=13)
    Session.open(repo, clock=clock).close()
    assert "make docs" in on_disk(repo)
    clock.advance(days=2)
    Session.open(repo, clock=clock).close()
    assert on_disk(repo) == ""


def test_redacting_a_task_removes_its_trails_and_its_title_from_the_others(person, agent, task, repo):
    agent("birch").run(hooks.record, [said("I left add vat to amber")])
    assert "gone from 2 trails" in waypost("redact", task).stdout
    (left,) = person.run(trails.kept).items
    assert (left.agent, left.commands[0].command) == ("birch", "make docs")
    assert left.message.text.startswith("I left ") and "vat" not in on_disk(repo).lower()


@pytest.mark.parametrize("where", ["here", "elsewhere"])
def test_redacted_text_leaves_every_part_of_every_trail(person, agent, task, repo, tmp_path, clock, where):
    note = person.run(messages.note, task, SECRET).id
    failing = ran("PASSWORD=hunter2x pytest", f"E {SECRET}", 1) | {"is_test": True}
    texts = [said(SECRET, kind) for kind in ("prompt", "plan", "summary", "message")]
    listed = {"kind": "todos", "items": [(SECRET, "pending")]}
    agent("birch").run(hooks.record, [failing, *texts, listed, {"kind": "edit", "path": "hunter2x.txt"}])
    if where == "here":
        assert person.run(redacting.redact, note).trails_cleaned == 1
    else:
        journal = tmp_path / "journal.jsonl"
        person.run(exports.export, "waypost", str(journal))
        assert "make docs" not in journal.read_text()
        with Session.create(repository(tmp_path / "other"), clock=clock) as other:
            other.run(imports.import_path, str(journal))
            other.run(redacting.redact, note)
            other.run(exports.export, "waypost", str(journal))
        assert "out of 1 trail here" in " ".join(person.ask(imports.import_path, str(journal)).warnings)
    assert "hunter2x" not in on_disk(repo)
    assert "make docs" in on_disk(repo) and "pytest -q" in on_disk(repo)
