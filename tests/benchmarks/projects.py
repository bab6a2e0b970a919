"""Ten projects with thirty agents in one workstation, against one project alone."""

import itertools
import json
import os
import subprocess
import time
from contextlib import ExitStack
from functools import partial

from tests.benchmarks import workload
from tests.benchmarks.harness import Figure, at_most, benchmark
from tests.benchmarks.terminal import to_screen
from tests.benchmarks.workstation import _IDLE_SECONDS, _MOST_IDLE_SHARE, first_rows, opened, renaming
from tests.support import WAYPOST
from waypost.operations import claims, tasks
from waypost.session import Session
from waypost.system import known_projects

_PROJECTS, _AGENTS_EACH = 10, 3
_ALONE = ("env", "WAYPOST_DIR=.git/waypost", WAYPOST)
_TOOL_CALL_SECONDS = 10


@benchmark
def projects(bench):
    size = bench.sizes[0]
    repos = [workload.project(size, bench.scratch / f"one-of-ten-{number}") for number in range(_PROJECTS)]
    lone = workload.project(size, bench.scratch / "alone")
    with ExitStack() as stack:
        *writers, lone_writer = (_staffed(stack, repo) for repo in (*repos, lone))
        for repo, (writer, _) in zip(repos, writers, strict=True):
            known = known_projects.of(writer.folder, str(repo))
            known_projects.remember(known)
            stack.callback(known_projects.forget, known)

        shows = first_rows(repos[0])[1].title[:20]
        paints = [partial(to_screen, command, repos[0], shows) for command in ([WAYPOST], _ALONE)]
        many, one = bench.in_turns(paints)
        yield at_most(1.1, "first paint, with ten known projects", size, many, "one project", one)

        terminal = stack.enter_context(opened(repos[0]))
        yield _idle("idle in one of ten projects", size, terminal, time.sleep)
        terminal.press("P", "All projects")
        terminal.press("\r", "all projects")
        terminal.settle()
        yield _idle("idle, showing all ten", size, terminal, time.sleep)
        measure = f"the same, while thirty agents each call a tool every {_TOOL_CALL_SECONDS} s"
        yield _idle(measure, size, terminal, partial(_call_tools, repos))._replace(target="", met=True)

        alone = stack.enter_context(opened(lone, _ALONE))
        for one in (terminal, alone):  # so that every project's row is on the screen
            one.press("2", "")
            one.press("/label:watched\r", "match")
            one.settle()
        watches = [renaming(terminal, _in_turn(writers)), renaming(alone, _in_turn([lone_writer]))]
        many, one = bench.in_turns(watches)
        yield at_most(2, "a write in any of ten projects to the screen", size, many, "one project", one)


def _staffed(stack, repo):
    """Give the project its agents, each with a claim, and return the last with its task."""
    for number in range(_AGENTS_EACH):
        agent = stack.enter_context(Session.open(repo, f"agent-{number}"))
        labels = ["watched"] if number == _AGENTS_EACH - 1 else []
        agent.run(claims.claim, task := agent.run(tasks.create, f"Step {number}", labels=labels).id)
    return agent, task


def _in_turn(writers):
    """Each write, in the next project, renames a claimed task."""
    turns = itertools.cycle(writers)

    def rename(name):
        writer, task = next(turns)
        writer.run(tasks.update, task, title=name)

    return rename


def _idle(measure, size, terminal, meanwhile):
    before, start = terminal.cpu_seconds(), time.perf_counter()
    meanwhile(2 * _IDLE_SECONDS)  # long enough for each project to be read unprompted
    share = (terminal.cpu_seconds() - before) / (time.perf_counter() - start)
    met = share < _MOST_IDLE_SHARE
    return Figure(measure, size, f"{share:.1%} of a core", target=f"< {_MOST_IDLE_SHARE:.0%}", met=met)


def _call_tools(repos, seconds):
    agents = [(repo, f"agent-{number}") for number in range(_AGENTS_EACH) for repo in repos]
    gap, start = _TOOL_CALL_SECONDS / len(agents), time.perf_counter()
    for turn, (repo, name) in enumerate(itertools.islice(itertools.cycle(agents), int(seconds / gap))):
        time.sleep(max(start + turn * gap - time.perf_counter(), 0))
        call = {"session_id": name, "tool_name": "Bash", "tool_input": {"command": f"make step-{turn}"}}
        hook = [WAYPOST, "hook", "tool", "--host", "claude"]
        subprocess.run(
            hook,
            cwd=repo,
            env=os.environ | {"WAYPOST_AGENT": name},
            input=json.dumps(call).encode(),
            capture_output=True,
            check=True,
        )
