"""Hooks bring up the records on a file or a prompt, once in each context."""

import json
import os
import random

import pytest

from tests.hosts.test_hooks import clocked_hook, hook  # noqa: F401
from tests.support import commit, worktree
from waypost.briefing.prime import prime
from waypost.hosts.hook_input import Signal
from waypost.hosts.shell_files import Touched
from waypost.operations import claims, heartbeat, knowledge, settings, tasks
from waypost.session import Arrival, Session

FACT = "Prices are whole cents"


@pytest.fixture
def say(clocked_hook, person, repo):  # noqa: F811
    """The hooks of agents who come after the memory was kept, and have had no briefing."""
    commit(repo, {"src/price.py": "", "src/cart.py": ""})
    person.run(knowledge.remember, FACT, key="cents", paths=["src/price.py"])
    return clocked_hook


def read(path="src/price.py", **more):
    return {"tool_name": "Read", "tool_input": {"file_path": str(path)}, **more}


def same_agent(repo, clock):
    return Session.open(repo, None, clock, arrival=Arrival("hook", "claude", "s1"))


def test_a_real_hook_gives_a_record_once_and_is_then_quiet(say, person, repo):
    assert not hook("tool", **read("src/cart.py"))
    first = hook("tool", **read(repo / "src/price.py"))
    assert first.startswith(f"Waypost: on record for src/price.py:\nMemory cents  {FACT}")
    assert heartbeat.all_quiet(str(repo), "claude", "s1", None, [], ["src/price.py"])
    assert not hook("tool", **read())
    assert person._store.sql("SELECT record FROM deliveries").fetchall().count(("cents",)) == 1


@pytest.mark.parametrize(
    ("host", "tool", "asked"),
    [
        ("claude", "Edit", {"file_path": "src/price.py"}),
        ("claude", "Bash", {"command": "cd src && sed -n 1,5p price.py"}),
        ("codex", "apply_patch", {"command": "*** Begin Patch\n*** Update File: src/price.py\n"}),
        ("codex", "Bash", {"command": "cat price.py", "workdir": "src"}),
        ("gemini", "read_file", {"file_path": "src/price.py"}),
        ("gemini", "read_many_files", {"include": ["src/price.py"]}),
        ("gemini", "run_shell_command", {"command": "cat price.py", "dir_path": "src"}),
        ("cursor", "StrReplace", {"path": "./src/../src/price.py"}),
    ],
)
def test_every_hosts_tools_bring_it(say, host, tool, asked):
    assert FACT in say("tool", host=host, tool_name=tool, tool_input=asked)


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("cat src/a.py | head -3; wc -l 'src/b c.py'", {"src/a.py": False, "src/b c.py": False}),
        (r"X=1 grep -n foo src/b\ c.py 2>/dev/null", {"src/b c.py": False}),
        ("(cd src; cat a.py); cat a.py", {"src/a.py": False, "a.py": False}),
        ("cd src && sed -i 's/a;b/c/' a.py", {"src/a.py": True}),
        ("cat > a.py <<'E'\ncat src/a.py, it's\nE\ncat 'src/b c.py'", {"a.py": True, "src/b c.py": False}),
        ("echo src/a.py >>a.py", {"a.py": True}),
        ("python3 - <<E\nprint(open('src/a.py').read())\nE", {"src/a.py": False}),
        ("python -c \"open('new.py', 'w').write('')\"", {"new.py": True}),
        ("bash -lc 'cd src && cat a.py'", {"src/a.py": False}),
        ("apply_patch <<'E'\n*** Delete File: src/gone.py\nE", {"src/gone.py": True}),
        ("git mv src/old.py a.py", {"src/old.py": True, "a.py": True}),
        ("cat src/*.py", {"src/a.py": False, "src/b c.py": False}),
        ("git show HEAD:src/a.py", {"src/a.py": False}),
        ("ls src/a.py; git add a.py; git commit -m a.py; waypost why a.py # cat a.py", {}),
    ],
)
def test_the_files_of_a_shell_command(tmp_path, command, files):
    (tmp_path / "src").mkdir()
    for name in ("a.py", "src/a.py", "src/b c.py", "new.py"):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, None if name == "new.py" else (0, 0))
    assert Touched(command, str(tmp_path)).files == {str(tmp_path / name): files[name] for name in files}


@pytest.mark.parametrize(
    "command", ["'", 'cat "', "cat \\", "<<", "cat <<E", ")", "cat >", "#", "a '\\", "cat ~\ud800"]
)
def test_an_unfinished_command_names_no_file(tmp_path, command):
    assert Touched(command, str(tmp_path)).files == {}


def test_claude_reports_the_folder_that_a_command_ended_in(say, repo):
    given = {"cwd": f"{repo}/src", "tool_name": "Bash", "tool_input": {"command": "cd ../src; cat price.py"}}
    assert Signal("tool", "claude", json.dumps(given).encode()).files == [f"{repo}/src/price.py"]


def test_a_new_file_and_another_worktrees_file_bring_it_but_no_outside_file(say, person, repo):
    person.run(knowledge.remember, "Migrations are forward only", key="forward", paths=["db/**/*.sql"])
    assert not say("tool", **read(repo.parent / "src/price.py"))
    assert "forward only" in say("tool", tool_name="Write", tool_input={"file_path": "db/new/1.sql"})
    assert FACT in say("tool", **read(worktree(repo, "side") / "src/price.py"))


