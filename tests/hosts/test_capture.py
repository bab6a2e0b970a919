"""How a command's result is told, and how much of the trail a handoff takes along."""

import json
import os

import pytest

from tests.hosts.test_hooks import hook, name_in
from tests.hosts.test_trail import TOKEN, tool
from tests.support import waypost
from waypost.hosts.observing import observe
from waypost.operations import claims, handoffs, settings, tasks


def seen(command, output, **more):
    return observe("tool", tool("Bash", output, command=command) | more, "PostToolUse")[0]


@pytest.mark.parametrize(
    ("command", "failing", "passing"),
    [
        ("pytest -q", "1 failed, 3 passed in 0.1s", "3 passed, 1 xfailed in 0.1s"),
        ("pytest", "=== 2 errors in 0.1s ===", "test_a.py::test_FAILED_login PASSED"),
        ("npx jest", "Tests: \x1b[31m1 failed\x1b[0m, 2 total\nTime: 1 s", "Tests: 2 passed, 2 total"),
        ("npx mocha", "  1 failing", "  2 passing"),
        ("cargo test", "error: could not compile `shop`", "test result: ok. 2 passed; 0 failed; 0 ignored"),
        ("go test ./...", "exit status 1\nFAIL", "ok  \tshop\t0.1s"),
        ("rspec", "3 examples, 1 failure", "3 examples, 0 failures"),
    ],
)
def test_without_an_exit_code_the_output_tells(command, failing, passing):
    for output, failed in ((failing, True), (passing, False)):
        assert seen(command, output)["failed"] is failed
        for hiding in (" | tail", "; echo done", " || true"):
            run = seen(command + hiding, {"stdout": output})
            assert (run["failed"], run["exit_code"]) == (failed, None)


def test_colours_and_progress_bars_are_cleaned():
    output = "\x1b[32mstart\x1b[0m\r\n" + "".join(f"{number}%\r" for number in range(3000)) + "done\n"
    assert seen("pytest", output)["output"] == "start\ndone\n"


def test_codex_has_exit_codes_and_summaries_in_its_transcript(tmp_path):
    def ended(call, code, output=""):
        item = {"type": "CommandExecution", "id": call, "aggregated_output": output, "exit_code": code}
        return {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}

    def line(value):
        return json.dumps(value, separators=(",", ":")) + "\n"

    compacted = {"type": "compacted", "payload": {"message": "Another language model began:\nWe added VAT"}}
    path = tmp_path / "rollout.jsonl"
    path.write_text("".join(map(line, [compacted, ended("a", 3), ended("b", 0, line(ended("a", 9)))])) + "{")
    codes = [seen("ls", "out", transcript_path=str(path), tool_use_id=call)["exit_code"] for call in "abc"]
    assert codes == [3, 0, None]
    start = {"source": "compact", "transcript_path": str(path)}
    assert observe("start", start, "SessionStart")[:1] == [{"kind": "summary", "text": "We added VAT"}]
    path.unlink()
    os.mkfifo(path)
    assert observe("start", start, "SessionStart") == [{"kind": "transcript", "file": str(path)}]


@pytest.fixture
def worked(person, agent, repo, tmp_path):
    session, task = agent(name_in(hook("start"))), person.run(tasks.create, "VAT").id
    session.run(claims.claim, task)
    for path in (repo / "price.py", tmp_path / "diary.txt"):
        hook("tool", **tool("Edit", file_path=str(path)))
    command = f"DB_PASSWORD=hunter2 pytest -q {TOKEN}"
    hook("tool", **tool("Bash", command=command) | {"error": "Exit code 1\nprivate output"})
    hook("tool", **tool("Edit", file_path=str(repo / "vat.py")))
    (repo / "by_sed.py").write_text("x")
    return session, task


@pytest.mark.parametrize("verb", ["handoff", "submit"])
def test_a_handover_takes_its_files_and_last_test_and_no_more(worked, verb):
    session, task = worked
    if verb == "submit":
        point = session.run(handoffs.submit, task, done="All")
    else:
        point = session.run(handoffs.hand_off, task, done="Half", next="Rest")
    run = point.last_test
    assert (point.edited_files, run.edited_after) == (("price.py", "vat.py"), ("by_sed.py", "vat.py"))
    assert (run.command, run.failed, run.exit_code) == ("DB_PASSWORD=[secret] pytest -q [secret]", True, 1)
    readers = [("show", task), ("review", task), *[("--as", "birch", "claim", task)] * (verb == "handoff")]
    for arguments in readers:
        text = waypost(*arguments).stdout
        assert all(map(text.count, ("price.py", "failed (exit 1)", "seen by a hook", "after that run"))), text
    exported = waypost("export", "-o", "-").stdout
    assert "price.py" in exported
    assert not any(map(exported.count, ("private output", "diary", "hunter2", TOKEN)))


def test_with_the_trail_off_a_handover_takes_nothing(person, worked):
    session, task = worked
    person.run(settings.change, "trail", "false")
    point = session.run(handoffs.submit, task, done="All")
    assert (point.edited_files, point.last_test) == ((), None)
