"""What a year of use leaves beside the journal: commits, agents that have gone, and their trails."""

import random
import subprocess
import time

from tests.support import Clock, git
from waypost.db import trail
from waypost.operations import briefing, hooks
from waypost.session import Arrival, Session

START, YEAR = 1_700_000_000, 365 * 86_400
COMMITS, AGENTS = 3000, 300
FILES = [f"src/p{number % 40}/f{number}.py" for number in range(2000)]


def commit_history(repo):
    """Make a repository whose commits are the same on every machine, and return them, oldest first."""
    dice, stream = random.Random(1), []
    for number in range(COMMITS):
        when = START + number * YEAR // COMMITS
        stream.append(f"commit refs/heads/main\ncommitter dev <dev@example.com> {when} +0000\ndata 6\nChange")
        for file in dice.sample(FILES, 3) if number else FILES:
            stream.append(f"M 644 inline {file}\ndata 16\n{dice.getrandbits(64):016x}")
    git(repo.parent, "init", "--initial-branch", "main", repo)
    subprocess.run(
        ["git", "fast-import", "--quiet"], cwd=repo, input="\n".join(stream), text=True, check=True
    )
    git(repo, "reset", "--hard")
    return git(repo, "rev-list", "--reverse", "main").split()


def past_agents(repo, tasks):
    """Each is briefed on one of the tasks, and then its session ends. Returns their names."""
    names = []
    for number, task in zip(range(AGENTS), tasks, strict=False):
        clock, key = Clock(START + number * YEAR // AGENTS), f"past-{number}"
        with Session.open(repo, clock=clock, arrival=Arrival("hook", "claude", key)) as agent:
            agent.heard(agent.run(briefing.prime, task=task).receipt)
            agent.run(hooks.leave, key)
            names.append(agent.caller.name)
    return names


def fill_trail(folder, agent, task):
    """Bring every part of a trail to its bound."""
    long = "Some words about the work. " * 200
    seen = [{"kind": kind, "text": long} for kind in (*["prompt"] * 5, "plan", "message", "summary")]
    seen += [{"kind": "todos", "items": [(long[:80], "pending")] * 30}]
    seen += [{"kind": "edit", "path": file} for file in FILES[:100]]
    run = {"command": long[:300], "exit_code": 1, "failed": True, "output": long[:1500], "is_test": True}
    seen += [{"kind": "command", **run}] * 20
    trail.record(str(folder), agent, task, None, int(time.time() * 1000), seen)