def test_a_few_come_at_a_time_the_most_specific_first(say, person):
    for number in range(6):
        person.run(
            knowledge.remember, f"Fact {number} " + "é" * 300 * number, key=f"k{number}", paths=["src"]
        )
    replies = [say("tool", **read()) for _ in range(8)]
    assert all(len(reply.encode()) < 1500 for reply in replies)
    assert replies[0].splitlines()[1].startswith("Memory cents")
    assert "6 more will come" in replies[0]
    assert "waypost show k5" in replies[1]
    assert ["".join(replies).count(f"Fact {number}") for number in range(6)] == [1] * 6
    assert not replies[-1]


def test_it_comes_again_when_changed_but_not_to_its_writer(say, agent, repo, clock):
    other = agent("codex-elm")
    for text in ("Carts expire", "Carts never expire"):
        other.run(knowledge.remember, text, key="carts", paths=["src/cart.py"])
        assert text in say("tool", **read("src/cart.py"))
    with same_agent(repo, clock) as me:
        me.run(knowledge.remember, "Carts last a day", key="carts")
        me.run(knowledge.decide, "Round half up", why="Law", paths=["src"])
    assert not say("tool", **read("src/cart.py"))


def test_what_news_gives_is_not_given_twice(say, person):
    say("tool", **read())
    person.run(knowledge.decide, "Round half up", why="Law", paths=["src"])
    assert say("tool", **read()).count("Round half up") == 1
    assert not say("tool", **read())


def test_a_briefing_counts_for_what_it_gives_in_full_and_not_for_a_mention(say, person, repo, clock):
    for number in range(12):
        person.run(knowledge.decide, f"Rule {number}", why=f"Reason-{number}. " + "So. " * 150, paths=["src"])
    task = person.run(tasks.create, "Change the rule", paths=["src/cart.py"]).id
    with same_agent(repo, clock) as me:
        briefed = me.run(prime, task=task, budget=4000)
        me.heard(briefed.receipt)
    text = briefed.briefing.text
    assert 0 < text.count("Reason-") < text.count("Rule ")
    text += "".join(say("tool", **read("src/cart.py")) for _ in range(12))
    assert [text.count(f"Reason-{number}.") for number in range(12)] == [1] * 12


@pytest.mark.parametrize(("source", "again"), [("compact", True), ("clear", True), ("resume", False)])
def test_a_lost_context_hears_it_again(say, person, source, again):
    person.run(settings.change, "briefing_bytes", 500)
    person.run(knowledge.remember, f"{FACT}. {'So. ' * 150}Always.", key="cents")
    assert FACT in say("tool", **read())
    assert "Always." not in say("start", source=source)
    assert ("Always." in say("tool", **read())) == again
    assert not say("tool", **read())


def test_a_subagent_is_its_own_context(say):
    assert FACT in say("tool", **read(agent_id="helper", agent_type="Explore"))
    assert FACT in say("tool", **read())


def test_so_is_geminis_which_has_its_parents_name(say):
    for _ in range(2):
        say("before", host="gemini", tool_name="invoke_agent")
        assert FACT in say("tool", host="gemini", **read())
        assert not say("tool", host="gemini", **read())
        say("tool", host="gemini", tool_name="invoke_agent")
    assert FACT in say("tool", host="gemini", **read())


def test_text_that_the_host_would_drop_is_not_heard(say):
    assert not say("tool", host="gemini", **read(tool_response={"error": {"message": "No"}}))
    assert FACT in say("tool", host="gemini", **read())


def test_a_stale_record_says_so(say, repo):
    commit(repo, {"src/price.py": "floats = True"}, "Use floats")
    assert "May be stale" in say("tool", **read())


def test_the_setting_turns_it_off(say, person, repo):
    person.run(settings.change, "just_in_time", False)
    assert not say("tool", **read())
    assert not say("prompt", prompt="Are prices whole cents?")
    assert heartbeat.all_quiet(str(repo), "claude", "s1", None, [], ["src/price.py"])


def test_the_files_that_an_agent_changed_count_as_its_paths(say, person, agent, repo, clock):
    held = person.run(tasks.create, "Has no paths").id
    near = person.run(tasks.create, "Near", paths=["src/*.py"]).id
    far = person.run(tasks.create, "Far", paths=["docs"]).id
    with same_agent(repo, clock) as me:
        me.run(claims.claim, held)
    say("tool", tool_name="Bash", tool_input={"command": "cd src; echo 1 >> cart.py"})
    other = agent("codex-elm")
    assert other.run(claims.claim_next).id == far
    (warning,) = other.ask(claims.claim, near).warnings
    assert held in warning
    assert warning.endswith("and where it has changed src/cart.py.")


def test_a_prompt_brings_what_it_clearly_bears_on_once(say):
    assert not say("prompt", prompt="Run the tests on the prices again, please")
    assert not say("prompt", prompt="Thanks, keep going")
    assert FACT in say("prompt", prompt="Can a price have a fraction of a cent?")
    assert not say("prompt", prompt="Can a price have a fraction of a cent?")
    assert not say("tool", **read())


def test_no_shell_text_breaks_the_reader(tmp_path):
    pieces = [
        *" \n;&|()<>'\"\\#`*~-",
        "<<",
        "E",
        "cd",
        "cat",
        "bash -c",
        "git",
        "python",
        "patch",
        "a.py",
        "\0",
    ]
    (tmp_path / "a.py").touch()
    chance = random.Random(1)
    for _ in range(3000):
        command = "".join(chance.choices(pieces, k=chance.randrange(12)))
        assert set(Touched(command, str(tmp_path)).files) <= {str(tmp_path / "a.py")}, command
