"""Runs the demo's processes: a director, and under it one for each agent.

Each holds a pipe from its parent and stops when that closes, which happens however the parent ends.
The director then removes the project, so even a workstation that is killed outright leaves nothing.
"""

import os
import random
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from waypost.errors import WaypostError
from waypost_tui.demo import story
from waypost_tui.demo.agent import Agent
from waypost_tui.demo.project import Project
from waypost_tui.demo.steps import Crash

SECONDS_PER_MOVE = 7.0
# Longer than a lease and the pause before a takeover, so that another agent gets the task.
MOVES_MISSED_AFTER_A_CRASH = 22
_PATIENCE_SECONDS = 3


class Team(NamedTuple):
    project: Project
    director: "subprocess.Popen[bytes]"

    def start(self) -> None:
        """Set the agents to work, once the project is built."""
        assert self.director.stdin
        self.director.stdin.write(b"\n")


@contextmanager
def running(pace: float = SECONDS_PER_MOVE) -> Iterator[Team]:
    """Make an empty folder and start an idle director. Remove both afterwards, with every agent."""
    with tempfile.TemporaryDirectory(prefix="waypost-demo-") as root:
        project = Project(Path(root).resolve())
        director = _spawn("direct", project, pace)
        try:
            yield Team(project, director)
        finally:
            _dismiss([director], 2 * _PATIENCE_SECONDS)


def direct(root: str, pace: str) -> None:
    """Run the director, which starts the agents, brings back those that crash, and clears up."""
    project = Project(Path(root))
    agents: dict[str, subprocess.Popen[bytes]] = {}
    due = dict.fromkeys(story.AGENTS, 0.0)
    try:
        running = bool(os.read(sys.stdin.fileno(), 1))
        while running:
            for name in story.AGENTS:
                if name in agents and agents[name].poll() is not None:
                    _dismiss([agents.pop(name)], 0)
                    due[name] = time.monotonic() + MOVES_MISSED_AFTER_A_CRASH * float(pace)
                if name not in agents and time.monotonic() >= due[name]:
                    agents[name] = _spawn("work", project, float(pace), name)
            running = _parent_outlives(float(pace))
    finally:
        _dismiss(list(agents.values()), _PATIENCE_SECONDS)
        shutil.rmtree(root, ignore_errors=True)


def work(root: str, pace: str, name: str) -> None:
    """Run one agent until the demo ends."""
    agent = Agent(Project(Path(root)), name)
    # They start in turn, so that the board moves from the first second.
    pause = (story.AGENTS.index(name) + 0.5) / len(story.AGENTS)
    while _parent_outlives(pause * float(pace)):
        try:
            agent.move()
        except Crash:
            signal.raise_signal(signal.SIGKILL)
        except WaypostError:
            pass  # the person or another agent got there first; the next move looks afresh
        pause = random.uniform(0.6, 1.4)


def _parent_outlives(seconds: float) -> bool:
    return not select.select([sys.stdin], [], [], seconds)[0]


def _spawn(function: str, project: Project, pace: float, *more: str) -> "subprocess.Popen[bytes]":
    program = f"import sys, waypost.system.light_peewee, {__name__} as demo; demo.{function}(*sys.argv[1:])"
    with project.log.open("ab") as log:
        return subprocess.Popen(
            [sys.executable, "-P", "-c", program, project.root, str(pace), *more],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            bufsize=0,
            start_new_session=True,  # out of reach of the terminal's Ctrl-C and hang-up
        )


def _dismiss(processes: "list[subprocess.Popen[bytes]]", patience: float) -> None:
    for process in processes:
        assert process.stdin
        process.stdin.close()
    deadline = time.monotonic() + patience
    for process in processes:
        try:
            process.wait(max(deadline - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # with any git that it is running
            process.wait()
